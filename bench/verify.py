#!/usr/bin/env python3
"""Races `tensorgate verify` against `openssl dgst` over a folder: see docs/performance.md."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 25


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--binary", default="bazel-bin/cli/tensorgate", help="an optimized build")
    arguments = parser.parse_args()
    files = [str(path) for path in Path(arguments.folder).rglob("*") if path.is_file()]
    with tempfile.TemporaryDirectory() as scratch:
        lock = f"{scratch}/lock"
        seconds([arguments.binary, "lock", arguments.folder, "-o", lock])
        commands = {
            "openssl": ["openssl", "dgst", "-sha256", *files],
            "verify": [arguments.binary, "verify", arguments.folder, "--lock", lock, "--threads=1"],
        }
        rounds = [[seconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print(f"{name}: {1000 * statistics.median(times):.0f} ms")


if __name__ == "__main__":
    main()
