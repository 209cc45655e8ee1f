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
    digest = hashlib.sha256(repr([flag for flag in flags if "/execroot/" not in flag]).encode())
    for file in (Path(".clang-tidy"), *sorted(reached)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def is_clean(tidy: str, source: str, command: list[str] | None) -> bool:
    if command is None:
        print(f"{source}: no Bazel target compiles this file")
        return False
    prefix = Path(command[0]).parent.parent
    target = f"{os.uname().machine}-conda-linux-gnu"
    # clang-tidy lives in another environment, so it does not read the compiler's defaults.
    flags = [
        *(flag for flag in command[1:] if flag not in ("-c", source)),
        "--no-default-config",
        f"--target={target}",
        f"--sysroot={prefix / target / 'sysroot'}",
        f"--gcc-toolchain={prefix}",
        f"-isystem{prefix / 'include'}",
    ]
    stamp = CACHE / fingerprint(Path(source), [tidy, *flags])
    if not stamp.exists():
        done = subprocess.run(
            [tidy, "--quiet", source, "--", *flags], capture_output=True, text=True
        )
        if done.returncode != 0:
            print(done.stdout or done.stderr, flush=True)
            return False
        stamp.touch()
    return True


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    entries = json.loads(Path("compile_commands.json").read_text())
    commands = {entry["file"]: entry["arguments"] for entry in entries}
    sources = sys.stdin.read().split()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(
            pool.map(lambda name: is_clean(sys.argv[1], name, commands.get(name)), sources)
        )
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
