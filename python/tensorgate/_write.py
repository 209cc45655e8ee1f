"""Writes models. A write that fails or is interrupted leaves the destination as it was."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from tensorgate import _dtypes, _native
from tensorgate._errors import Error, UsageError, warn
from tensorgate._model import Model, opened
from tensorgate._options import (
    OpenOptions,
    Path,
    ProgressCallback,
    Size,
    Source,
    encode_path,
    forward_progress,
    native_options,
    optional_size,
)
from tensorgate._tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A dtype, a shape and row-major bytes.
_Parts = tuple[str, tuple[int, ...], Any]


def _from_torch(tensor: Any) -> _Parts:
    torch = sys.modules["torch"]
    if tensor.layout != torch.strided or tensor.is_meta or tensor.is_nested:
        raise UsageError("only a dense tensor with data can be saved")
    shape = tuple(tensor.shape)
    if str(tensor.dtype) == f"torch.{_dtypes.PACKED_F4}":
        dtype, shape = "F4", (*shape[:-1], 2 * shape[-1]) if shape else (2,)
    else:
        dtype = _dtypes.parse(tensor.dtype)
    if tensor.numel() == 0:
        return dtype, shape, b""
    dense = tensor.detach().cpu().resolve_conj().resolve_neg().contiguous()
    # Even a contiguous tensor may have any stride along an axis of length one.
    return dtype, shape, dense.as_strided((dense.numel(),), (1,)).view(torch.uint8)


def _from_numpy(value: Any) -> _Parts:
    import numpy as np

    array = np.asarray(value)
    dtype = _dtypes.parse(array.dtype)
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    return dtype, array.shape, array.astype(native, "C", copy=False).ravel().view(np.uint8)


def _from_buffer(view: memoryview) -> _Parts:
    code = view.format.lstrip("@=<")
    kind = {
        **dict.fromkeys("bhilqn", "I"),
        **dict.fromkeys("BHILQN", "U"),
        **dict.fromkeys("efd", "F"),
    }
    if code != "?" and code not in kind:
        raise UsageError(f"a buffer of the format {view.format!r} cannot be saved")
    dtype = "BOOL" if code == "?" else f"{kind[code]}{8 * view.itemsize}"
    flat = view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()
    return dtype, view.shape or (), flat


def _to_tensor(name: str, value: Any) -> _native.Tensor:
    if not isinstance(name, str):
        raise TypeError(f"a tensor's name must be str, not {type(name).__name__}")
    if isinstance(value, Tensor):
        return value._renamed(name)
    try:
        # Whoever holds a torch tensor has imported torch.
        if isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
            parts = _from_torch(value)
        elif hasattr(value, "__array__"):
            parts = _from_numpy(value)
        else:
            parts = _from_buffer(memoryview(value))
    except (UsageError, TypeError) as error:
        raise UsageError(f"tensor {name!r}, of type {type(value).__name__}: {error}") from None
    return _native.from_bytes(name, *parts)


def save_safetensors(
    tensors: Mapping[str, Any],
    path: Path,
    metadata: Mapping[str, str] | None = None,
    *,
    dtype: Any = None,
    max_shard_size: Size | None = None,
    keep_order: bool = False,
    overwrite: bool = True,
    sync: bool = True,
    progress: ProgressCallback | None = None,
) -> None:
    """Writes torch tensors, NumPy arrays, buffers and lazy tensors, in any mixture.

    `dtype` is what floating-point and quantized tensors become. `max_shard_size` writes shards
    and an index, and never overwrites. `keep_order` gives up the aligned layout of safetensors.
    """
    for key, text in (metadata or {}).items():
        if not isinstance(key, str) or not isinstance(text, str):
            raise TypeError(f"metadata maps str to str, unlike the entry {key!r}")
    if isinstance(tensors, Model):
        tensors._require_complete()
    arguments = {
        "metadata": dict(metadata or {}),
        "dtype": _dtypes.parse_optional(dtype),
        "max_shard_size": optional_size("max_shard_size", max_shard_size),
        "keep_order": bool(keep_order),
        "overwrite": bool(overwrite),
        "sync": bool(sync),
        "progress": forward_progress(progress),
    }
    native = [_to_tensor(name, value) for name, value in tensors.items()]
    _native.save(native, encode_path(path), arguments)


def _texts(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _setting(key: str, value: Any) -> tuple[str, str, str]:
    """The key, the value's text and its type, as `--set KEY:TYPE=VALUE` gives them."""
    name, colon, kind = key.rpartition(":")
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return (name, text, kind) if colon else (key, text, "")


def convert(
    source: Source | Model,
    destination: Path,
    *,
    to: str | None = None,
    dtype: Any = None,
    max_shard_size: Size | None = None,
    skip_unreadable: bool = False,
    size_threshold: Size | None = None,
    convert_attributes: bool = False,
    tied: Literal["once", "all"] | None = None,
    strip_prefix: str | Iterable[str] = (),
    set_metadata: Mapping[str, Any] | None = None,
    remove_metadata: str | Iterable[str] = (),
    overwrite: bool = True,
    sync: bool = True,
    progress: ProgressCallback | None = None,
    **options: Unpack[OpenOptions],
) -> dict[str, Error]:
    """Writes a model in the format `to`, or that of the extension, in bounded memory.

    A repository's folder becomes a new one without pickles or code. Returns its files that were
    left out, and the tensors that `skip_unreadable` left out, each with the reason.

    `tied` and `strip_prefix` are for safetensors output, `size_threshold` and
    `convert_attributes` for ONNX, and `remove_metadata` and then `set_metadata` for GGUF.
    """
    if tied not in (None, "once", "all"):
        raise UsageError(f'tied must be "once" or "all", not {tied!r}')
    arguments = {
        "to": to or "",
        "dtype": _dtypes.parse_optional(dtype),
        "max_shard_size": optional_size("max_shard_size", max_shard_size),
        "skip_unreadable": bool(skip_unreadable),
        "size_threshold": optional_size("size_threshold", size_threshold),
        "convert_attributes": bool(convert_attributes),
        "tied_once": tied and tied == "once",
        "strip_prefixes": _texts(strip_prefix),
        "set": [_setting(*entry) for entry in (set_metadata or {}).items()],
        "remove": _texts(remove_metadata),
        "overwrite": bool(overwrite),
        "sync": bool(sync),
        "progress": forward_progress(progress),
    }
    if isinstance(source, str | bytes | os.PathLike) and os.path.isdir(source):
        paths = encode_path(source), encode_path(destination)
        if done := _native.convert_if_folder(*paths, native_options(options), arguments):
            for text in done[1]:
                warn(text)
            return dict(done[0])
    with opened(source, options) as model:
        if model is not source:
            model._warn_if_unsafe()
        skipped, warnings = _native.convert(model._native, encode_path(destination), arguments)
        model._warn_of_strings()
        for text in warnings:
            warn(text)
        return model._unnamed_arrays() | dict(skipped)
