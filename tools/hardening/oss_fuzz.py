"""Fills OSS-Fuzz's $OUT from a finished build. fuzz/oss-fuzz/build.sh runs it."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from .engines import MAX_INPUT_BYTES
from .targets import Target, built_path, parse_targets

# The runner has these, and the compiler's own headers must match them.
HOST_LIBRARY = re.compile(r"lib(gcc_s|stdc\+\+)\.so.*")


def carry_libraries(binary: Path, environment: Path, folder: Path) -> None:
    command: list[str | Path] = [environment / "bin/patchelf", "--print-needed", binary]
    for name in subprocess.check_output(command, text=True).split():
        source, carried = environment / "lib" / name, folder / name
        if source.exists() and not carried.exists() and not HOST_LIBRARY.fullmatch(name):
            shutil.copyfile(source, carried)
            carry_libraries(carried, environment, folder)


def add_target(target: Target, built: Path, out: Path) -> None:
    shutil.copyfile(built, out / built.name)
    (out / built.name).chmod(0o755)
    with zipfile.ZipFile(out / f"{built.name}_seed_corpus.zip", "w") as seeds:
        for number, path in enumerate(target.inputs()):
            seeds.writestr(f"{number}-{path.name}", path.read_bytes())
    for dictionary in target.dictionaries():
        shutil.copyfile(dictionary, out / f"{built.name}.dict")
    (out / f"{built.name}.options").write_text(f"[libfuzzer]\nmax_len = {MAX_INPUT_BYTES}\n")


def main(work: Path, environment: Path, out: Path) -> None:
    (out / "lib").mkdir(parents=True, exist_ok=True)
    for target in parse_targets((work / "targets.xml").read_text()).values():
        built = built_path(target.label, work)
        add_target(target, built, out)
        carry_libraries(built, environment, out / "lib")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
