"""Keeps a copy of the checkout in which every mutant lies behind a run-time switch."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from .mutants import Change, Mutant
from .syntax import COMPARISON

# Passing an operand to a template can draw warnings that the bare comparison did not.
PRELUDE = (
    '#pragma clang diagnostic ignored "-Weverything"\n'
    + Path(__file__).with_name("switch.h").read_text()
    + "#line 1\n"
)
COMPARATORS = {"<": "Less", ">": "Greater", "<=": "AtMost", ">=": "AtLeast"}


def numbered(mutants: list[Mutant], ledger: Path) -> dict[str, int]:
    """A number for each name. It is kept from run to run, so that other files need no rebuild."""
    numbers: dict[str, int] = json.loads(ledger.read_text()) if ledger.exists() else {}
    for mutant in mutants:
        numbers.setdefault(mutant.name, len(numbers) + 1)
    ledger.write_text(json.dumps(numbers))
    return numbers


def planted(source: str, mutants: list[Mutant], numbers: dict[str, int]) -> str:
    """Wraps each mutant's expression in a call of switch.h."""
    pieces = list(source)
    # Inner expressions go first, and a comparison that is taken apart before all that wraps it.
    shifts = (Change.NARROWER, Change.WIDER)
    for mutant in sorted(mutants, key=lambda m: (len(m.span.text), m.change not in shifts)):
        span, number = mutant.span, numbers[mutant.name]
        if mutant.change in shifts:
            (operator,) = re.finditer(COMPARISON, span.outline)
            first, last = span.start + operator.start() + 1, span.start + operator.end() - 1
            pieces[first:last] = [",", ""][: last - first]
            wider = str(mutant.change is Change.WIDER).lower()
            before, after = f"{COMPARATORS[operator[0].strip()]}({number}, {wider}, ", ")"
        elif mutant.change is Change.SUCCEEDS:
            before, after = f"Succeed({number}, ", ")"
        else:
            value = str(mutant.change is Change.TRUE).lower()
            before, after = f"Choose({number}, {value}, static_cast<bool>(", "))"
        pieces[span.start] = f"::mutation::{before}{pieces[span.start]}"
        pieces[span.end - 1] += after
    return PRELUDE + "".join(pieces)


def checkout_files(root: Path) -> set[str]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=root, text=True).split("\0")
    return {name for name in names if (root / name).is_file()}


def update_copy(root: Path, copy: Path, mutants: list[Mutant], numbers: dict[str, int]) -> None:
    """Writes only the files that differ, so that Bazel and the recorded tests stay up to date."""
    by_file = defaultdict(list)
    for mutant in mutants:
        by_file[mutant.file].append(mutant)
    names = checkout_files(root)
    # This does not follow Bazel's links to its outputs.
    for path in list(copy.rglob("*")):
        if path.is_file() and str(path.relative_to(copy)) not in names:
            path.unlink()
    for name in names:
        original, path = root / name, copy / name
        data = original.read_bytes()
        if name in by_file:
            data = planted(data.decode(), by_file[name], numbers).encode()
        if not path.exists() or path.read_bytes() != data:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        path.chmod(original.stat().st_mode)
