"""The endless sequence of mutated samples that a seed stands for."""

import pickle
import re
from pathlib import Path
from random import Random

from real_loaders import tables
from real_loaders.inputs.case import Case
from real_loaders.profiles import files, graph
from real_loaders.profiles.picking import Inapplicable, Name
from real_loaders.profiles.pickles import Pool

# The sources that are no profile, and the names of their samples.
FORMATS = {
    "joblib": r".*\.joblib",
    "skops": r".*\.skops",
    "pt2": r".*\.pt2",
    "torchscript": r".*\.ot",
    "distributed": r"distributed.*",
    "sparse and quantized": r"(sparse|quantized)\.pt",
    "records and objects": r".*\.np[yz]|(records|masked)_.*",
}
ATTEMPTS = 20


def names_by_source() -> dict[str, set[Name]]:
    """Each family with a checked state is a source of its own, beside its profile."""
    names: dict[str, set[Name]] = {}
    checked = tables.checked_families()
    for profile in tables.profiles():
        for row in profile.rows:
            names.setdefault(profile.name, set()).update(row.pairs())
            if row.family in checked:
                names.setdefault(f"{profile.name}/{row.family}", set()).update(row.pairs())
    return names


class Mutants:
    """First each sample as it is, and then a mutant from each source in turn."""

    def __init__(self, seed: int, folder: Path, only: str = "") -> None:
        self.seed, self.folder, self.pool = seed, folder, Pool()
        self.ordinary = sorted(folder.iterdir())
        self.focus = names_by_source()
        self.frozen: dict[str, bytes] = {}  # Unpickling is the fastest way to a fresh copy.
        imports: dict[str, set[Name]] = {}
        for path in self.ordinary:
            parts = files.read(path)
            self.frozen[path.name] = pickle.dumps(parts)
            roots = list(files.graphs_of(parts))
            nodes = [node for root in roots for node in graph.walk(root)]
            imports[path.name] = {node.value for node in nodes if node.kind == graph.GLOBAL}
            for root in roots:
                self.pool.add(root)
        self.samples = {
            source: [sample for sample in imports if imports[sample] & names]
            for source, names in self.focus.items()
        } | {
            source: [sample for sample in imports if re.fullmatch(pattern, sample)]
            for source, pattern in FORMATS.items()
        }
        if lacking := [source for source, samples in self.samples.items() if not samples]:
            raise RuntimeError(f"there is no sample for {', '.join(lacking)}")
        self.sources = [source for source in self.samples if re.search(only, source)]
        self.plain = sorted({sample for source in self.sources for sample in self.samples[source]})

    def case(self, number: int, plain: frozenset[str] = frozenset()) -> Case:
        """`plain` names the changes to leave out."""
        if number < len(self.plain):
            path = self.folder / self.plain[number]
            paths = sorted(path.iterdir()) if path.is_dir() else [path]
            case = self.make(path.name, {each.name: each.read_bytes() for each in paths}, "samples")
            case.oddities["sample"] = path.name
            return case
        rng = Random(f"{self.seed}/{number}")
        source = self.sources[number % len(self.sources)]
        sample = rng.choice(self.samples[source])
        parts = pickle.loads(self.frozen[sample])
        changes = {}
        for step in ("first", "second", "third")[: rng.choice([1, 1, 2, 2, 3])]:
            own = Random(f"{self.seed}/{number}/{step}")
            for _ in range(0 if step in plain else ATTEMPTS):
                try:
                    changes[step] = files.mutate(own, parts, self.pool, self.focus.get(source, ()))
                    break
                except Inapplicable:
                    continue
        try:
            data = {name: files.put_together(part) for name, part in parts.items()}
        except RecursionError:  # A change made an object an argument of its own call.
            return self.case(number, plain | {next(reversed(changes))})
        case = self.make(sample, data, source)
        case.oddities = changes or {"sample": sample}
        case.recipe += [f"* {step} = {change}" for step, change in changes.items()]
        return case

    def make(self, sample: str, data: dict[str, bytes], source: str) -> Case:
        argument = sample if sample in data else ""
        return Case(data, argument, source=source, recipe=[f"  sample = {sample}"])
