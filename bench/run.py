#!/usr/bin/env python3
"""Races tensorgate against its peers, and prints the tables of docs/performance.md."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from workloads import workload

ROOT = Path(__file__).resolve().parent.parent
NATIVE = [str(ROOT / "bazel-bin/bench/contender")]
PYTHON = [sys.executable, str(ROOT / "bench/contender.py")]
GGML = str(Path(sys.prefix) / "lib/libggml-base.so")
CORES = len(os.sched_getaffinity(0))
QUICK_SECONDS = 1
TURN_SECONDS = 0.25
MOST_RUNS_IN_A_TURN = 20
# The contender's own memory says nothing of these jobs.
IN_A_CHILD = {"our_inspect"}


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


def threaded(label: str, program: list[str], job: str) -> list[Contender]:
    return [
        Contender(label if n == 1 else f"{label}, {n} threads", program, job, str(n))
        for n in sorted({1, CORES})
    ]


def peers(**labels: str) -> list[Contender]:
    return [Contender(label, PYTHON, job) for job, label in labels.items()]


OPEN = Contender("tensorgate", NATIVE, "open")
CHECK = Contender("tensorgate", NATIVE, "check")
GATHER = [*threaded("torch", PYTHON, "torch_gather"), *threaded("tensorgate", NATIVE, "read-into")]
RACES = [
    Race(
        "Open",
        "experts.safetensors",
        [*peers(safe_open="safe_open", ztensor_open="ztensor", modelvet_verify="modelvet"), OPEN],
    ),
    Race(
        "Open",
        "experts.pt",
        [
            *peers(
                torch_open="torch.load(mmap=True)",
                ztensor_open="ztensor",
                picklescan_scan="picklescan",
            ),
            OPEN,
            *peers(our_inspect="`tensorgate inspect`, as a process"),
        ],
    ),
    Race(
        "Open",
        "quantized.gguf",
        [
            Contender("ggml", NATIVE, "ggml-open", GGML),
            *peers(ztensor_open="ztensor", modelvet_verify="modelvet"),
            OPEN,
        ],
    ),
    Race("Check", "mlp.onnx", [*peers(onnx_load="onnx.load", ztensor_open="ztensor"), CHECK]),
    Race(
        "Check CRCs",
        "gpt2.pt",
        [
            Contender("bare loop", NATIVE, "crc-loop"),
            *peers(testzip="zipfile.testzip"),
            *threaded("tensorgate", NATIVE, "check"),
        ],
    ),
    Race(
        "Load",
        "gpt2.pt",
        [
            *peers(torch_load="torch.load", ztensor_load="ztensor"),
            *threaded("tensorgate", PYTHON, "our_torch_load"),
        ],
    ),
    Race(
        "Load",
        "gpt2.safetensors",
        [
            *peers(safetensors_load="safetensors.numpy", ztensor_load="ztensor"),
            *threaded("fastsafetensors", PYTHON, "fastsafetensors_load"),
            *threaded("tensorgate", PYTHON, "our_numpy_load"),
        ],
    ),
    Race(
        "Convert",
        "gpt2.pt",
        [
            Contender("bare loop", NATIVE, "copy-loop"),
            *peers(torch_convert="torch and save_file"),
            Contender("tensorgate", NATIVE, "convert"),
        ],
    ),
    Race(
        "Convert",
        "gpt2.tar.gz",
        [
            *peers(unpack_and_convert="tarfile, torch and save_file"),
            Contender("tensorgate", NATIVE, "convert"),
        ],
    ),
    Race(
        "Save",
        "mlp.onnx",
        [*peers(onnx_ir_save="onnx_ir"), Contender("tensorgate", NATIVE, "convert")],
        "out.onnx",
    ),
    Race("Gather", "transposed_f32.pt", GATHER),
    Race("Gather", "transposed_f16.pt", GATHER),
]


@dataclass
class Runner:
    """A contender's process, kept between rounds."""

    process: "subprocess.Popen[str]"
    seconds: list[float] = field(default_factory=list)
    failed: bool = False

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


def run(race: Race, folder: Path, rounds: int) -> None:
    source, scratch = workload(folder, race.input), folder / "output"
    runners = []
    for contender in race.contenders:
        command = [
            *contender.program,
            contender.job,
            str(source),
            str(scratch / race.output),
            contender.argument,
        ]
        runners.append(
            Runner(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            )
        )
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
            cells = f"{1e3 * median:.1f} | {(high - low) / median:.0%} | {ratio:.2f}"
            cells += " | " if contender.job in IN_A_CHILD else f" | {runner.peak_mib():.0f}"
            print(f"| {title} | {contender.label} | {cells} |", flush=True)
        runner.process.kill()
        runner.process.wait()
        title = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the workloads are, or are to be written")
    parser.add_argument("--only", default="", help="a pattern for the work, such as 'Open.*gguf'")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    targets = ["//cli:tensorgate", "//bench:contender", "//bench:dequantize_bench"]
    subprocess.run([ROOT / "tools/bazel", "build", "-c", "opt", *targets], cwd=ROOT, check=True)
    print("| Work | Contender | Median ms | Spread | Speed | Peak MiB |\n|---|---|--:|--:|--:|--:|")
    for race in RACES:
        if re.search(options.only, f"{race.title} {race.input}"):
            run(race, options.folder.resolve(), max(options.rounds, 2))
    if re.search(options.only, "Dequantize"):
        subprocess.run([ROOT / "bazel-bin/bench/dequantize_bench", GGML], check=True)


if __name__ == "__main__":
    main()
