"""Times contenders in turns, each in a process of its own, and prints their rows of a table."""

import contextlib
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

HEADING = "| Work | Contender | Median ms | Spread | Speed | Peak MiB |\n|---|---|--:|--:|--:|--:|"
FIRST_HEADING = (
    "| Work | Contender | Median ms | Range | Speed | Worst round | Peak MiB |\n"
    "|---|---|--:|--:|--:|--:|--:|"
)
QUICK_SECONDS = 1
TURN_SECONDS = 0.25
MOST_RUNS_IN_A_TURN = 20
# The contender's own memory says nothing of these jobs.
IN_A_CHILD = {"our_inspect", "direct_read"}


@dataclass(frozen=True)
class Contender:
    label: str
    program: list[str]
    job: str
    argument: str = "1"


@dataclass(frozen=True)
class Race:
    title: str
    input: str
    # Ratios are to the first.
    contenders: list[Contender]
    output: str = "out.safetensors"


@dataclass
class Runner:
    """A contender's process, kept between rounds."""

    process: "subprocess.Popen[str]"
    seconds: list[float] = field(default_factory=list)
    failed: bool = False

    @classmethod
    def start(cls, contender: Contender, source: Path, output: Path) -> "Runner":
        """Returns once the contender has made its imports, or has failed."""
        command = [*contender.program, contender.job, str(source), str(output), contender.argument]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert process.stdout
        process.stdout.readline()
        return cls(process)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def run_once(self, scratch: Path) -> float:
        assert self.process.stdin and self.process.stdout
        scratch.mkdir(exist_ok=True)
        try:
            print(file=self.process.stdin, flush=True)
            return float(self.process.stdout.readline())
        finally:
            shutil.rmtree(scratch)

    def take_turn(self, scratch: Path) -> list[float]:
        """The times that count."""
        try:
            if (first := self.run_once(scratch)) > QUICK_SECONDS:
                return [first]
            # A virtual machine's host takes idle memory back, and a quick job would be timed
            # on getting it again. So its first run does not count.
            times = [self.run_once(scratch)]
            while sum(times) < TURN_SECONDS and len(times) < MOST_RUNS_IN_A_TURN:
                times.append(self.run_once(scratch))
            return times
        except (OSError, ValueError):
            self.failed = True
            return []

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def in_ms(seconds: float) -> str:
    return f"{1e3 * seconds:.{2 if seconds < 0.01 else 1}f}"


def run(race: Race, source: Path, scratch: Path, rounds: int) -> None:
    runners = [Runner.start(each, source, scratch / race.output) for each in race.contenders]
    # They take turns, so that a busy moment meets them all. The first round warms the page cache.
    for runner in runners:
        runner.take_turn(scratch)
    for _ in range(rounds):
        for runner in runners:
            runner.seconds += runner.take_turn(scratch)
    title = f"{race.title} `{race.input}`"
    for contender, runner in zip(race.contenders, runners, strict=True):
        if runner.failed or runners[0].failed:
            print(f"| {title} | {contender.label} | failed | | | |")
        else:
            low, median, high = statistics.quantiles(runner.seconds, method="inclusive")
            ratio = statistics.median(runners[0].seconds) / median
            cells = f"{in_ms(median)} | {(high - low) / median:.0%} | {ratio:.2f}"
            cells += " | " if contender.job in IN_A_CHILD else f" | {runner.peak_mib():.0f}"
            print(f"| {title} | {contender.label} | {cells} |", flush=True)
        runner.stop()
        title = ""


def run_first(
    race: Race, source: Path, scratch: Path, rounds: int, prepare: Callable[[Path], None]
) -> None:
    """Times only the first run of each process. `prepare` is called just before it."""
    seconds: list[list[float]] = [[] for _ in race.contenders]
    peaks = [0.0] * len(seconds)
    for _ in range(rounds):
        for index, contender in enumerate(race.contenders):
            runner = Runner.start(contender, source, scratch / race.output)
            prepare(source)
            with contextlib.suppress(OSError, ValueError):
                seconds[index].append(runner.run_once(scratch))
                peaks[index] = max(peaks[index], runner.peak_mib())
            runner.stop()
    title = race.title.format(f"`{race.input}`")
    for contender, times, peak in zip(race.contenders, seconds, peaks, strict=True):
        cells = "failed | | | |"
        if len(times) == len(seconds[0]) == rounds:
            median = statistics.median(times)
            worst = min(first / own for first, own in zip(seconds[0], times, strict=True))
            cells = f"{in_ms(median)} | {in_ms(min(times))} to {in_ms(max(times))}"
            cells += f" | {statistics.median(seconds[0]) / median:.2f} | {worst:.2f} |"
            cells += "" if contender.job in IN_A_CHILD else f" {peak:.0f}"
        print(f"| {title} | {contender.label} | {cells} |", flush=True)
        title = ""
