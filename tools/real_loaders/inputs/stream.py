"""The endless sequence of inputs that a seed stands for."""

import random
from pathlib import Path

from real_loaders.inputs import folders, found, wrapped
from real_loaders.inputs.case import Case
from real_loaders.inputs.choices import WRAPPED, Choices

# One input in this many comes from the fuzzers: first each as it is, and then mutated.
FOUND_EVERY = 5


class Stream:
    def __init__(self, seed: int, fuzz_work: Path, wrapped_share: float = WRAPPED) -> None:
        self.seed, self.wrapped_share = seed, wrapped_share
        self.found = found.all_inputs(fuzz_work)
        random.Random(seed).shuffle(self.found)

    def case(self, number: int, plain: frozenset[str] = frozenset()) -> Case:
        """`plain` names the oddities to leave out."""
        c = Choices(f"{self.seed}/{number}", plain)
        if number % FOUND_EVERY == 0:
            lap, at = divmod(number // FOUND_EVERY, len(self.found))
            case = found.make_case(c, *self.found[at], mutated=lap > 0)
        elif c.random("wrapped").random() < self.wrapped_share:
            case = wrapped.compose(c)
        else:
            case = folders.compose(c)
        case.oddities = c.oddities
        case.recipe = [
            f"{'*' if name in c.oddities else ' '} {name} = {value}"
            for name, value in c.recipe.items()
        ]
        return case
