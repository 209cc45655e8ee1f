#!/usr/bin/env python3
"""Checks files at each default limit, and at ten times the usual size: see docs/limits.md."""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import extremes

ROOT = Path(__file__).resolve().parent.parent
MEMORY_CAP = 2 << 30
REFUSAL_SECONDS = 2
# Ten times the input may cost this much more, since it no longer fits the processor's caches.
LINEAR_ENOUGH = 20

Writer = Callable[[Path, int], None]

# The flag, the input, and a count just under the limit and one over it.
LIMITS: list[tuple[str, str, Writer, int, int]] = [
    ("--max-memory", "Lists in a pickle", extremes.pickle_lists, 16_000_000, 40_000_000),
    ("--max-memory", "`None`s in a pickle", extremes.pickle_nones, 30_000_000, 140_000_000),
    ("--max-header-size", "safetensors header", extremes.safetensors_header, 10**8, 10**8 + 1),
    ("--max-tensors", "GGUF tensors", extremes.gguf_tensors, 2_000_000, 2_000_001),
    ("--max-tensors", "Names of one tensor", extremes.shared_references, 2_000_000, 2_000_001),
    ("--max-rank", "safetensors dimensions", extremes.safetensors_rank, 64, 65),
    ("--max-depth", "Tuples in a pickle", extremes.pickle_depth, 1000, 1001),
    ("--max-depth", "GGUF arrays", extremes.gguf_depth, 1000, 1001),
    ("--max-files", "Shards", extremes.shards, 100_000, 100_001),
    ("--max-expansion", "Bytes of a zero-stride view", extremes.zero_stride, 2**32, 2**32 + 2**15),
    ("--max-work", "Names of 1,100 bytes", extremes.long_key_paths, 28_000, 35_000),
    ("--max-name-size", "Bytes of a name", extremes.name_length, 16_384, 16_385),
]

# The input, and its usual count.
SCALING: list[tuple[str, Writer, int]] = [
    ("safetensors tensors", extremes.safetensors_tensors, 50_000),
    ("Checkpoint tensors", extremes.checkpoint_tensors, 50_000),
    ("GGUF tensors", extremes.gguf_tensors, 50_000),
    ("ONNX tensors", extremes.onnx_tensors, 50_000),
    ("GGUF tokens", extremes.gguf_tokens, 150_000),
    ("Shards", extremes.shards, 1000),
    ("Shards in a `.tar.gz`", extremes.shards_in_gzip, 1000),
    ("Shards in a `.tar.xz`", extremes.shards_in_xz, 200),
    ("Names of one tensor", extremes.shared_references, 50_000),
    ("Lists that double a shared one", extremes.doubling_references, 100_000),
    ("Key paths of 1,100 bytes", extremes.long_key_paths, 2800),
]


@dataclass(order=True)
class Outcome:
    seconds: float
    peak_mib: float
    verdict: str
    messages: str

    def cells(self) -> str:
        return f"{self.seconds:.3f} | {self.peak_mib:.0f}"


def check_once(program: Path, path: Path) -> Outcome:
    start = time.perf_counter()
    with subprocess.Popen(
        [program, "check", "--json", path],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - start
    if not output:
        return Outcome(seconds, usage.ru_maxrss / 1024, "no report", "")
    report = json.loads(output)["files"][0]
    messages = "; ".join(finding["message"] for finding in report["findings"])
    return Outcome(seconds, usage.ru_maxrss / 1024, report["verdict"], messages)


class Bench:
    def __init__(self, program: Path, folder: Path, rounds: int) -> None:
        self.program, self.folder, self.rounds = program, folder, rounds
        self.complaints: list[str] = []

    def written(self, writer: Writer, count: int) -> Path:
        """Writing happens in a child, whose memory would otherwise count as the check's."""
        name = "model.safetensors.index.json" if writer is extremes.shards else "model"
        path = self.folder / f"{writer.__name__}-{count}" / name
        done = path.with_name("done")
        if not done.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            code = f"from extremes import *; {writer.__name__}(Path({str(path)!r}), {count})"
            subprocess.run([sys.executable, "-c", code], cwd=ROOT / "bench", check=True)
            done.touch()
        return path

    def check(self, writer: Writer, count: int, verdict: str = "ok") -> Outcome:
        path = self.written(writer, count)
        best = min(check_once(self.program, path) for _ in range(self.rounds))
        self.require(best.verdict == verdict, f"{path} is {best.verdict}: {best.messages}")
        return best

    def require(self, holds: bool, complaint: str) -> None:
        if not holds:
            self.complaints.append(complaint)

    def limits(self) -> None:
        print("| Limit | Input | Works | s | MiB | Refused | s | MiB |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
        for flag, title, writer, under, over in LIMITS:
            works, refused = self.check(writer, under), self.check(writer, over, "unchecked")
            self.require(flag in refused.messages, f"{title}: no word of {flag}")
            self.require(refused.seconds <= REFUSAL_SECONDS, f"{title}: a slow refusal")
            cells = f"{under:,} | {works.cells()} | {over:,} | {refused.cells()}"
            print(f"| `{flag}` | {title} | {cells} |")

    def scaling(self) -> None:
        print("| Input | Usual | s | MiB | Ten times, s | MiB | Time grows |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for title, writer, count in SCALING:
            usual, tenfold = self.check(writer, count), self.check(writer, 10 * count)
            growth = tenfold.seconds / usual.seconds
            self.require(growth <= LINEAR_ENOUGH, f"{title}: more than linear")
            print(f"| {title} | {count:,} | {usual.cells()} | {tenfold.cells()} | {growth:.1f}x |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the inputs are, or are to be written")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts")
    options = parser.parse_args()
    build = [str(ROOT / "tools/bazel"), "build", "-c", "opt", "//cli:tensorgate"]
    subprocess.run(build, cwd=ROOT, check=True)
    program = (ROOT / "bazel-bin/cli/tensorgate").resolve()
    bench = Bench(program, options.folder.resolve(), options.rounds)
    bench.limits()
    print()
    bench.scaling()
    print(*bench.complaints, sep="\n")
    return 1 if bench.complaints else 0


if __name__ == "__main__":
    sys.exit(main())
