"""Checks, reads and converts untrusted model files without running anything in them."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from tensorgate._admit import Admission, Waiver, lock, verify
from tensorgate._check import FileReport, Finding, RemoteReport, Report, check, explain
from tensorgate._diff import DiffReport, TensorDiff, TensorType, diff
from tensorgate._errors import (
    Error,
    FileError,
    InvalidError,
    ModelWarning,
    UncheckedError,
    UnsafeError,
    UsageError,
)
from tensorgate._guard.guard import Guard, guard
from tensorgate._model import Model, open, open_bytes
from tensorgate._native import VERSION, Buffer
from tensorgate._options import OpenOptions, Progress
from tensorgate._safe_open import safe_open
from tensorgate._sweep import sweep
from tensorgate._tensor import Tensor
from tensorgate._write import convert, save_safetensors

__version__ = VERSION

__all__ = [
    "Admission",
    "Buffer",
    "DiffReport",
    "Error",
    "FileError",
    "FileReport",
    "Finding",
    "Guard",
    "InvalidError",
    "Model",
    "ModelWarning",
    "OpenOptions",
    "Progress",
    "RemoteReport",
    "Report",
    "Tensor",
    "TensorDiff",
    "TensorType",
    "UncheckedError",
    "UnsafeError",
    "UsageError",
    "Waiver",
    "check",
    "convert",
    "diff",
    "explain",
    "guard",
    "lock",
    "open",
    "open_bytes",
    "safe_open",
    "save_safetensors",
    "sweep",
    "verify",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    if _name != "Buffer":
        globals()[_name].__module__ = __name__

if TYPE_CHECKING:
    from tensorgate import numpy as numpy
    from tensorgate import torch as torch
else:

    def __getattr__(name: str) -> ModuleType:
        if name in ("numpy", "torch"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
