"""The checkout, its pinned environment, and optimized builds of it."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The time of every packed file, so that the same sources give the same package. ZIP starts in 1980.
TIMESTAMP = max(int(os.environ.get("SOURCE_DATE_EPOCH", 0)), 315532800)


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"tensorgate: {command[0]} failed with status {done.returncode}")
    return done.stdout


def version() -> str:
    header = (ROOT / "include/tensorgate/tensorgate.h").read_text(encoding="utf-8")
    return str(re.findall(r'kVersion\[\] = "(.+)"', header)[0])


@functools.cache
def environment() -> Path:
    return Path(output_of(ROOT / "tools/environment").strip())


@contextmanager
def optimized_build(*arguments: str) -> Iterator[Path]:
    """Gives bazel-bin. The build shares the disk cache, and leaves no server, link or folder."""
    with tempfile.TemporaryDirectory(prefix="build-", dir=environment().parent) as base:
        command = [str(ROOT / "tools/bazel"), "--batch", f"--output_base={base}", "build"]
        flags = ["-c", "opt", "--experimental_convenience_symlinks=ignore", "--curses=no"]
        if subprocess.run([*command, *flags, *arguments], cwd=ROOT, check=False).returncode != 0:
            raise SystemExit("tensorgate: the Bazel build failed")
        (outputs,) = Path(base).glob("execroot/*/bazel-out/*-opt/bin")
        yield outputs


def install(source: Path, target: Path, mode: int = 0o644) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
    return target


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())
