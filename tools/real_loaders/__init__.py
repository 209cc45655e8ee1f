"""Tests tensorgate's `ok` against the real loaders. See docs/real-loaders.md.

`inputs` makes files, `product` asks the command line about them, `worker` runs the loaders,
`judge` picks what passed, `trial` compares the two answers, and `campaign` repeats that and keeps
what failed.
"""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
