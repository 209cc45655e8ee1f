"""The random decisions that make one input.

A decision depends only on the seed and on its own name, not on those made before it. So an input
can be made again with one oddity turned off and all else the same, which is how a failure is
reduced to the oddities that cause it.
"""

import copy
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")

# The share of the composed inputs that is packed into an archive.
WRAPPED = 0.125
# Sizes at which tensorgate or a loader changes its behaviour. Those of 64 KiB count twice.
BOUNDS = (
    *(256, 512, 1024),  # The longest names and keys, and a TAR block.
    *(4096, 8192, 16384, 131072),  # What detection sees, and the windows of the readers.
    *(4300, 10_000),  # Python's longest decimal, and NumPy's longest header.
    *(65535, 65536, 65536),  # A ZIP field, and the longest pickle line that is held.
    *(65557, 65557, 65633, 69584),  # How far zipfile, tensorgate and miniz seek an end record.
)
INTEGER_BOUNDS = (1 << 8, 1 << 16, 1 << 27, 1 << 31, 1 << 32, 1 << 63, 1 << 64, 10**30)


def spell(value: object) -> str:
    return value if isinstance(value, str) and value.isidentifier() else f"{value!r:.60}"


class Choices:
    def __init__(self, seed: str, plain: frozenset[str] = frozenset()) -> None:
        self.seed, self.plain, self.prefix = seed, plain, ""
        self.recipe: dict[str, str] = {}
        self.oddities: dict[str, str] = {}
        # Inputs with few oddities get past the first checks, and those with many combine them.
        self.oddness = self.random("oddness").choice([0.5, 1, 1, 1.5])

    def within(self, scope: str) -> "Choices":
        """The same input's choices under other names, for a part that is decided separately."""
        inner = copy.copy(self)
        inner.prefix = f"{self.prefix}{scope}."
        return inner

    def often_calm(self, layer: str) -> "Choices":
        """Mostly without oddities, since one that gets a file refused hides those elsewhere."""
        inner = copy.copy(self)
        inner.oddness *= self.random(f"{layer}.calm").random() < 0.4
        return inner

    def random(self, name: str) -> random.Random:
        return random.Random(f"{self.seed}/{self.prefix}{name}")

    def any(self, name: str, options: Sequence[T]) -> T:
        """One of several options that are all ordinary."""
        value = self.random(name).choice(options)
        self.recipe[self.prefix + name] = spell(value)
        return value

    def trait(self, name: str, options: Sequence[str]) -> str:
        """As `any`, for a decision that matters enough to tell two groups of failures apart."""
        value = self.oddities[self.prefix + name] = self.any(name, options)
        return value

    def odd(self, name: str, usual: T, others: Sequence[T], odds: float = 0.1) -> T:
        """Mostly `usual`. Any other answer is recorded as an oddity."""
        chance, full_name = self.random(name), self.prefix + name
        if full_name in self.plain or chance.random() >= odds * self.oddness:
            return usual
        value = chance.choice(others)
        self.recipe[full_name] = self.oddities[full_name] = spell(value)
        return value

    def flag(self, name: str, odds: float = 0.1) -> bool:
        return self.odd(name, False, [True], odds)

    def variant(self, name: str, table: Mapping[str, T], odds: float = 0.1) -> T:
        """A value from a table whose first row is the usual one."""
        usual, *others = table
        return table[self.odd(name, usual, others, odds)]

    def size(self, name: str) -> int:
        """A size on either side of a bound: next to it, or within a record's length of it."""
        step = self.random(name + ".step").randint(-80, 80)
        return self.any(name, BOUNDS) + self.any(name + ".by", [-1, 0, 1, step, step])

    def integer(self, name: str) -> int:
        return self.any(name, INTEGER_BOUNDS) + self.any(name + ".by", [-1, 0, 1])
