"""Builds the relocatable release archive, for tools/release."""

import argparse
import gzip
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import licenses
from bundle import Bundle
from checkout import ROOT, TIMESTAMP, environment, install, optimized_build, version

# Each file's place, and the template that it is made from.
_TEMPLATES = {
    "lib/pkgconfig/tensorgate.pc": "tensorgate.pc",
    "lib/pkgconfig/tensorgate-c.pc": "tensorgate-c.pc",
    "lib/cmake/tensorgate/tensorgateConfig.cmake": "tensorgateConfig.cmake",
    "lib/cmake/tensorgate/tensorgateConfigVersion.cmake": "tensorgateConfigVersion.cmake",
    "lib/cmake/tensorgate-c/tensorgate-cConfig.cmake": "tensorgate-cConfig.cmake",
    "lib/cmake/tensorgate-c/tensorgate-cConfigVersion.cmake": "tensorgateConfigVersion.cmake",
}
# Each file's place, and the arguments that make the command print it.
_PRINTED = {
    "share/man/man1/tensorgate.1": ["man"],
    "share/bash-completion/completions/tensorgate": ["completion", "bash"],
    "share/zsh/site-functions/_tensorgate": ["completion", "zsh"],
    "share/fish/vendor_completions.d/tensorgate.fish": ["completion", "fish"],
}
# Abseil's helpers for tests, which need GoogleTest.
_FOR_TESTS = re.compile("mock|matchers|test")


def _abi_version() -> str:
    """Releases that share it are compatible."""
    major, minor, _ = version().split(".")
    return f"0.{minor}" if major == "0" else major


def _add_abseil(folder: Path, bundle: Bundle) -> None:
    """Abseil is part of our interface, so users get all of it, under its own names."""
    shutil.copytree(environment() / "include/absl", folder / "include/absl")
    names = sorted(path.name for path in (environment() / "lib").glob("libabsl_*.so.*"))
    carried = [bundle.add_library(name) for name in names if not _FOR_TESTS.search(name)]
    script = "/* A linker script: the parts of Abseil that a program uses. */\n"
    script += "INPUT(AS_NEEDED(\n" + "".join(f"  {name}\n" for name in carried) + "))\n"
    (folder / "lib/libtensorgate_abseil.so").write_text(script)


def _add_c_interface(folder: Path, library: Path) -> None:
    """In folders of its own, so that a user's search paths never lead to our Abseil."""
    soname = f"libtensorgate-c.so.{_abi_version()}"
    bundle = Bundle(folder / "lib-c/private")
    bundle.add_binary(library, folder / "lib-c" / soname)
    bundle.rename_symbols(folder / "lib-c" / soname)
    (folder / "lib-c/libtensorgate-c.so").symlink_to(soname)
    install(ROOT / "include/tensorgate/c_api.h", folder / "include-c/tensorgate/c_api.h")


def _stage(folder: Path) -> None:
    bundle = Bundle(folder / "lib", is_public=lambda name: name.startswith("libabsl_"))
    soname = f"libtensorgate.so.{_abi_version()}"
    with optimized_build("//cli:tensorgate", "//tools/package:all") as built:
        _add_c_interface(folder, built / "tools/package/libtensorgate-c.so")
        bundle.add_binary(built / "cli/tensorgate", folder / "bin/tensorgate")
        bundle.add_binary(built / "tools/package/libtensorgate.so", folder / "lib" / soname)
    (folder / "lib/libtensorgate.so").symlink_to(soname)
    shutil.copytree(ROOT / "include/tensorgate", folder / "include/tensorgate")
    _add_abseil(folder, bundle)
    for place, name in _TEMPLATES.items():
        file = install(ROOT / "tools/package" / f"{name}.in", folder / place)
        text = file.read_text().replace("@VERSION@", version())
        file.write_text(text.replace("@ABI_VERSION@", _abi_version()))
    for place, arguments in _PRINTED.items():
        (folder / place).parent.mkdir(parents=True)
        (folder / place).write_bytes(
            subprocess.check_output([folder / "bin/tensorgate", *arguments])
        )
    shutil.copytree(ROOT / "docs", folder / "share/doc/tensorgate")
    licenses.collect(folder / "share/licenses", bundle.names, compiled_in=["cli11"])


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mtime = TIMESTAMP
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tools/release", description="Builds the release archive."
    )
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist", help="default: dist")
    name = f"tensorgate-{version()}-linux-{platform.machine()}"
    target = parser.parse_args().folder / f"{name}.tar.gz"
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        _stage(Path(folder))
        with (
            gzip.GzipFile(target, "wb", compresslevel=6, mtime=TIMESTAMP) as stream,
            tarfile.open(fileobj=stream, mode="w") as archive,
        ):
            archive.add(folder, name, filter=_anonymous)
    print(target)


if __name__ == "__main__":
    main()
