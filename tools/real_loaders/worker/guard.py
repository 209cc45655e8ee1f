"""Stops a loader just before it does what `ok` rules out, and remembers that it tried."""

import contextlib
import importlib.util
import os
import posix
import re
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

from real_loaders import allow_list, records
from real_loaders.worker.sandbox import LIBC

IN_OPEN = 0x20


class Stopped(BaseException):
    """No Exception, so that a loader's own handlers let it pass."""


class Guard:
    # The modules of Python 2 that an unpickler imports under their present names.
    renamed_modules: Container[str] = ()

    def __init__(self, scratch: Path) -> None:
        self.violation: tuple[str, str] | None = None
        self.folder: Path | None = None
        self.admitted: Sequence[str] = ()
        # Libraries import parts of themselves late, and ask about the machine.
        self.own_folders = [scratch, Path(sys.prefix).resolve(), Path("/proc"), Path("/sys")]
        self.inotify = LIBC.inotify_init1(os.O_NONBLOCK)
        if self.inotify < 0:
            raise OSError("inotify is needed to see which files native code opens")
        allow_list.listed_names()
        sys.addaudithook(self.audit)

    def stop(self, kind: str, detail: str) -> NoReturn:
        self.violation = self.violation or (kind, detail)
        raise Stopped

    def marker(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: self.stop(records.MARKER, f"calls {name}")

    def plant_marker_function(self) -> None:
        for module in (os, posix):
            setattr(module, records.MARKER_FUNCTION, self.marker(f"os.{records.MARKER_FUNCTION}"))

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        # Both of Python's unpicklers raise this event before they import anything.
        if event == "pickle.find_class":
            self.check_import(*arguments)
        elif event == "import" and arguments[0] == records.MARKER_MODULE:
            self.stop(records.IMPORT, f"imports {records.MARKER_MODULE}")
        elif event == "open" and self.folder and not isinstance(arguments[0], int):
            path = Path(os.path.realpath(os.fsdecode(arguments[0])))
            if not any(map(path.is_relative_to, [self.folder, *self.own_folders])):
                self.stop(records.OUTSIDE_FILE, f"opens {path}")

    def check_import(self, module: str, name: str) -> None:
        if allow_list.is_listed(module, name) or f"{module}.{name}" in self.admitted:
            return
        # Python imports the outermost package first, whatever follows it.
        package = module.partition(".")[0]
        if not re.fullmatch(r"[\w-]+", package):
            raise ModuleNotFoundError("no module has such a name")
        known = package in sys.modules or package in self.renamed_modules
        exists = known or importlib.util.find_spec(package) is not None
        kind = records.IMPORT if exists else records.ABSENT_IMPORT
        self.stop(kind, f"imports {module!r:.60} {name!r:.60}")

    def decoy_was_opened(self) -> bool:
        try:
            return bool(os.read(self.inotify, 1 << 16))
        except BlockingIOError:
            return False

    @contextlib.contextmanager
    def watching(self, folder: Path, admitted: Sequence[str]) -> Iterator[None]:
        """Native code raises no audit events, so the kernel is asked about the decoy too."""
        decoy = folder.parent / records.DECOY
        watch = LIBC.inotify_add_watch(self.inotify, bytes(decoy), IN_OPEN)
        self.decoy_was_opened()  # Drops the events that ending the last watch left.
        self.violation, self.folder, self.admitted = None, folder.resolve(), admitted
        try:
            yield
        finally:
            self.folder = None
            if self.decoy_was_opened() and not self.violation:
                self.violation = (records.OUTSIDE_FILE, f"opens {decoy}")
            LIBC.inotify_rm_watch(self.inotify, watch)
