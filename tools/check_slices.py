"""Finds slices that can abort, in the sources named on standard input, for tools/lint.

The standard library's slicing methods end the process when an index is wrong. Code that handles
input uses Cursor or base/slice.h instead. A hot loop over a table of our own may keep such a
method, with a comment on the line above it that starts with "// Raw slice:" and says why.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = ("parsers/", "validators/", "containers/", "objects/", "loaders/")
# Without arguments, first() and last() are accessors of our own classes.
RAW_SLICE = re.compile(
    r"(?:\.|->)(substr|subspan|remove_prefix|remove_suffix|(?:first|last)(?!\(\)))(?:<[^<>]*>)?\("
)
EXCUSE = "// Raw slice:"


def raw_slices(path: str) -> Iterator[str]:
    previous = ""
    for number, line in enumerate(Path(path).read_text(encoding="utf-8").splitlines(), start=1):
        found = RAW_SLICE.search(line)
        if found and not line.lstrip().startswith("//") and EXCUSE not in previous:
            yield f"{path}:{number}: {found[1]}() can abort; use Cursor or base/slice.h"
        previous = line


def main() -> int:
    paths = [path for path in sys.stdin.read().splitlines() if path.startswith(FOLDERS)]
    problems = [problem for path in paths for problem in raw_slices(path)]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
