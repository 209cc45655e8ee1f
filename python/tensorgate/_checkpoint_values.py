"""The only classes that a checkpoint can make us instantiate, and the stand-in for all others."""

import argparse
import collections
import datetime
import importlib
import pathlib
from collections.abc import Callable
from typing import Any


class Placeholder:
    """An object whose class was not imported: the inert data that it would have been made from.

    `type_name` is the class or function as the file names it. Saved attributes can be read as
    attributes, or from `attributes`.
    """

    def __init__(self, type_name: str) -> None:
        self.type_name = type_name
        self.arguments: list[Any] = []
        self.attributes: dict[Any, Any] = {}
        # What a subclass of list or of dict held, and state that is not a dict of attributes.
        self.list_items: list[Any] = []
        self.dict_items: dict[Any, Any] = {}
        self.state: Any = None

    def __getattr__(self, name: str) -> Any:
        # A file must not supply the hooks that copy, pickle and NumPy look for.
        attributes = vars(self).get("attributes", {})
        if name.startswith("__") or name not in attributes:
            raise AttributeError(f"{self!r} has no attribute {name!r}")
        return attributes[name]

    def __repr__(self) -> str:
        return f"<Placeholder for {vars(self).get('type_name')!r}>"


_TYPES = (bool, bytearray, bytes, complex, dict, float, frozenset, int, list, set, str, tuple)
_COLLECTIONS = (collections.Counter, collections.OrderedDict, collections.deque)
_NAMED_TYPES = {f"{kind.__module__}.{kind.__name__}": kind for kind in _TYPES + _COLLECTIONS}


def named(name: str) -> Any:
    """What a global stands for: a plain type, or a constant of torch such as a dtype."""
    module, _, attribute = name.rpartition(".")
    if module == "torch":
        import torch

        constant = vars(torch).get(attribute)
        if isinstance(constant, torch.dtype | torch.layout | torch.qscheme):
            return constant
    return _NAMED_TYPES.get(name) or Placeholder(name)


def _from_state(kind: Callable[..., Any]) -> Callable[..., Any]:
    """Python 2 saved the state of a date as a string, which may happen to be UTF-8."""
    return lambda first, *rest: kind(first.encode() if isinstance(first, str) else first, *rest)


def _numpy_dtype(description: Any) -> Any:
    import numpy as np

    return np.dtype(description)


def _numpy_scalar(dtype: Any, data: bytes | str) -> Any:
    import numpy as np

    dtype = np.dtype(dtype)
    if dtype.itemsize == 0:
        return dtype.type(b"" if dtype.kind != "U" else "")
    return np.frombuffer(data.encode() if isinstance(data, str) else data, dtype)[0]


def _numpy_array(dtype: Any, shape: tuple[int, ...], fortran: bool, data: Any) -> Any:
    import numpy as np

    if not isinstance(data, list):
        flat = np.frombuffer(data.encode() if isinstance(data, str) else data, dtype)
        return flat.reshape(shape, order="F" if fortran else "C")
    # The caller fills it, once the list's items exist.
    return np.empty(len(data), object).reshape(shape)


def _torch(path: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        target: Any = importlib.import_module("torch")
        for step in path.split("."):
            target = getattr(target, step)
        return target(*arguments)

    return call


_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    "argparse.Namespace": argparse.Namespace,
    "builtins.complex": complex,
    "builtins.range": range,
    "builtins.slice": slice,
    "datetime.date": _from_state(datetime.date),
    "datetime.datetime": _from_state(datetime.datetime),
    "datetime.time": _from_state(datetime.time),
    "datetime.timedelta": datetime.timedelta,
    "datetime.timezone": datetime.timezone,
    "numpy.dtype": _numpy_dtype,
    "numpy.generic": _numpy_scalar,
    "numpy.ndarray": _numpy_array,
    "pathlib.Path": pathlib.Path,
    "pathlib.PosixPath": pathlib.PosixPath,
    "pathlib.PurePath": pathlib.PurePath,
    "pathlib.PurePosixPath": pathlib.PurePosixPath,
    "pathlib.PureWindowsPath": pathlib.PureWindowsPath,
    # Only Windows can make the real one.
    "pathlib.WindowsPath": pathlib.PureWindowsPath,
    "torch.Size": _torch("Size"),
    "torch.device": _torch("device"),
    "torch.serialization._get_layout": _torch("serialization._get_layout"),
    "torch.torch_version.TorchVersion": _torch("torch_version.TorchVersion"),
}


def construct(name: str, arguments: list[Any]) -> Any:
    """None if the class is not one of ours, or does not take these arguments."""
    constructor = _CONSTRUCTORS.get(name.replace("pathlib._local.", "pathlib."))
    try:
        return constructor(*arguments) if constructor else None
    except (ArithmeticError, ImportError, LookupError, RuntimeError, TypeError, ValueError):
        return None
