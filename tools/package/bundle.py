"""Makes binaries independent of the environment that they were built in."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from checkout import environment, install, output_of

# Every host has these, and a second C++ runtime in one process would clash with the first.
_HOST = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so|ld-linux).*")
# The newest symbol versions that docs/install.md asks of a host.
_NEWEST = {"GLIBC": (2, 28), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "GCC": (12, 0, 0)}


def _tool(name: str, *arguments: str | Path) -> str:
    return output_of(environment() / "bin" / name, *arguments)


def _require_old_host(binary: Path) -> None:
    needs = _tool("llvm-readelf", "--version-info", binary)
    for family, number in re.findall(r"Name: ([A-Z]+)_([\d.]+)\s", needs):
        if family in _NEWEST and tuple(map(int, number.split("."))) > _NEWEST[family]:
            raise SystemExit(f"tensorgate: {binary.name} needs {family}_{number} of its host")


def _forget_environment(binary: Path) -> None:
    """OpenSSL would look for its configuration, and for modules, where it was installed."""
    prefix = os.fsencode(environment())
    binary.write_bytes(binary.read_bytes().replace(prefix, b"/dev/null".ljust(len(prefix), b"/")))


class Bundle:
    """A folder for the environment's shared libraries that some binaries need.

    Unless `is_public` picks it, a library gets a name of its own. The loader then never takes
    it for another copy that the process uses, nor that copy for ours.
    """

    def __init__(self, folder: Path, is_public: Callable[[str], bool] = lambda _: False) -> None:
        self._folder = folder
        self._is_public = is_public
        # Each carried library's name in the environment, and here.
        self.names: dict[str, str] = {}

    def add_binary(self, source: Path, target: Path) -> None:
        install(source, target, 0o755)
        _tool("llvm-strip", "--strip-unneeded", target)
        self._relink(target, soname=target.name if target.name.startswith("lib") else None)

    def add_library(self, name: str) -> str:
        if name not in self.names:
            source = environment() / "lib" / name
            stem, _, suffix = name.partition(".")
            digest = hashlib.sha256(source.read_bytes()).hexdigest()[:8]
            private = f"{stem}-tensorgate-{digest}.{suffix}"
            self.names[name] = name if self._is_public(name) else private
            self._relink(install(source, self._folder / self.names[name], 0o755), self.names[name])
        return self.names[name]

    def rename_symbols(self, user: Path) -> None:
        """Gives the libraries' symbols names of their own, in them and in the binary `user`.

        A symbol is looked up in the whole process, whichever file it is in. So a program's own
        Abseil or OpenSSL could otherwise serve our calls, or ours serve its.
        """
        libraries = [self._folder / name for name in self.names.values()]
        listing = _tool(
            "llvm-nm", "--dynamic", "--defined-only", "--format=just-symbols", *libraries
        )
        symbols = {
            line.partition("@")[0] for line in listing.splitlines() if not line.endswith(":")
        }
        with tempfile.NamedTemporaryFile("w") as names:
            # What instantiates the standard library belongs to the C++ runtime.
            for symbol in sorted(symbols - {""}):
                if "absl" in symbol or not symbol.startswith("_"):
                    print(symbol, f"tg_private_{symbol}", file=names, flush=True)
            for binary in [user, *libraries]:
                _tool("patchelf", "--rename-dynamic-symbols", names.name, binary)

    def _relink(self, binary: Path, soname: str | None) -> None:
        _require_old_host(binary)
        _forget_environment(binary)
        changes = ["--set-soname", soname] if soname else []
        for needed in _tool("patchelf", "--print-needed", binary).split():
            if not _HOST.fullmatch(needed) and self.add_library(needed) != needed:
                changes += ["--replace-needed", needed, self.names[needed]]
        if changes:
            _tool("patchelf", *changes, binary)
        # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH.
        path = f"$ORIGIN/{os.path.relpath(self._folder, binary.parent)}"
        _tool("patchelf", "--force-rpath", "--set-rpath", path, binary)
