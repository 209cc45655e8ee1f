"""Runs clang-tidy over the sources named on standard input, for tools/lint.

A clean result is remembered under the hash of the source, the project headers it reaches, its
flags and the configuration, so that only changed files are checked again.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tensorgate/tidy"


@functools.cache
def included_by(file: Path) -> list[Path]:
    names = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
    return [path for name in names for path in (Path(name), Path("include", name)) if path.exists()]


def fingerprint(source: Path, flags: list[str]) -> str:
    reached = {source}
    pending = [source]
    while pending:
        fresh = set(included_by(pending.pop())) - reached
        reached |= fresh
        pending += fresh
    digest = hashlib.sha256(repr([flag for flag in flags if "/share/bazel/" not in flag]).encode())
    for file in (Path(".clang-tidy"), *sorted(reached)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def tidy_flags(source: str, command: list[str]) -> list[str]:
    prefix = Path(command[0]).parent.parent
    target = f"{os.uname().machine}-conda-linux-gnu"
    # clang-tidy lives in another environment, so it does not read the compiler's defaults.
    return [
        *(flag for flag in command[1:] if flag not in ("-c", source)),
        "--no-default-config",
        f"--target={target}",
        f"--sysroot={prefix / target / 'sysroot'}",
        f"--gcc-toolchain={prefix}",
    ]


class Preludes:
    """The build's precompiled headers, made again on demand for clang-tidy's own release."""

    def __init__(self, tidy: str, folder: str) -> None:
        self.clang = Path(tidy).with_name("clang")
        self.folder = Path(folder)
        self.lock = threading.Lock()

    def flags_for(self, source: str, flags: list[str]) -> list[str]:
        if "-fno-exceptions" in flags:
            kinds = ["library"]
        elif source.startswith("tests/"):
            kinds = ["library", "test"]
        else:
            return []
        output = self.folder / f"{kinds[-1]}.pch"
        with self.lock:
            if not output.exists():
                text = "".join(Path(f"tools/build/{kind}_prelude.h").read_text() for kind in kinds)
                shared = [flag for flag in flags if not flag.startswith("-DHWY_")]
                precompile = [
                    "-fpch-instantiate-templates",
                    "-c",
                    "-xc++-header",
                    "-",
                    "-o",
                    str(output),
                ]
                subprocess.run(
                    [self.clang, *shared, *precompile], input=text, text=True, check=True
                )
        return ["-include-pch", str(output)]


def is_clean(tidy: str, source: str, command: list[str] | None, preludes: Preludes) -> bool:
    if command is None:
        print(f"{source}: no Bazel target compiles this file")
        return False
    flags = tidy_flags(source, command)
    stamp = CACHE / fingerprint(Path(source), [tidy, *flags])
    if not stamp.exists():
        flags += preludes.flags_for(source, flags)
        done = subprocess.run(
            [tidy, "--quiet", source, "--", *flags], capture_output=True, text=True
        )
        if done.returncode != 0:
            print(done.stdout or done.stderr, flush=True)
            return False
        stamp.touch()
    return True


def main(tidy: str) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    entries = json.loads(Path("compile_commands.json").read_text())
    commands = {entry["file"]: entry["arguments"] for entry in entries}
    sources = sys.stdin.read().split()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        preludes = Preludes(tidy, folder)
        clean = list(
            pool.map(lambda name: is_clean(tidy, name, commands.get(name), preludes), sources)
        )
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
