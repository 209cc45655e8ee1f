"""Stands in for safetensors.numpy, and reads every format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tensorgate._model import open_bytes
from tensorgate._options import OpenOptions, Path
from tensorgate._safe_open import Backend, safe_open
from tensorgate._write import save_safetensors

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Buffer, Unpack

__all__ = ["load", "load_file", "save_file"]


def load_file(
    filename: Path,
    *,
    backend: Backend = "pread",
    mmap: bool = False,
    **options: Unpack[OpenOptions],
) -> dict[str, NDArray[Any]]:
    """Every tensor by name, each in memory of its own unless `mmap` is set."""
    with safe_open(filename, "np", backend=backend, mmap=mmap, **options) as file:
        return file.get_tensors()


def load(data: Buffer, **options: Unpack[OpenOptions]) -> dict[str, NDArray[Any]]:
    """The same for a file's bytes."""
    with open_bytes(data, **options) as model:
        model._warn_if_unsafe()
        return model.numpy()


def save_file(
    tensor_dict: Mapping[str, NDArray[Any]],
    filename: Path,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """tensorgate.save_safetensors() has more options."""
    save_safetensors(tensor_dict, filename, metadata)
