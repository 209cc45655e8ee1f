"""Checks inputs with tensorgate, and gives those that pass to the real loaders."""

import contextlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from real_loaders import records
from real_loaders.frameworks.trial import FrameworkTrial
from real_loaders.product import Crash, Entry, Product
from real_loaders.profiles.trial import ProfileTrial
from real_loaders.records import Failure
from real_loaders.trial import Result, Subject, Trial, files_of
from real_loaders.worker.client import Workers

TRIALS = {
    records.LOADERS: Trial,
    records.PROFILES: ProfileTrial,
    records.FRAMEWORKS: FrameworkTrial,
}


class Judge:
    def __init__(self, binary: Path, scratch: Path, workers: Workers, trial: type[Trial]) -> None:
        self.binary, self.scratch, self.workers, self.trial = binary, scratch, workers, trial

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
        if not entries or any(entry.verdict != "ok" for entry in entries):
            return Result()
        trial = self.trial(self.workers, product)
        for file in files_of(subject, entries):
            trial.hand(file, subject.folder)
        # Running code is the graver failure, and a case is filed under its first.
        trial.result.failures.sort(key=lambda failure: failure.kind == records.OTHER_TENSORS)
        return trial.result


@contextlib.contextmanager
def open_judge(binary: Path, mode: str = records.LOADERS) -> Iterator[Judge]:
    # A run makes and removes millions of small files, which is faster in memory.
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="readings-", dir=memory) as temporary:
        scratch = Path(temporary).resolve()
        with contextlib.closing(Workers(scratch)) as workers:
            yield Judge(binary, scratch, workers, TRIALS[mode])
