"""Finds the mutants: small changes to a condition, each of which should make a test fail.

Everywhere, a bound or an overflow check that refuses is removed, and made to let one more value
through. Where every decision matters, each condition is also made true and made false, and each
operand of && and || is dropped.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from . import syntax
from .syntax import COMPARISON, Span

FOLDERS = ("parsers", "validators", "containers", "objects", "loaders", "check", "model", "base")
EVERY_CONDITION = ("validators/pickle/", "base/checked.h")

# "More than none" asks whether something is there, and is no bound.
BOUND = re.compile(rf"(?!\s>\s+0\b){COMPARISON}|AtMost\(|ToOptional\(|depth\(\) == 0|UINT64_MAX")
# The project's ways to refuse: a rule, a helper that makes a fault, or an empty result.
REFUSAL = re.compile(
    r"rules::k|[fF]indings\w*(\(\))?\.Add\(|return (std::nullopt|false|nullptr);|"
    r"\b(\w*(Fault|Error)|(Bad|Missing|Refuse|Report|Too)\w*|[mM]alformed|refuse|report|Damaged|"
    r"Expected|Fail|Misfit|OverLimit|Overrun|Shortfall|Truncated|Underflow|WrongType)\("
)
ACCEPTANCE = re.compile(r"[{\s]*(return\b[^;]*|continue);[\s}]*")
BOUND_CALL = re.compile(
    r"\b(?:\w+(?:\(\))?(?:\.|->))+"
    r"(?:CheckCount|(?:Check|Charge)Expansion|Check(?=\(\s*&Limits::))\("
)
# What binds more loosely than <, so that the text on its two sides is not what it compares.
LOOSER_THAN_COMPARISON = r"\s([=!]?=|&&?|\|\|?|\^|\?)\s|,"
YIELDS_BOOL = rf"^!|\s(&&|\|\||[=!]=)\s|{COMPARISON}"


class Change(Enum):
    TRUE = "is true"
    FALSE = "is false"
    # A comparison holds for one value less, or for one more.
    NARROWER = "misses its first value"
    WIDER = "takes one more value"
    SUCCEEDS = "succeeds"


Site = tuple[Span, Change]


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    span: Span
    change: Change
    # Says which expression changes how, without line numbers: "Function: `a > b` is false".
    description: str

    @property
    def key(self) -> str:
        return f"{self.file}: {self.description}"

    @property
    def name(self) -> str:
        return hashlib.sha256(self.key.encode()).hexdigest()[:8]

    def __str__(self) -> str:
        return f"{self.name} {self.file}:{self.line}: {self.description}"


def forced(value: bool) -> Change:
    return Change.TRUE if value else Change.FALSE


def if_statements(code: str) -> Iterator[tuple[Span, Span]]:
    """The condition and the body of each `if`, unless the condition declares a variable."""
    for keyword in re.finditer(r"\bif \(", code):
        end = syntax.closing(code, keyword.end() - 1)
        condition = Span(code, keyword.end(), end).split(";")[-1]
        if not condition.has(r"\s=\s"):
            yield condition, syntax.statement_at(code, end + 1)


def unconditional_part(statement: Span) -> str:
    """A refusal under a further condition belongs to that condition."""
    return re.split(r"\b(?:if|for|while|switch) \(", statement.text)[0]


def refuses(statement: Span) -> bool:
    text = unconditional_part(statement)
    if REFUSAL.search(text):
        return True
    # It may return what a helper in the same file makes, whatever that is called.
    call = re.search(r"\breturn (\w+)\(", text)
    helpers = syntax.bodies(statement.code, rf"\bStatus (?:\w+::)?{call[1]}") if call else []
    return any(
        REFUSAL.search(unconditional_part(Span(statement.code, body.start, body.stop)))
        for body in helpers
    )


def lenient(condition: Span, passing: bool) -> Iterator[Site]:
    """Weakens each bound in a condition that lets input pass when its value is `passing`."""
    operator, operands = condition.operands()
    if not BOUND.search(condition.text):
        return
    if inner := condition.inside():
        yield from lenient(inner, passing)
    elif inner := condition.inside("!"):
        yield from lenient(inner, not passing)
    elif operator:
        for operand in operands:
            yield from lenient(operand, passing)
    else:
        yield condition, forced(passing)
        if len(condition.split(COMPARISON)) == 2 and not condition.has(LOOSER_THAN_COMPARISON):
            yield condition, Change.WIDER if passing else Change.NARROWER


def bounds(code: str) -> Iterator[Site]:
    for condition, body in if_statements(code):
        if "kShapeOverflow" in body.text and refuses(body) and not BOUND.search(condition.text):
            yield condition, Change.FALSE
        elif refuses(body):
            yield from lenient(condition, passing=False)
        elif ACCEPTANCE.fullmatch(body.text) and refuses(syntax.rest_of_block(code, body.end)):
            yield from lenient(condition, passing=True)
    for call in BOUND_CALL.finditer(code):
        yield Span(code, call.start(), syntax.closing(code, call.end() - 1) + 1), Change.SUCCEEDS


def decided(condition: Span, values: tuple[bool, ...] = (True, False)) -> Iterator[Site]:
    """Forces a condition to each of `values`, through its operands where it has any."""
    operator, operands = condition.operands()
    if inner := condition.inside():
        yield from decided(inner, values)
    elif inner := condition.inside("!"):
        yield from decided(inner, tuple(not value for value in values))
    elif operator:
        # An operand is dropped by making it the value that its operator ignores.
        ignored = operator == "&&"
        yield condition, forced(not ignored)
        for operand in operands:
            yield from decided(operand, (ignored,))
    else:
        changes = [forced(value) for value in values if condition.text != str(value).lower()]
        yield from ((condition, change) for change in changes)


def conditions(code: str) -> Iterator[Span]:
    """Whatever is tested by `if` or `?`, or is returned or assigned as a bool."""
    yield from (condition for condition, _ in if_statements(code))
    # A choice between texts only words a message.
    for mark in re.finditer(r'\s\?\s+(?![\s"])', code):
        yield syntax.condition_before(code, mark.start())
    predicates = syntax.bodies(code, r"\bbool [\w:]+")
    lambdas = syntax.bodies(code, r"\[[&=\w, ]*\]")
    for lead in re.finditer(r"\breturn\s|\s[|&]?=\s", code):
        value, before = syntax.expression_at(code, lead.end()), code[: lead.start()].rstrip()
        if value.has(r",|\s=\s"):
            continue
        if value.text in ("true", "false") and before[-1] not in ":;}":
            # This only gives the result of an `if`, or a variable's first value.
            continue
        if lead[0].startswith("return"):
            is_bool = any(value.start in body for body in predicates) and not any(
                value.start in body for body in lambdas
            )
        else:
            is_bool = re.search(r"\bbool \w+$", before[-80:]) is not None
        if is_bool or (value.has(YIELDS_BOOL) and not value.has(r"\?")):
            yield value


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    code = syntax.blanked(source)
    sites = set(bounds(code))
    if file.startswith(EVERY_CONDITION):
        sites.update(site for condition in conditions(code) for site in decided(condition))
    seen: Counter[str] = Counter()
    for span, change in sorted(sites, key=lambda s: (s[0].start, -s[0].end, s[1].value)):
        expression = " ".join(source[span.start : span.end].split())
        description = f"{syntax.definition_around(code, span.start)}: `{expression}` {change.value}"
        seen[description] += 1
        if seen[description] > 1:
            description += f" (occurrence {seen[description]})"
        yield Mutant(file, source.count("\n", 0, span.start) + 1, span, change, description)


def all_mutants(root: Path) -> list[Mutant]:
    paths = sorted(path for folder in FOLDERS for path in (root / folder).rglob("*"))
    return [
        mutant
        for path in paths
        if path.suffix in (".cc", ".h") and not path.stem.endswith("_test")
        for mutant in mutants_of(str(path.relative_to(root)), path.read_text())
    ]
