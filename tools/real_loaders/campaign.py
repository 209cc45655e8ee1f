"""Judges a stream of inputs, reduces each failing one to its cause, and keeps an example."""

import itertools
import shlex
import shutil
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from real_loaders.inputs.case import Case
from real_loaders.judge import Judge, open_judge
from real_loaders.records import FRAMEWORKS, LOADERS, PROFILES, Failure
from real_loaders.trial import Result, Subject

# The clock is read between batches, and TensorFlow can take a second for one model.
BATCH = {LOADERS: 200, PROFILES: 200, FRAMEWORKS: 30}
SECONDS_PER_REPORT = 60


class Stream(Protocol):
    seed: int

    def case(self, number: int, plain: frozenset[str] = frozenset()) -> Case: ...


class Samples(Stream, Protocol):
    """The mutants of files that real libraries saved."""

    sources: list[str]
    ordinary: list[Path]  # These must be `ok` as they are.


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
    def __init__(self, binary: Path, stream: Stream, output: Path, mode: str) -> None:
        self.binary, self.stream, self.output, self.mode = binary, stream, output, mode
        self.counts: Counter[tuple[str, str]] = Counter()
        self.groups: list[Group] = []
        self.lock = threading.Lock()
        self.numbers = itertools.count()
        self.seen: set[int] = set()
        self.began = self.reported = time.monotonic()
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
        with open_judge(self.binary, self.mode) as judge:
            while not self.stopping and time.monotonic() - self.began < seconds:
                cases = self.take(count)
                if not cases:
                    break
                results = try_out(judge, list(cases.values()))
                for (number, case), result in zip(cases.items(), results, strict=True):
                    self.account(judge, number, case, result)
                self.report_progress()

    def report_progress(self) -> None:
        with self.lock:
            if time.monotonic() - self.reported < SECONDS_PER_REPORT:
                return
            self.reported = time.monotonic()
            totals = [
                f"{sum(n for (each, _), n in self.counts.items() if each == event):,} {event}"
                for event in ("inputs", "ok", "failed")
            ]
            print(f"[{self.reported - self.began:.0f} s] {', '.join(totals)}", flush=True)

    def take(self, count: int) -> dict[int, Case]:
        """The next inputs by their numbers, without those that repeat an earlier one."""
        cases: dict[int, Case] = {}
        with self.lock:
            while len(cases) < BATCH[self.mode] and len(self.seen) < count:
                number = next(self.numbers)
                case = self.stream.case(number)
                if (fingerprint := case.fingerprint()) not in self.seen:
                    self.seen.add(fingerprint)
                    cases[number] = case
        return cases

    def account(self, judge: Judge, number: int, case: Case, result: Result) -> None:
        with self.lock:
            self.counts += result.counts
            self.counts["inputs", case.source] += 1
            self.counts["ok", case.source] += result.ok
            self.counts["used", case.source] += result.used
            self.counts["failed", case.source] += bool(result.failures)
        if result.failures and not self.joins_group(result.failures[0], case):
            case, result = self.shrink(judge, number, case, result)
            if not self.joins_group(result.failures[0], case):
                self.keep(number, case, result)

    def joins_group(self, failure: Failure, case: Case) -> bool:
        with self.lock:
            for group in self.groups:
                if group.explains(failure, case.labels()):
                    group.count += 1
                    return True
        return False

    def shrink(self, judge: Judge, number: int, case: Case, result: Result) -> tuple[Case, Result]:
        """Makes the input again without each oddity in turn, as long as it fails the same way."""
        plain: frozenset[str] = frozenset()
        for name in reversed(case.oddities):
            if name not in case.oddities:
                continue
            simpler = self.stream.case(number, plain | {name})
            unchanged = simpler.fingerprint() == case.fingerprint()
            outcome = result if unchanged else try_out(judge, [simpler])[0]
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
        replay += [] if self.mode == LOADERS else [f"--{self.mode}"]
        lines = [*map(str, result.failures), "", *case.recipe, "", shlex.join(replay), ""]
        (saved / "recipe.txt").write_text("\n".join(lines), errors="backslashreplace")
        with self.lock:
            self.groups.append(Group(failure, case.labels(), saved))
            print(f"[{time.monotonic() - self.began:.0f} s] {failure}")
            print(f"    {' '.join(sorted(case.labels()))}\n    {saved}", flush=True)


def try_out(judge: Judge, cases: Sequence[Case]) -> list[Result]:
    folder = judge.scratch / "cases"
    folder.mkdir()
    try:
        return judge.judge(
            [Subject(case.write(folder / str(at)), case.admitted) for at, case in enumerate(cases)]
        )
    finally:
        shutil.rmtree(folder)
