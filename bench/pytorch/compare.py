"""Times `inspect` beside torch.load(mmap=True), and measures the peak memory of `convert`.

    compare.py TENSORGATE experts.pt gpt2.pt

Times are processor time, the best of several runs. Importing torch is not counted.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import torch


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def inspect_seconds(binary: str, checkpoint: str) -> float:
    before = children_seconds()
    subprocess.run([binary, "inspect", checkpoint], stdout=subprocess.DEVNULL, check=True)
    return children_seconds() - before


def load_seconds(checkpoint: str) -> float:
    before = time.process_time()
    torch.load(checkpoint, mmap=True)
    return time.process_time() - before


def convert_peak_mib(binary: str, checkpoint: str) -> float:
    # A child of this process would start from Python's own peak, so GNU time is in between.
    with tempfile.TemporaryDirectory() as folder:
        output = str(Path(folder) / "out.safetensors")
        command = ["time", "-f", "%M", binary, "convert", "--no-sync", checkpoint, output]
        return (
            int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1]) / 1024
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("many_tensors")
    parser.add_argument("large")
    options = parser.parse_args()
    ours = min(inspect_seconds(options.binary, options.many_tensors) for _ in range(10))
    theirs = min(load_seconds(options.many_tensors) for _ in range(2))
    print(f"inspect: {ours * 1e3:.0f} ms; torch.load: {theirs * 1e3:.0f} ms; {theirs / ours:.0f}x")
    print(f"convert: {convert_peak_mib(options.binary, options.large):.1f} MiB at its peak")


if __name__ == "__main__":
    main()
