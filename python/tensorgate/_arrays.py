"""Reads tensors into NumPy arrays and torch tensors, which view the buffers that were filled."""

from __future__ import annotations

import functools
import importlib
from typing import TYPE_CHECKING, Any

from tensorgate import _dtypes, _native
from tensorgate._errors import UsageError, warn

if TYPE_CHECKING:
    import torch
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


def _torch_type(dtype: str) -> Any:
    """None if this version of torch lacks the type."""
    import torch

    plain = _dtypes.PLAIN.get(dtype)
    return getattr(torch, plain.name, None) if plain else None


def _too_large(tensor: _native.Tensor, error: Exception) -> UsageError:
    where = f'{_native.escape(tensor.path)}: tensor "{_native.escape(tensor.name)}"'
    return UsageError(f"{where}: the shape {list(tensor.shape)} is beyond the framework: {error}")


def read_numpy(tensors: list[_native.Tensor], dtype: Any, mmap: bool) -> list[NDArray[Any]]:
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

    dtypes = [asked or read_as(tensor.dtype) for tensor in tensors]
    buffers = _native.read(tensors, dtypes, bool(mmap))
    arrays: list[NDArray[Any]] = []
    for tensor, name, buffer in zip(tensors, dtypes, buffers, strict=True):
        try:
            arrays.append(np.ndarray(tensor.shape, type_of(name), buffer))
        except ValueError as error:
            raise _too_large(tensor, error) from None
    return arrays


def read_torch(
    tensors: list[_native.Tensor], dtype: Any, mmap: bool, device: Any = "cpu"
) -> list[torch.Tensor]:
    import torch

    asked = _dtypes.parse_optional(dtype)
    type_of = functools.cache(_torch_type)
    if asked and type_of(asked) is None:
        raise UsageError(f"torch has no type for {asked}")
    packed_f4 = getattr(torch, _dtypes.PACKED_F4, None)
    device = torch.device("cpu" if device is None else device)
    moves = device.type != "cpu"

    def read_as(tensor: _native.Tensor) -> str:
        stored = tensor.dtype
        if stored == "F4" and packed_f4 and tensor.shape and tensor.shape[-1] % 2 == 0:
            return stored
        return stored if type_of(stored) is not None else _dtypes.widened(stored)

    def wrap(tensor: _native.Tensor, name: str, buffer: _native.Buffer) -> torch.Tensor:
        shape, element = tensor.shape, type_of(name)
        if name == "F4":
            shape, element = (*shape[:-1], shape[-1] // 2), packed_f4
        if len(buffer) > 0:
            # Unlike a view, this keeps no second tensor alive. The size is unchanged.
            return torch.frombuffer(buffer, dtype=element).resize_(shape)
        try:
            return torch.empty(shape, dtype=element, device="cpu")
        except (RuntimeError, TypeError) as error:
            raise _too_large(tensor, error) from None

    results: list[torch.Tensor] = []
    # On the way to another device, only one tensor at a time is in main memory.
    for batch in [[tensor] for tensor in tensors] if moves else [tensors]:
        dtypes = [asked or read_as(tensor) for tensor in batch]
        wrapped = map(wrap, batch, dtypes, _native.read(batch, dtypes, bool(mmap)))
        results += (tensor.to(device) for tensor in wrapped) if moves else wrapped
    return results
