"""A seekable file object, as one file with nothing beside it."""

import io
import os
import threading
from typing import Any

from tensorgate._errors import UsageError
from tensorgate._remote.transport import ChangedError, Data, File, Listing, Transport, is_plain


def name_of(file: Any) -> str:
    """The last step of its name, since some loaders go by the extension."""
    name = getattr(file, "name", None) or getattr(file, "path", None)
    step = (
        os.path.basename(os.fsdecode(name)) if isinstance(name, str | bytes | os.PathLike) else ""
    )
    return step if is_plain(step) else "<file>"


class FileObject(Transport):
    """Reads all of it, from its start, and leaves its position where it was."""

    def __init__(self, file: Any) -> None:
        if isinstance(file, io.TextIOBase):
            raise UsageError("the file is open as text; open it with 'rb'")
        if not getattr(file, "seekable", lambda: hasattr(file, "seek"))():
            raise UsageError("the file object cannot seek; pass its bytes to open_bytes()")
        self._file = file
        self._lock = threading.Lock()

    def listing(self) -> Listing:
        with self._lock:
            position = self._file.tell()
            self._file.seek(0, os.SEEK_END)
            size = self._file.tell()
            self._file.seek(position)
        name = name_of(self._file)
        return Listing("", name, "", True, [File(name, size)])

    def read(self, path: str, offset: int, length: int) -> Data:
        data = bytearray()
        with self._lock:
            position = self._file.tell()
            self._file.seek(offset)
            while len(data) < length and (more := self._file.read(length - len(data))):
                data += more
            self._file.seek(position)
        if len(data) < length:
            raise ChangedError("the file has become shorter")
        return data
