"""Gives the files of an input that passed to the real loaders and unpackers."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from real_loaders import allow_list, compare, excuses, handing, records, unpacking
from real_loaders.product import Entry, Product
from real_loaders.records import Failure, Reading, Tensor
from real_loaders.worker.client import Worker, Workers


@dataclass(frozen=True)
class Subject:
    """A file or folder on the disk, and the globals that `check` is told to admit."""

    path: Path
    admitted: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent


@dataclass
class Result:
    ok: bool = False
    used: bool = False
    failures: list[Failure] = field(default_factory=list)
    # Keyed by an event (such as handed, loaded, compared, crashed or excused), and by whom or why.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass(frozen=True)
class Origin:
    """How a member came out of an archive."""

    archive: "Handed"
    unpacker: str
    folder: Path


@dataclass(frozen=True)
class Handed:
    """A file that the verdict speaks for, and the entry whose tensors it holds, if any."""

    path: Path
    entry: Entry | None
    origin: Origin | None = None

    @property
    def format(self) -> str:
        return self.entry.format if self.entry else "unlisted"

    @property
    def outermost(self) -> Entry | None:
        """Only what tensorgate said of the user's own file can excuse anything."""
        return self.origin.archive.outermost if self.origin else self.entry

    @property
    def rules(self) -> frozenset[str]:
        return self.outermost.rules if self.outermost else frozenset()

    @property
    def is_warned_of(self) -> bool:
        """Whether it is, or came out of, a member whose tensors tensorgate says are not listed."""
        if not self.origin or not self.outermost:
            return False
        member = f"/{self.path.relative_to(self.origin.folder)}"
        named = any(f"/{each}".endswith(member) for each in self.outermost.unlisted)
        return named or self.origin.archive.is_warned_of

    @property
    def name(self) -> str:
        if self.origin:
            return f"{self.path.name}, from {self.origin.unpacker} on {self.origin.archive.name}"
        return self.path.name


def files_of(subject: Subject, entries: Sequence[Entry]) -> Iterator[Handed]:
    owners = {each.path: each for each in entries}
    # A shard named like code has an entry for that too, but its set has the tensors and warnings.
    owners |= {part: each for each in entries if each.format != "onnx" for part in each.parts}
    # A folder that passes vouches for its skipped files and ONNX data too.
    rest = sorted(subject.path.rglob("*")) if subject.path.is_dir() else []
    for path in dict.fromkeys([*owners, *rest]):
        if path.is_file():
            yield Handed(path, owners.get(path))


def other_tensors(loader: str, reading: Reading, file: Handed, ours: list[Tensor]) -> str | None:
    entry = file.entry
    is_distributed = file.format == compare.DISTRIBUTED
    if is_distributed and loader != "torch.distributed":
        return None  # Any other loader sees one chunk at most.
    if loader == "ggml":
        ours = list(map(compare.as_ggml_sees, ours))
    if entry and entry.format == "npy":
        # np.load stops after a file's first array, and tensorgate reads on.
        ours = [tensor for tensor in ours if not (tensor.name or "").startswith("tensor#")]
    is_shard = entry is not None and entry.format != "onnx" and bool(entry.parts)
    left_out = file.outermost.left_out if file.outermost else ()
    theirs = reading.tensors
    whole = (is_distributed or not is_shard) and not file.origin and loader != "onnxruntime"
    if loader.startswith("pickle.") and excuses.has_inline_arrays(file.path):
        # It ends with the pickle of joblib's first array of objects, and returns only that.
        theirs, whole = [replace(tensor, name=None) for tensor in theirs], False
    return compare.difference(ours, excuses.to_be_listed(theirs, ours, file.rules, left_out), whole)


class Trial:
    def __init__(self, workers: Workers, product: Product) -> None:
        self.workers, self.product = workers, product
        self.result = Result(ok=True)
        self.tensors_of = functools.cache(product.tensors)
        # What has come out of the present archive. Most unpackers agree, and one load is enough.
        self.seen: set[unpacking.Fingerprint] = set()

    def worker(self, loader: str, file: Handed) -> Worker:
        return self.workers["load"]

    def difference(self, loader: str, reading: Reading, file: Handed) -> str | None:
        ours = self.listed(file, convertible=file.format != "gguf")
        return other_tensors(loader, reading, file, ours)

    def listed(self, file: Handed, convertible: bool) -> list[Tensor]:
        path = file.entry.path if file.entry else file.path
        if not file.origin:
            return self.tensors_of(path, convertible and file.entry is not None)
        tensors = self.listed(file.origin.archive, convertible)
        return unpacking.of_member(tensors, path.relative_to(file.origin.folder))

    def hand(self, file: Handed, folder: Path) -> None:
        for loader in handing.loaders_for(file.path.name, has_verdict=file.entry is not None):
            self.load(loader, file, folder)
        if not file.origin:
            self.seen.clear()
        for unpacker in handing.unpackers_for(file.path):
            self.unpack(unpacker, file)

    def load(self, loader: str, file: Handed, folder: Path) -> Reading:
        admitted = self.product.admitted
        if file.format == compare.DISTRIBUTED and file.path.name.endswith(".metadata"):
            admitted += allow_list.DISTRIBUTED
        reading = self.worker(loader, file).load(loader, file.path, folder, admitted)
        self.result.counts["handed", loader] += 1
        self.result.counts["loaded", loader] += reading.loaded
        self.result.counts["compared", loader] += bool(reading.tensors)
        self.result.counts["crashed", loader] += reading.crashed
        is_reference = compare.is_reference(loader, file.format)
        if reading.violation:
            self.record(reading.violation, loader, file, reading.detail)
        elif reading.loaded and (is_reference or not compare.are_all_refused(reading.tensors)):
            how = self.difference(loader, reading, file)
            if how:
                self.record(records.OTHER_TENSORS, loader, file, how)
        return reading

    def unpack(self, unpacker: str, archive: Handed) -> None:
        with unpacking.unpacked(self.workers["unpack"], unpacker, archive.path) as (
            reading,
            folder,
        ):
            self.result.counts["handed", unpacker] += 1
            self.result.counts["crashed", unpacker] += reading.crashed
            if reading.violation:
                self.record(reading.violation, unpacker, archive, reading.detail)
            if reading.violation or reading.crashed:
                return
            files = unpacking.fingerprint(folder)
            self.result.counts["unpacked", unpacker] += bool(files)
            if files and files not in self.seen:
                self.seen.add(files)
                # This check only says which members are models. Its verdicts do not count.
                for file in files_of(Subject(folder), self.product.check([folder])):
                    self.hand(replace(file, origin=Origin(archive, unpacker, folder)), folder)

    def record(self, kind: str, loader: str, file: Handed, detail: str) -> None:
        failure = Failure(kind, loader, file.name, file.format, detail)
        if reason := excuses.excuse(failure, file.path, file.rules, file.is_warned_of):
            self.result.counts["excused", reason] += 1
        else:
            self.result.failures.append(failure)
