"""Reads tensors into torch tensors, on any device."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tensorgate import _dtypes, _native, _staging
from tensorgate._arrays import too_large
from tensorgate._collector import collector_paused
from tensorgate._errors import UsageError

if TYPE_CHECKING:
    import torch

# The types that every release of torch takes through DLPack. The rest cross as integers.
_CROSSING = frozenset(["U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64", "C64", "C128"])


def torch_type(dtype: str) -> Any:
    """None if this version of torch lacks the type. F4 comes in pairs."""
    import torch

    if dtype == "F4":
        return getattr(torch, _dtypes.PACKED_F4, None)
    plain = _dtypes.PLAIN.get(dtype)
    return getattr(torch, plain.name, None) if plain else None


def _types_to_read(tensors: Sequence[_native.Tensor], dtype: Any) -> list[str]:
    if asked := _dtypes.parse_optional(dtype):
        if asked == "F4" or torch_type(asked) is None:
            raise UsageError(f"torch has no type for {asked}")
        return [asked] * len(tensors)
    stored = _native.dtypes_of(tensors)
    read_as = {each: each if torch_type(each) else _dtypes.widened(each) for each in set(stored)}
    dtypes = list(map(read_as.__getitem__, stored))
    if read_as.get("F4") == "F4":
        for index, tensor in enumerate(tensors):
            if stored[index] == "F4" and (not tensor.shape or tensor.shape[-1] % 2):
                dtypes[index] = _dtypes.widened("F4")
    return dtypes


def _empty(tensor: _native.Tensor, dtype: str, device: Any) -> torch.Tensor:
    import torch

    shape = tensor.shape
    if dtype == "F4":
        shape = (*shape[:-1], shape[-1] // 2)
    try:
        return torch.empty(shape, dtype=torch_type(dtype), device=device)
    except (RuntimeError, TypeError) as error:
        # Otherwise the device has run out of memory, which callers know as torch's error.
        if math.prod(shape) > 0:
            raise
        raise too_large(tensor, error) from None


def _dlpack_type(dtype: str) -> tuple[int, int]:
    plain = _dtypes.PLAIN["U8" if dtype == "F4" else dtype]
    return (plain if dtype in _CROSSING else _dtypes.PLAIN["I8"]).dlpack_code, plain.bits


def _read_on_host(tensors: Sequence[_native.Tensor], dtypes: list[str], mmap: bool) -> list[Any]:
    from torch import from_dlpack

    types = {dtype: _dlpack_type(dtype) for dtype in set(dtypes)}
    capsules = _native.read_capsules(tensors, dtypes, mmap, types)
    with collector_paused():
        results = [
            _empty(tensors[index], dtypes[index], "cpu")
            if capsule is None
            else from_dlpack(capsule)
            for index, capsule in enumerate(capsules)
        ]
        if viewed := {dtype: torch_type(dtype) for dtype in types.keys() - _CROSSING}:
            for index, dtype in enumerate(dtypes):
                if dtype in viewed:
                    results[index] = results[index].view(viewed[dtype])
    return results


def read_torch(
    tensors: Sequence[_native.Tensor], dtype: Any, mmap: bool, device: Any = "cpu"
) -> list[torch.Tensor]:
    import torch

    dtypes = _types_to_read(tensors, dtype)
    device = torch.device("cpu" if device is None else device)
    if _staging.serves(device):
        # Before memory is spent on shapes that a damaged file only claims.
        for fault in filter(None, map(_native.Tensor._fault, tensors)):
            raise fault
        results = [_empty(*each, device) for each in zip(tensors, dtypes, strict=True)]
        _staging.fill(results, tensors, dtypes, device)
        return results
    if device.type == "cpu":
        return _read_on_host(tensors, dtypes, bool(mmap))
    # Only one tensor at a time is in main memory.
    return [
        _read_on_host([tensor], [name], bool(mmap))[0].to(device)
        for tensor, name in zip(tensors, dtypes, strict=True)
    ]
