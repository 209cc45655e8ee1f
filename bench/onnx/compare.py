"""Times the command line beside onnx and onnx_ir: compare.py BINARY MODEL.onnx.

Prints the least processor time of three runs. tensorgate is timed as a whole process, and the
others without Python's start and imports. Nothing is synced.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import onnx_ir


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[Path], object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = processor_time()
        work(Path(folder) / "model.onnx")
        return processor_time() - start


def main(binary: str, model: str) -> None:
    def run(*arguments: str | Path) -> None:
        subprocess.run([binary, *arguments], check=True, capture_output=True)

    works: dict[str, Callable[[Path], object]] = {
        "tensorgate check": lambda _: run("check", model),
        # mypy takes this script's folder for the package.
        "onnx.load": lambda _: onnx.load(model),  # type: ignore[attr-defined]
        "tensorgate convert": lambda out: run("convert", "--no-sync", model, out),
        "onnx_ir load and save": lambda out: onnx_ir.save_safetensors(onnx_ir.load(model), out),
    }
    rounds = [{name: seconds(work) for name, work in works.items()} for _ in range(3)]
    for name in works:
        print(f"{name:24}{1000 * min(times[name] for times in rounds):9.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
