"""Finds the bounds and overflow checks in the parsers and validators, and chooses some by rule."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

COMPARISON = r"\s(?:[<>]=?)\s"
# "More than none" asks whether something is there, and is no bound.
BOUND = re.compile(rf"(?!\s>\s0\b){COMPARISON}|AtMost\(|ToOptional\(|depth\(\) == 0")
OVERFLOW = re.compile(r"[^;]*kShapeOverflow")
FAULT = r"(?:\w*Fault|Truncated|Malformed|Underflow|Too[A-Z]\w*|WrongType|Bad\w*|Report\w*|Add)\("
REFUSES = re.compile(
    rf"\s*(?:\[\[\w+\]\])?[\s{{]*(?:(?:return )?(?:\w+\.)*{FAULT}|return std::nullopt)"
)
ACCEPTS = re.compile(rf"\s*return absl::OkStatus\(\);\s*return {FAULT}")
CHECK_CALL = re.compile(r"RETURN_IF_ERROR\((?=\s*[\w.]+\.CheckCount\()")
OFF_BY_ONE = {
    ">": "({}) > ({}) + 1",
    ">=": "({}) > ({})",
    "<": "({}) + 1 < ({})",
    "<=": "({}) < ({})",
}


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    # The expression, as offsets into the file and as text.
    start: int
    end: int
    original: str
    changed: str

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]

    @property
    def change(self) -> str:
        return "off by one" if self.changed.startswith("(") else "removed"


def digest(file: str, expression: str) -> bytes:
    """Does not depend on line numbers, so that an unrelated edit keeps the choice."""
    return hashlib.sha256(f"{file} {expression}".encode()).digest()


def without_text(source: str) -> str:
    """Blanks comments and literals, and keeps every offset."""
    pattern = r"""//.*|R"\(.*?\)"|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])+'"""
    return re.sub(pattern, lambda found: "_" * len(found[0]), source)


def closing_parenthesis(code: str, start: int) -> int:
    depth = 1
    for at in range(start, len(code)):
        depth += (code[at] == "(") - (code[at] == ")")
        if depth == 0:
            return at
    raise ValueError(f"the parenthesis before offset {start} does not close")


def weakened(file: str, condition: str) -> str:
    """Half of the lone comparisons let one more value through. Any other check goes."""
    sides = re.split(f"({COMPARISON})", condition)
    if len(sides) != 3 or re.search(r"&&|\|\||\?", condition) or digest(file, condition)[-1] % 2:
        return "false"
    return OFF_BY_ONE[sides[1].strip()].format(sides[0], sides[2])


def checks_in(root: Path, path: Path) -> Iterator[Mutant]:
    file, source = str(path.relative_to(root)), path.read_text()
    code = without_text(source)
    for opening in re.finditer(rf"\bif \(|{CHECK_CALL.pattern}", code):
        start, end = opening.end(), closing_parenthesis(code, opening.end())
        expression = " ".join(source[start:end].split())
        if opening[0] != "if (":
            changed = "absl::OkStatus()"
        elif ";" in code[start:end] or not (
            BOUND.search(code, start, end) or OVERFLOW.match(code, end)
        ):
            continue
        elif REFUSES.match(code, end + 1):
            changed = weakened(file, expression)
        elif ACCEPTS.match(code, end + 1):
            changed = "true"
        else:
            continue
        yield Mutant(file, source.count("\n", 0, start) + 1, start, end, expression, changed)


def all_checks(root: Path) -> list[Mutant]:
    files = sorted([*root.glob("parsers/**/*.cc"), *root.glob("validators/**/*.cc")])
    return [mutant for path in files for mutant in checks_in(root, path)]


def choose(checks: list[Mutant], count: int) -> list[Mutant]:
    """The folders take turns, and each gives its checks in the order of their hashes."""
    ordered = sorted(checks, key=lambda check: (check.folder, digest(check.file, check.original)))
    folders = [list(group) for _, group in itertools.groupby(ordered, lambda check: check.folder)]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*folders))
    return [check for check in turns if check][:count]


def plant(root: Path, mutants: dict[int, Mutant], switch: Path) -> None:
    """Rewrites the sources so that the number in `switch` turns one mutant on, at start-up."""
    prelude = f"""#pragma clang diagnostic ignored "-Weverything"
#include <fstream>
static const int kMutant = [] {{ int n = 0; std::ifstream("{switch}") >> n; return n; }}();
#line 1
"""
    for file in {mutant.file for mutant in mutants.values()}:
        source = (root / file).read_text()
        for number, mutant in sorted(mutants.items(), key=lambda item: -item[1].start):
            if mutant.file == file:
                switched = f"kMutant == {number} ? ({mutant.changed}) : ({mutant.original})"
                source = source[: mutant.start] + switched + source[mutant.end :]
        (root / file).write_text(prelude + source)
