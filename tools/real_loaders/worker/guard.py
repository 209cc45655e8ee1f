"""Stops a loader just before it does what `ok` rules out, and remembers that it tried."""

import contextlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import torch
from torch import _weights_only_unpickler as weights_only

from real_loaders import allow_list, records
from real_loaders.worker.sandbox import LIBC

IN_OPEN = 0x20


class Stopped(BaseException):
    """No Exception, so that a loader's own handlers let it pass."""


class Guard:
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
        self.read_global = weights_only._read_global_instruction
        weights_only._read_global_instruction = self.read_weights_only_global
        self.load_script = torch.jit.load
        torch.jit.load = self.load_declarations

    def load_declarations(self, file: Any, *arguments: Any, **options: Any) -> Any:
        """TorchScript is loaded only if its code, as torch's own reader finds it, has no method."""
        reader = torch._C.PyTorchFileReader(file)
        for name in reader.get_all_records():
            # torch looks members up without regard to case.
            if name.lower().endswith(".py") or name.lower() == "model.json":
                code = re.sub(rb'"[\w|.-]*"', b"", reader.get_record(name))
                if re.search(rb"\bdef\b", code) or name.lower() == "model.json":
                    self.stop(records.TORCHSCRIPT, f"calls torch.jit.load on the code in {name}")
        if not isinstance(file, str):
            file.seek(0)
        return self.load_script(file, *arguments, **options)

    def stop(self, kind: str, detail: str) -> NoReturn:
        self.violation = self.violation or (kind, detail)
        raise Stopped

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
        known = package in sys.modules or package in weights_only.IMPORT_MAPPING
        exists = known or importlib.util.find_spec(package) is not None
        kind = records.IMPORT if exists else records.ABSENT_IMPORT
        self.stop(kind, f"imports {module!r:.60} {name!r:.60}")

    def read_weights_only_global(self, readline: Any) -> tuple[str, str]:
        """This unpickler raises no event. It takes names from a list, and refuses the rest."""
        module, name = self.read_global(readline)
        if f"{module}.{name}" in weights_only._get_allowed_globals():
            self.check_import(module, name)
        return module, name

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
