"""Reads tensors into NumPy arrays, which view the buffers that were filled."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tensorgate import _dtypes, _native
from tensorgate._errors import UsageError, warn

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _numpy_type(dtype: str) -> Any:
    """None if NumPy lacks the type."""
    import numpy as np

    plain = _dtypes.PLAIN.get(dtype)
    if plain is None:
        return None
    if not plain.name.startswith(("bfloat", "float8")):
        return np.dtype(plain.name)
    try:
        return np.dtype(getattr(importlib.import_module("ml_dtypes"), plain.name))
    except (ImportError, AttributeError):
        return None


def too_large(tensor: _native.Tensor, error: Exception) -> UsageError:
    where = f'{_native.escape(tensor.path)}: tensor "{_native.escape(tensor.name)}"'
    return UsageError(f"{where}: the shape {list(tensor.shape)} is beyond the framework: {error}")


def read_numpy(tensors: Sequence[_native.Tensor], dtype: Any, mmap: bool) -> list[NDArray[Any]]:
    import numpy as np

    asked = _dtypes.parse_optional(dtype)
    type_of = functools.cache(_numpy_type)
    if asked and type_of(asked) is None:
        raise UsageError(f"NumPy has no type for {asked}; ml_dtypes adds BF16 and float8")

    @functools.cache
    def read_as(stored: str) -> str:
        if type_of(stored) is not None:
            return stored
        if stored in _dtypes.PLAIN:
            warn(f"{stored} is read as float32, because ml_dtypes is not installed")
        return _dtypes.widened(stored)

    dtypes = [asked or read_as(stored) for stored in _native.dtypes_of(tensors)]
    buffers = _native.read(tensors, dtypes, bool(mmap))
    arrays: list[NDArray[Any]] = []
    for tensor, name, buffer in zip(tensors, dtypes, buffers, strict=True):
        try:
            arrays.append(np.ndarray(tensor.shape, type_of(name), buffer))
        except ValueError as error:
            raise too_large(tensor, error) from None
    return arrays
