"""A copy of a loader's input that nothing can change between the check and the load."""

from __future__ import annotations

import contextlib
import hashlib
import io
import math
import os
import pickletools
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tensorgate._remote.transport import AbsentError, Data, File, Listing, Transport

_PIECE = 1 << 20


def _sha256(descriptor: int) -> str:
    """Of the whole file, and without moving its position."""
    digest, offset = hashlib.sha256(), 0
    while piece := os.pread(descriptor, _PIECE, offset):
        digest.update(piece)
        offset += len(piece)
    return digest.hexdigest()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return _sha256(file.fileno())


class Snapshot(io.BufferedReader):
    """A temporary file without a name. np.load keeps it for as long as its result lives."""

    def __init__(self, source: Any, copy: Callable[[Any, Any], object]) -> None:
        with tempfile.TemporaryFile() as sink:
            super().__init__(io.FileIO(os.dup(sink.fileno())))
            copy(source, sink)
        self.size = self.seek(0, os.SEEK_END)
        self.seek(0)

    @property
    def name(self) -> str:
        return "<checked copy>"

    def sha256(self) -> str:
        return _sha256(self.fileno())

    def __del__(self) -> None:
        # It has no file if none could be made.
        with contextlib.suppress(ValueError):
            self.close()


class SnapshotTransport(Transport):
    """Shows what is left of a snapshot as the file `name`, with those of `folder` beside it."""

    def __init__(self, snapshot: Snapshot, name: str, folder: str | None) -> None:
        self._snapshot = snapshot
        self._start = snapshot.tell()
        self._name = name
        self._folder = folder

    def listing(self) -> Listing:
        return Listing(
            "", self._name, "", False, [File(self._name, self._snapshot.size - self._start)]
        )

    def find(self, path: str) -> File:
        if self._folder is None or not os.path.isfile(os.path.join(self._folder, path)):
            raise AbsentError("it is missing")
        return File(path, os.path.getsize(os.path.join(self._folder, path)))

    def read(self, path: str, offset: int, length: int) -> Data:
        if path == self._name or self._folder is None:
            return os.pread(self._snapshot.fileno(), length, self._start + offset)
        with open(os.path.join(self._folder, path), "rb") as file:
            return os.pread(file.fileno(), length, offset)


def position_of(stream: Any) -> int | None:
    """None if it cannot seek."""
    try:
        return int(stream.tell()) if getattr(stream, "seekable", lambda: True)() else None
    except (AttributeError, OSError):
        return None


def copy_rest(source: Any, sink: Any) -> None:
    shutil.copyfileobj(source, sink, _PIECE)


class _Copying:
    def __init__(self, source: Any, sink: Any) -> None:
        self._source = source
        self._sink = sink

    def read(self, count: int = 0) -> bytes:
        # The count is the pickle's own claim.
        data = bytearray()
        while len(data) < count and (more := self._source.read(min(count - len(data), _PIECE))):
            data += more
        self._sink.write(data)
        return bytes(data)

    def readline(self) -> bytes:
        line: bytes = self._source.readline()
        self._sink.write(line)
        return line


def copy_one_pickle(source: Any, sink: Any) -> None:
    """Where it ends need not be right: the loader gets only the bytes that were checked."""
    try:
        for _ in pickletools.genops(_Copying(source, sink)):  # type: ignore[arg-type]
            pass
    except ValueError:
        if position_of(source) is not None:
            copy_rest(source, sink)


def copy_one_array(source: Any, sink: Any) -> None:
    """All that is left, unless that starts with an array of numbers."""
    from numpy.lib import format as npy

    copying = _Copying(source, sink)
    with contextlib.suppress(ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        is_first = npy.read_magic(copying) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            copying
        )
        if not dtype.hasobject:
            copying.read(math.prod(shape) * dtype.itemsize)
            return
    copy_rest(source, sink)


def copy_from_start(source: Any, sink: Any) -> None:
    source.seek(0)
    copy_rest(source, sink)


@contextlib.contextmanager
def snapshot_of(source: Any, copy: Callable[[Any, Any], object] = copy_rest) -> Iterator[Snapshot]:
    """Of a path or a stream. A stream ends up where the loader has left the snapshot."""
    if not hasattr(source, "read"):
        with open(os.fspath(source), "rb") as file:
            snapshot = Snapshot(file, copy)
        yield snapshot
        return
    start = position_of(source)
    snapshot = Snapshot(source, copy)
    if copy is copy_from_start:
        snapshot.seek(start or 0)
        start = 0
    yield snapshot
    if start is not None and not snapshot.closed and snapshot.tell() != snapshot.size:
        source.seek(start + snapshot.tell())
