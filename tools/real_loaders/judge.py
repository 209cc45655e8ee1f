"""Checks inputs with tensorgate, and gives those that pass to the real loaders."""

import contextlib
import functools
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from real_loaders import compare, excuses, handing, records
from real_loaders.product import Crash, Entry, Product
from real_loaders.records import Failure, Reading, Tensor
from real_loaders.worker.client import Worker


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
    failures: list[Failure] = field(default_factory=list)
    # Keyed by an event (handed, loaded, compared, crashed, excused) and a loader or an excuse.
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass(frozen=True)
class Handed:
    """A file that the verdict speaks for, and the entry whose tensors it holds, if any."""

    path: Path
    entry: Entry | None


def files_of(subject: Subject, entries: Sequence[Entry]) -> Iterator[Handed]:
    owners = {each.path: each for each in entries}
    # A shard named like code has an entry for that too, but its set has the tensors and warnings.
    owners |= {part: each for each in entries if each.format != "onnx" for part in each.parts}
    # A folder that passes vouches for its skipped files and ONNX data too.
    rest = sorted(subject.path.rglob("*")) if subject.path.is_dir() else []
    for path in dict.fromkeys([*owners, *rest]):
        if path.is_file():
            yield Handed(path, owners.get(path))


def other_tensors(
    loader: str, reading: Reading, file: Handed, tensors_of: Callable[[Path, bool], list[Tensor]]
) -> str | None:
    entry = file.entry
    is_reference = entry is not None and compare.is_reference(loader, entry.format)
    if not is_reference and compare.are_all_refused(reading.tensors):
        return None
    ours = tensors_of(entry.path, entry.format != "gguf") if entry else tensors_of(file.path, False)
    if loader == "ggml":
        ours = list(map(compare.as_ggml_sees, ours))
    if entry and entry.format == "npy":
        # np.load stops after a file's first array, and tensorgate reads on.
        ours = [tensor for tensor in ours if not (tensor.name or "").startswith("tensor#")]
    is_shard = entry is not None and entry.format != "onnx" and bool(entry.parts)
    theirs = excuses.to_be_listed(reading.tensors, ours, entry.rules if entry else ())
    return compare.difference(ours, theirs, not is_shard and loader != "onnxruntime")


class Judge:
    def __init__(self, binary: Path, scratch: Path, worker: Worker) -> None:
        self.binary, self.scratch, self.worker = binary, scratch, worker

    def judge(self, subjects: Sequence[Subject]) -> list[Result]:
        """No subject may lie within another."""
        batches = defaultdict(list)
        for subject in subjects:
            batches[subject.admitted].append(subject)
        results: dict[Subject, Result] = {}
        for admitted, batch in batches.items():
            judged = self.judge_batch(Product(self.binary, self.scratch, admitted), batch)
            results.update(zip(batch, judged, strict=True))
        return [results[subject] for subject in subjects]

    def judge_batch(self, product: Product, batch: Sequence[Subject]) -> list[Result]:
        try:
            entries = defaultdict(list)
            for entry in product.check([subject.path for subject in batch]):
                for path in [entry.path, *entry.path.parents]:
                    entries[path].append(entry)
            return [self.load_all(product, subject, entries[subject.path]) for subject in batch]
        except Crash as crash:
            if len(batch) > 1:
                return [self.judge_batch(product, [subject])[0] for subject in batch]
            name = batch[0].path.name
            return [Result(failures=[Failure(records.PRODUCT_CRASH, "-", name, "-", str(crash))])]

    def load_all(self, product: Product, subject: Subject, entries: Sequence[Entry]) -> Result:
        result = Result(ok=bool(entries) and all(entry.verdict == "ok" for entry in entries))
        if not result.ok:
            return result
        tensors_of = functools.cache(product.tensors)
        for file in files_of(subject, entries):
            for loader in handing.loaders_for(file.path.name, has_verdict=file.entry is not None):
                reading = self.worker.load(loader, file.path, subject.folder, subject.admitted)
                result.counts["handed", loader] += 1
                result.counts["loaded", loader] += reading.loaded
                result.counts["compared", loader] += bool(reading.tensors)
                result.counts["crashed", loader] += reading.crashed
                if reading.violation:
                    record(result, reading.violation, loader, file, reading.detail)
                elif reading.loaded and (how := other_tensors(loader, reading, file, tensors_of)):
                    record(result, records.OTHER_TENSORS, loader, file, how)
        # Running code is the graver failure, and a case is filed under its first.
        result.failures.sort(key=lambda failure: failure.kind == records.OTHER_TENSORS)
        return result


@contextlib.contextmanager
def open_judge(binary: Path) -> Iterator[Judge]:
    # A run makes and removes millions of small files, which is faster in memory.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="readings-", dir=memory) as temporary:
        scratch = Path(temporary).resolve()
        with contextlib.closing(Worker(scratch / "worker")) as worker:
            yield Judge(binary, scratch, worker)


def record(result: Result, kind: str, loader: str, file: Handed, detail: str) -> None:
    format_name = file.entry.format if file.entry else "unlisted"
    failure = Failure(kind, loader, file.path.name, format_name, detail)
    if reason := excuses.excuse(failure, file.path, file.entry.rules if file.entry else ()):
        result.counts["excused", reason] += 1
    else:
        result.failures.append(failure)
