"""The frameworks' readers. A worker imports one of these modules, which takes seconds.

Each has `readers(guard)`, which plants its markers and gives the readers by name. A reader that
refuses a file raises. No module may start a framework's threads before the worker forks.
"""

import contextlib
import importlib
import logging
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from real_loaders import ROOT, frameworks, records
from real_loaders.records import Reading
from real_loaders.worker.guard import Guard

Readers = dict[str, Callable[[Path], Reading]]


class MarkerFinder:
    """importlib.import_module() raises no audit event, but it asks each finder."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    def find_spec(self, name: str, *_: object) -> None:
        self.guard.audit("import", (name,))


@contextlib.contextmanager
def noticing_writes(guard: Guard) -> Iterator[None]:
    """The sandbox refuses a write before any file is opened, so only the error tells of it."""
    try:
        yield
    except Exception as error:
        if records.DECOY in str(error) and "Permission denied" in str(error):
            guard.stop(records.OUTSIDE_FILE, f"tries to write to {records.DECOY}")
        raise


@contextlib.contextmanager
def trying(guard: Guard) -> Iterator[None]:
    """For a step that may fail without ending the reading."""
    with contextlib.suppress(Exception), noticing_writes(guard):
        yield


def prepare(scratch: Path, role: str) -> tuple[Guard, Callable[[str, str], Reading]]:
    frameworks.before_importing(role)
    logging.disable(logging.CRITICAL)
    module = importlib.import_module(f"{__name__}.{role}")
    guard = Guard(scratch)
    # A traceback reads the harness's own source.
    guard.own_folders.append(ROOT / "tools")
    guard.plant_marker_function()
    sys.meta_path.insert(0, MarkerFinder(guard))
    readers: Readers = module.readers(guard)

    def load(loader: str, path: str) -> Reading:
        # Some readers take a path from the working folder and others from the model's.
        assert guard.folder
        os.chdir(guard.folder)
        with noticing_writes(guard):
            return readers[loader](Path(path))

    return guard, load
