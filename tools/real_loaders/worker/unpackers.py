"""Unpacks a file into a folder as a user would. An unpacker that refuses the file raises."""

import bz2
import gzip
import lzma
import os
import shutil
import signal
import subprocess
import tarfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lz4.frame

from real_loaders import handing, records
from real_loaders.records import Reading

SECONDS_PER_PROGRAM = 5


class Escape(Exception):
    """A member leads outside the folder."""


def require_inside(path: Path, folder: Path) -> None:
    if not Path(target := os.path.realpath(path)).is_relative_to(folder):
        raise Escape(f"{path.name!r} leads to {target!r}")


def with_zipfile(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        archive.extractall(folder)


def with_tarfile(path: Path, folder: Path) -> None:
    """Trusts every member, as Python does before 3.14, but stops at one that would escape."""

    def watch(member: tarfile.TarInfo, _: str) -> tarfile.TarInfo:
        require_inside(folder / member.name, folder)
        if member.islnk():
            require_inside(folder / member.linkname, folder)
        return member

    with tarfile.open(path) as archive:
        archive.extractall(folder, filter=watch)


def decompress(module: Any, path: Path, folder: Path) -> None:
    name = path.stem if path.suffix.lower() in handing.STREAM_SUFFIXES else path.name
    with module.open(path) as packed, (folder / name).open("wb") as plain:
        shutil.copyfileobj(packed, plain)


def run(command: str, path: Path, folder: Path) -> None:
    subprocess.run(
        [*command.split(), path],
        cwd=folder,
        input=b"",
        capture_output=True,
        check=True,
        # Nothing here may send a signal, but an alarm outlives the start of a program.
        preexec_fn=lambda: signal.alarm(SECONDS_PER_PROGRAM),
    )


UNPACKERS: dict[str, Callable[[Path, Path], None]] = {
    "zipfile": with_zipfile,
    "unzip": partial(run, "unzip -o"),
    "tarfile": with_tarfile,
    # The sandbox lets nobody set a mode. tar then goes on, and fails at the end.
    "tar": partial(run, "tar -xm --no-same-owner --no-same-permissions --force-local -f"),
    "gzip": partial(decompress, gzip),
    "bz2": partial(decompress, bz2),
    "lzma": partial(decompress, lzma),
    "lz4": partial(decompress, lz4.frame),
}


def read(request: dict[str, Any]) -> Reading:
    """The request's folder is empty and alone in its parent. What a refusal leaves there stays."""
    folder, reading = Path(request["folder"]), Reading()
    try:
        try:
            UNPACKERS[request["loader"]](Path(request["path"]), folder)
            reading.loaded = True
        except Escape:
            raise
        except Exception as error:
            reading.detail = f"{type(error).__name__}: {error}"[:200]
        for path in folder.parent.rglob("*"):
            require_inside(path, folder)
    except Escape as escape:
        reading.violation, reading.detail = records.OUTSIDE_FILE, str(escape)
    return reading
