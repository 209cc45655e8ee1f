"""Has a confined worker unpack an archive, and relates what comes out to the archive's tensors."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from real_loaders.records import Reading, Tensor
from real_loaders.worker.client import Worker

Fingerprint = frozenset[tuple[Path, bytes]]


@contextlib.contextmanager
def unpacked(worker: Worker, unpacker: str, archive: Path) -> Iterator[tuple[Reading, Path]]:
    place = Path(tempfile.mkdtemp(dir=worker.scratch))
    try:
        (folder := place / "unpacked").mkdir()
        reading = worker.load(unpacker, archive, folder)
        open_up(place)
        yield reading, folder
    finally:
        shutil.rmtree(place)


def open_up(path: Path) -> None:
    """An archive can ask for modes that lock the owner out."""
    if not path.is_symlink():
        path.chmod(0o700)
        for child in path.iterdir() if path.is_dir() else ():
            open_up(child)


def fingerprint(folder: Path) -> Fingerprint:
    return frozenset(
        (path.relative_to(folder), hashlib.sha256(path.read_bytes()).digest())
        for path in folder.rglob("*")
        if path.is_file()
    )


def of_member(tensors: Sequence[Tensor], member: Path) -> list[Tensor]:
    """In an archive of several models, tensorgate puts the member's path before each name."""
    prefix = f"{member}/"
    if member.suffix == ".npy":
        # A ZIP archive of arrays is an `.npz` file, where each has the name of its member.
        key = member.name.removesuffix(".npy")
        arrays = [each for each in tensors if (each.name or "").rpartition("/")[2] == key]
        tensors = [*tensors, *(replace(each, name="tensor") for each in arrays)]
    own = [each for each in tensors if (each.name or "").startswith(prefix)]
    if own:
        return [replace(each, name=(each.name or "").removeprefix(prefix)) for each in own]
    # The archive has one model, or the unpacker spells this member's path in its own way.
    pathless = [replace(each, name=(each.name or "").rpartition("/")[2]) for each in tensors]
    return [*tensors, *(each for each in pathless if each not in tensors)]
