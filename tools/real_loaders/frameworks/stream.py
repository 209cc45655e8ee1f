"""The endless sequence of mutated samples and seeds that a seed stands for."""

import re
from pathlib import Path
from random import Random

from real_loaders import frameworks
from real_loaders.frameworks import changes, samples
from real_loaders.inputs import found
from real_loaders.inputs.case import Case
from real_loaders.profiles.picking import Inapplicable

ATTEMPTS = 20
SHARE_OF_SEEDS = 0.35
# The frameworks find these under no other name, and a seed's name has more in front.
FIXED_NAMES = (
    "Manifest.json",
    "saved_model.pb",
    "keras_metadata.pb",
    "metadata.json",
    "config.json",
)


def files_of(source: str, path: Path) -> dict[str, bytes]:
    """Those of a sample's folder, or of an input of the fuzzers."""
    if path.is_dir():
        inside = sorted(each for each in path.rglob("*") if each.is_file())
        return {str(each.relative_to(path)): each.read_bytes() for each in inside}
    first, files = found.unbundle(path.read_bytes() if path.exists() else b"")
    name = path.name if "." in path.name else found.NAMES[source]
    name = next((each for each in FIXED_NAMES if name.endswith(f".{each}")), name)
    if name.endswith(".pb") and first.startswith(b"\x08\x01\x12"):
        name = "saved_model.pb"
    return {name: first} | files


class Mutants:
    """First each sample and seed as it is, and then a mutant from each source in turn."""

    def __init__(self, seed: int, fuzz_work: Path, only: str = "") -> None:
        self.seed = seed
        self.sources = [source for source in frameworks.SOURCES if re.search(only, source)]
        if not self.sources:
            raise SystemExit(f"--only must match one of: {' '.join(frameworks.SOURCES)}")
        self.samples = {each: sorted(samples.cached(each).iterdir()) for each in self.sources}
        inputs = found.all_inputs(fuzz_work)
        self.seeds = {
            source: [path for group, path in inputs if group == source] for source in self.sources
        }
        self.plain = [
            (source, path)
            for paths in (self.samples, self.seeds)
            for source in self.sources
            for path in paths[source]
        ]
        self.ordinary = [
            path
            for paths in self.samples.values()
            for path in paths
            if not samples.is_hostile(path)
        ]

    def case(self, number: int, plain: frozenset[str] = frozenset()) -> Case:
        """`plain` names the changes to leave out."""
        if number < len(self.plain):
            source, path = self.plain[number]
            origin = f"{source}/{path.name}"
            recipe, oddities = [f"  from = {origin}"], {"from": origin}
            return Case(
                files_of(source, path), source="unchanged", recipe=recipe, oddities=oddities
            )
        rng = Random(f"{self.seed}/{number}")
        source = self.sources[number % len(self.sources)]
        is_sample = not self.seeds[source] or rng.random() > SHARE_OF_SEEDS
        paths = (self.samples if is_sample else self.seeds)[source]
        # Most mutants of a file that is refused are refused too.
        weights = [1 if samples.is_hostile(path) else 2 for path in paths]
        if not is_sample:
            weights = [8 if path.name.startswith("ok.") else 1 for path in paths]
        (path,) = rng.choices(paths, weights)
        files, made = files_of(source, path), {}
        for step in ("first", "second", "third")[: rng.choice([1, 1, 1, 2, 2, 3])]:
            own = Random(f"{self.seed}/{number}/{step}")
            for _ in range(0 if step in plain else ATTEMPTS):
                try:
                    made[step] = changes.change(own, files, is_sample and step == "first")
                    break
                except Inapplicable:
                    continue
        origin = f"{source}/{path.name}"
        recipe = [f"  from = {origin}", *(f"* {step} = {how}" for step, how in made.items())]
        return Case(files, source=source, recipe=recipe, oddities=made or {"from": origin})
