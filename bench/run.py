#!/usr/bin/env python3
"""Races tensorgate against its peers, and prints the tables of docs/performance.md."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from racing import HEADING, Contender, Race, run
from workloads import workload

ROOT = Path(__file__).resolve().parent.parent
NATIVE = [str(ROOT / "bazel-bin/bench/contender")]
PYTHON = [sys.executable, str(ROOT / "bench/contender.py")]
GGML = str(Path(sys.prefix) / "lib/libggml-base.so")
CORES = len(os.sched_getaffinity(0))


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the workloads are, or are to be written")
    parser.add_argument("--only", default="", help="a pattern for the work, such as 'Open.*gguf'")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    targets = ["//cli:tensorgate", "//bench:contender", "//bench:dequantize_bench", "//python:site"]
    subprocess.run([ROOT / "tools/bazel", "build", "-c", "opt", *targets], cwd=ROOT, check=True)
    os.environ["PYTHONPATH"] = str(ROOT / "bazel-bin/python/site")
    folder = options.folder.resolve()
    print(HEADING)
    for race in RACES:
        if re.search(options.only, f"{race.title} {race.input}"):
            run(race, workload(folder, race.input), folder / "output", max(options.rounds, 2))
    if re.search(options.only, "Dequantize"):
        subprocess.run([ROOT / "bazel-bin/bench/dequantize_bench", GGML], check=True)


if __name__ == "__main__":
    main()
