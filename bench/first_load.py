#!/usr/bin/env python3
"""Races the first load of a fresh process, into host memory or with --gpu onto a GPU.

It runs in the environment of the reference tests: see docs/performance.md.
"""

import argparse
import mmap
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from racing import FIRST_HEADING, Contender, Race, run_first
from workloads import workload

ROOT = Path(__file__).resolve().parent.parent
GGML = str(Path(sys.prefix) / "lib/libggml-base.so")
# Linux reports free memory to a virtual machine's host two seconds after it was freed.
IDLE_SECONDS = 3
Prepare = Callable[[Path], None]


def cached(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        buffer = bytearray(1 << 20)
        while file.readinto(buffer):
            pass


def idle(path: Path) -> None:
    """As after a pause: a virtual machine's host may have taken free memory back."""
    cached(path)
    time.sleep(IDLE_SECONDS)


def back_memory(size: int) -> None:
    with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, size, mmap.PAGESIZE):
            memory[offset] = 1


def backed(path: Path) -> None:
    """As on a real machine: the free memory that will be used is there."""
    cached(path)
    back_memory(3 * path.stat().st_size)


def cold(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    back_memory(4 * path.stat().st_size)


def python(script: str, argument: str, **labels: str) -> list[Contender]:
    program = [sys.executable, str(ROOT / "bench" / script)]
    return [Contender(label, program, job, argument) for job, label in labels.items()]


def host_races(build: Path) -> list[tuple[Race, Prepare]]:
    def race(title: str, name: str, **labels: str) -> Race:
        return Race(title, name, python("contender.py", "0", **labels))

    load = {"torch_load": "torch.load", "our_torch_load": "tensorgate"}
    guarded = {"guarded_load": "torch.load, guarded", "copied_load": "the same, from a copy"}
    touch = {
        "safetensors_touch": "safetensors, which maps",
        "our_mapped_touch": "tensorgate, mmap=True",
        "our_touch": "tensorgate",
    }
    into = {"torch_load_into": "load_state_dict, mmap=True", "our_load_into": "tensorgate"}
    from_disk = {"direct_read": "dd iflag=direct"} | touch
    many = {"safetensors_load_file": "safetensors", "our_load_file": "tensorgate"}
    ours = {"our_lazy_open": "tensorgate"}
    gguf = race("Open {}", "quantized.gguf", **ours)
    gguf.contenders.insert(
        0, Contender("ggml", [str(build / "bench/contender")], "ggml-open", GGML)
    )
    return [
        (race("Load {} after a pause", "gpt2.pt", **load, **guarded), idle),
        (race("Load {} into backed memory", "gpt2.pt", **load, **guarded), backed),
        (race("Load {} into a module", "gpt2.pt", **into), cached),
        (race("Load {}, every page touched", "gpt2.safetensors", **touch), backed),
        (race("Load {} from a cold cache", "gpt2.safetensors", **from_disk), cold),
        (race("`load_file` of {}", "experts.safetensors", **many), cached),
        (race("Load {}", "experts.pt", **load), cached),
        (race("Open {}", "experts.pt", torch_open="torch.load(mmap=True)", **ours), cached),
        (race("Open {}", "experts.safetensors", safe_open="safe_open", **ours), cached),
        (gguf, cached),
    ]


def gpu_races(device: str, model: str) -> list[tuple[Race, Prepare]]:
    def race(suffix: str, **labels: str) -> Race:
        contenders = python("gpu_contender.py", device, bare_copy="a bare pinned copy", **labels)
        return Race(f"Load {{}} to {device}", model + suffix, contenders)

    peers = {
        "safetensors": "safetensors",
        "fastsafetensors": "fastsafetensors",
        "instanttensor": "instanttensor",
        "runai": "runai-model-streamer",
    }
    return [
        (race(".safetensors", **peers, ours="tensorgate"), cached),
        (race(".pt", torch_load="torch.load", ours="tensorgate"), cached),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the workloads are, or are to be written")
    add("--build", type=Path, default=ROOT / "bazel-bin", help="of -c opt")
    add("--only", default="", help="a pattern for the work, such as 'Open.*gguf'")
    add("--rounds", type=int, default=7)
    add("--gpu", nargs="?", const="cuda:0", metavar="DEVICE", help="run the GPU's races instead")
    add("--model", choices=["llm", "gpt2"], default="llm", help="for --gpu; llm has 8 GB")
    options = parser.parse_args()
    folder, build = options.folder.resolve(), options.build.resolve()
    if not all((build / each).exists() for each in ("python/site", "bench/contender")):
        parser.error("first run: tools/bazel build -c opt //python:site //bench:contender")
    os.environ["PYTHONPATH"] = str(build / "python/site")
    print(FIRST_HEADING)
    for race, prepare in (
        gpu_races(options.gpu, options.model) if options.gpu else host_races(build)
    ):
        if re.search(options.only, race.title.format(race.input)):
            source = workload(folder, race.input)
            run_first(race, source, folder / "output", options.rounds, prepare)


if __name__ == "__main__":
    main()
