#!/usr/bin/env python3
"""Counts what remote checks fetch, and times a sweep, against the tests' server on loopback.

It runs in the environment of third_party/remote-environment.yml: see docs/remote.md.
"""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/transports"))

import tensorgate  # noqa: E402
from server import Server  # noqa: E402


def count(server: Any, path: Path) -> None:
    def cost(work: Callable[[], Any]) -> tuple[int, int, float]:
        server.reset("/")
        started = time.perf_counter()
        work()
        return len(server.requests), server.bytes_sent, time.perf_counter() - started

    url = f"{server.url}/files{path.resolve()}"
    size = tensorgate.check(url, quick=True).remotes[0].bytes_listed
    quick = cost(lambda: tensorgate.check(url, quick=True).raise_for_verdict())
    opening = cost(lambda: tensorgate.open(url))
    full = cost(lambda: tensorgate.check(url).raise_for_verdict())
    cells = [f"{each[0]} | {each[1] / size:.2%}" for each in (quick, opening, full)]
    print(
        f"| `{path.name}` | {size / 1e6:.0f} | {' | '.join(cells)} | {size / full[2] / 1e6:.0f} |"
    )


def time_sweep(server: Any, repository: Path, repositories: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        server.reset(folder)
        shutil.copytree(repository, Path(folder, "model"))
        Path(folder, "many").mkdir()
        for number in range(repositories):
            Path(folder, f"many/{number}").symlink_to("../model")
        os.environ |= {"HF_ENDPOINT": server.url, "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
        sources = [f"hf://many/{number}" for number in range(repositories)]
        started = time.perf_counter()
        verdicts = tensorgate.sweep(sources, Path(folder, "lines"), quick=True)
        seconds = time.perf_counter() - started
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{verdicts} in {seconds:.1f} s: {repositories / seconds:.1f} a second. For each,")
    print(f"{len(server.requests) / repositories:.1f} requests,", end=" ")
    print(f"{server.bytes_sent / repositories / 1e6:.2f} MB,", end=" ")
    print(
        f"{1e3 * (workers.ru_utime + workers.ru_stime) / repositories:.0f} ms of the workers' CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="files to count the requests for")
    parser.add_argument("--sweep", type=Path, metavar="FOLDER", help="a repository to sweep")
    parser.add_argument("--copies", type=int, default=500)
    options = parser.parse_args()
    server = Server("/")
    if options.models:
        print("| File | MB | Quick | | Open | | Full | | MB/s |\n|---" + "|--:" * 8 + "|")
    for path in options.models:
        count(server, path)
    if options.sweep:
        time_sweep(server, options.sweep, options.copies)


if __name__ == "__main__":
    main()
