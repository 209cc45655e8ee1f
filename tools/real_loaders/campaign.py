"""Judges a stream of inputs, reduces each failing one to its cause, and keeps an example."""

import itertools
import shlex
import shutil
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from real_loaders.inputs.case import Case
from real_loaders.inputs.stream import Stream
from real_loaders.judge import Judge, Result, Subject
from real_loaders.records import Failure
from real_loaders.worker.client import Worker

BATCH = 200


@dataclass
class Group:
    """The failing inputs that have one kind of failure, one format and the same oddities."""

    failure: Failure
    oddities: frozenset[str]
    saved: Path
    count: int = 1

    def explains(self, failure: Failure, oddities: frozenset[str]) -> bool:
        return is_alike(self.failure, failure) and self.oddities <= oddities


def is_alike(a: Failure, b: Failure) -> bool:
    return (a.kind, a.format, a.loader) == (b.kind, b.format, b.loader)


class Campaign:
    def __init__(self, binary: Path, stream: Stream, output: Path) -> None:
        self.binary, self.stream, self.output = binary, stream, output
        self.counts: Counter[tuple[str, str]] = Counter()
        self.groups: list[Group] = []
        self.lock = threading.Lock()
        self.starts = itertools.count(0, BATCH)
        self.began = time.monotonic()
        self.stopping = False

    def run(self, seconds: float, count: int, jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for job in [pool.submit(self.work, seconds, count) for _ in range(jobs)]:
                    job.result()
            except KeyboardInterrupt:
                print("Interrupted.")
            finally:
                self.stopping = True

    def work(self, seconds: float, count: int) -> None:
        with tempfile.TemporaryDirectory(prefix="readings-") as temporary:
            folder = Path(temporary).resolve()
            judge = Judge(self.binary, Worker(folder / "scratch"))
            try:
                while not self.stopping and time.monotonic() - self.began < seconds:
                    with self.lock:
                        start = next(self.starts)
                    if start >= count:
                        break
                    self.try_batch(judge, folder / "cases", range(start, min(start + BATCH, count)))
            finally:
                judge.worker.close()

    def try_batch(self, judge: Judge, folder: Path, numbers: range) -> None:
        cases = [self.stream.case(number) for number in numbers]
        for number, case, result in zip(numbers, cases, try_out(judge, folder, cases), strict=True):
            with self.lock:
                self.counts += result.counts
                self.counts["inputs", case.source] += 1
                self.counts["ok", case.source] += result.ok
                self.counts["failed", case.source] += bool(result.failures)
            if result.failures and not self.joins_group(result.failures[0], case):
                case, result = self.shrink(judge, folder, number, case, result)
                if not self.joins_group(result.failures[0], case):
                    self.keep(number, case, result)

    def joins_group(self, failure: Failure, case: Case) -> bool:
        with self.lock:
            for group in self.groups:
                if group.explains(failure, case.labels()):
                    group.count += 1
                    return True
        return False

    def shrink(
        self, judge: Judge, folder: Path, number: int, case: Case, result: Result
    ) -> tuple[Case, Result]:
        """Makes the input again without each oddity in turn, as long as it fails the same way."""
        plain: frozenset[str] = frozenset()
        for name in reversed(case.oddities):
            if name not in case.oddities:
                continue
            simpler = self.stream.case(number, plain | {name})
            (outcome,) = try_out(judge, folder, [simpler])
            if outcome.failures and outcome.failures[0].kind == result.failures[0].kind:
                plain, case, result = plain | {name}, simpler, outcome
        return case, result

    def keep(self, number: int, case: Case, result: Result) -> None:
        failure = result.failures[0]
        saved = self.output / failure.kind / f"{self.stream.seed}-{number}"
        shutil.rmtree(saved, ignore_errors=True)
        saved.parent.mkdir(parents=True, exist_ok=True)
        replay = ["tools/readings", "--binary", str(self.binary), str(case.write(saved))]
        replay += [f"--allow-global={name}" for name in case.admitted]
        lines = [*map(str, result.failures), "", *case.recipe, "", shlex.join(replay), ""]
        (saved / "recipe.txt").write_text("\n".join(lines), errors="backslashreplace")
        with self.lock:
            self.groups.append(Group(failure, case.labels(), saved))
            print(f"[{time.monotonic() - self.began:.0f} s] {failure}")
            print(f"    {' '.join(sorted(case.labels()))}\n    {saved}", flush=True)


def try_out(judge: Judge, folder: Path, cases: Sequence[Case]) -> list[Result]:
    folder.mkdir()
    try:
        return judge.judge(
            [Subject(case.write(folder / str(at)), case.admitted) for at, case in enumerate(cases)]
        )
    finally:
        shutil.rmtree(folder)
