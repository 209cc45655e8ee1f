#!/usr/bin/env python3
"""Races tensorgate against the frameworks' readers, and holds `convert` to their values.

It runs in the environment of third_party/frameworks-environment.yml: see docs/performance.md.
"""

import argparse
import contextlib
import logging
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tools"))

import numpy as np  # noqa: E402
from framework_readers import READERS, VARIABLES  # noqa: E402
from racing import FIRST_HEADING, HEADING, Contender, Race, run, run_first  # noqa: E402
from real_loaders.frameworks import before_importing, writers  # noqa: E402
from safetensors.numpy import load_file  # noqa: E402

OURS = [sys.executable, str(ROOT / "bench/contender.py")]
THEIRS = [sys.executable, str(ROOT / "bench/framework_readers.py")]
BINARY, PACKAGE = "cli/tensorgate", "python/site"
# 128 F32 tensors, 205 MB.
LAYERS, WIDTH = 64, 896
MOST_MIB_TO_CONVERT = 64


def workload(folder: Path, source: str, width: int) -> Path:
    """Has the framework write the model, unless it is there, and gives the file to open."""
    if source == "checkpoint":
        return workload(folder, "tensorflow", width).parent / VARIABLES
    place = folder / f"{source}-{width}"
    if not place.exists():
        with tempfile.TemporaryDirectory(dir=folder) as work:
            with contextlib.redirect_stdout(sys.stderr):
                writers.write(source, Path(work, "model"), writers.dense_layers(LAYERS, width))
            Path(work, "model").rename(place)
    return next(place.rglob("*.mlmodel"), place / writers.WRITERS[source][0])


def convert(binary: Path, source: str, path: Path, folder: Path) -> bool:
    """Prints a row, and says whether the values are right and the memory within its bound."""
    output, measured = folder / "converted.safetensors", folder / "measured"
    # A child of this process would start with this process's peak, so GNU time stands between.
    timed = [Path(sys.prefix, "bin/time"), "-f", "%e %M", "-o", measured]
    output.unlink(missing_ok=True)
    command = [*timed, binary, "convert", "--no-sync", path, output]
    if subprocess.run(list(map(str, command)), stdout=sys.stderr).returncode:
        print(f"| `{path.name}` | | | | | failed |")
        return False
    seconds, kib = map(float, measured.read_text().split())
    ours, theirs = load_file(output), READERS[source][1](path)[1]()
    output.unlink()
    same = len(theirs) >= LAYERS and all(
        name in ours and ours[name].dtype == array.dtype and np.array_equal(ours[name], array)
        for name, array in theirs.items()
    )
    size = sum(array.nbytes for array in theirs.values())
    cells = f"{len(theirs)} | {size / 1e6:.0f} | {1e3 * seconds:.0f} | {kib / 1024:.0f}"
    print(f"| `{path.name}` | {cells} | {'equal' if same else 'differ'} |", flush=True)
    return same and kib < MOST_MIB_TO_CONVERT * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="where the models are, or are to be written")
    add(
        "--build",
        type=Path,
        default=ROOT / "bazel-bin",
        help="with //cli:tensorgate and //python:site",
    )
    add("--only", default="", help="a pattern for the formats, such as 'flax|hdf5'")
    add("--scale", type=float, default=1, help="of the models' size")
    add("--rounds", type=int, default=5)
    # TensorFlow's allocator keeps what it has freed, so only its first load gets fresh memory.
    add("--first", action="store_true", help="time the first call of each process")
    options = parser.parse_args()
    folder, build = options.folder.resolve(), options.build.resolve()
    if not all((build / each).exists() for each in (BINARY, PACKAGE)):
        parser.error("first run: tools/bazel build -c opt //cli:tensorgate //python:site")
    folder.mkdir(parents=True, exist_ok=True)
    before_importing()
    logging.disable(logging.WARNING)
    os.environ["PYTHONPATH"] = f"{build / PACKAGE}:{ROOT / 'tools'}"
    width = max(16, round(WIDTH * math.sqrt(options.scale)))
    sources = [source for source in READERS if re.search(options.only, source)]
    paths = {source: workload(folder, source, width) for source in sources}
    print(FIRST_HEADING if options.first else HEADING)
    for source, path in paths.items():
        for title, our_job in (("Open", "our_open"), ("Load", "our_numpy_load")):
            reference = Contender(READERS[source][0], THEIRS, title.lower(), source)
            contenders = [reference, Contender("tensorgate", OURS, our_job)]
            scratch, rounds = folder / "output", max(options.rounds, 2)
            if options.first:
                race = Race(title + " {}", path.name, contenders)
                run_first(race, path, scratch, rounds, prepare=lambda _: None)
            else:
                run(Race(title, path.name, contenders), path, scratch, rounds)
    print("\n| Convert | Tensors | MB | ms | Peak MiB | Values |\n|---|--:|--:|--:|--:|---|")
    passed = [convert(build / BINARY, *each, folder) for each in paths.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
