"""Stands in for safetensors.torch and for torch.load, and reads every format."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

from tensorgate import _model, _native
from tensorgate._checkpoint import rebuild
from tensorgate._checkpoint_budget import Budget
from tensorgate._checkpoint_tensors import read_tensors
from tensorgate._checkpoint_values import Placeholder
from tensorgate._collector import collector_paused
from tensorgate._errors import warn
from tensorgate._load_into import load_state
from tensorgate._options import OpenOptions, Path, native_options
from tensorgate._safe_open import Backend, safe_open
from tensorgate._torch_tensors import read_torch
from tensorgate._write import save_safetensors

if TYPE_CHECKING:
    import torch
    from typing_extensions import Unpack

__all__ = ["Placeholder", "load", "load_file", "load_into", "save_file"]

Placeholder.__module__ = __name__


def load_file(
    filename: Path,
    device: str | int | torch.device = "cpu",
    *,
    backend: Backend = "pread",
    mmap: bool = False,
    **options: Unpack[OpenOptions],
) -> dict[str, torch.Tensor]:
    """Every tensor by its dotted name, each in memory of its own unless `mmap` is set."""
    with safe_open(filename, "pt", device, backend=backend, mmap=mmap, **options) as file:
        return file.get_tensors()


def _device(map_location: Any) -> Any:
    """Every storage counts as saved from the CPU."""
    if isinstance(map_location, Mapping):
        return map_location.get("cpu")
    if callable(map_location):
        import torch

        return getattr(map_location(torch.UntypedStorage(0), "cpu"), "device", None)
    return map_location


def _open_next_save(stream: Any, options: dict[str, Any]) -> _model.Model:
    """Leaves the stream where the save ends, since programs write several to one."""
    data = memoryview(stream.read())
    model = _model.open_bytes(data, **options)
    end = model._native.end_of_first_save()
    if end is None or end == len(data) or not getattr(stream, "seekable", lambda: False)():
        return model
    model.close()
    stream.seek(stream.tell() - (len(data) - end))
    return _model.open_bytes(data[:end], **options)


def _saved_object(
    model: _model.Model,
    options: dict[str, Any],
    device: Any = None,
    mmap: bool = False,
    for_module: bool = False,
) -> Any:
    """`for_module` gives a dict whose dense tensors are left unread."""
    max_bytes = options.get("max_memory_bytes", _native.DEFAULT_MAX_MEMORY_BYTES)
    model._require_understood()
    model._warn_if_unsafe()
    with collector_paused():
        graph = _native.torch_graph(model._native, max_bytes, for_module)
    if graph is None and for_module:
        return dict(zip(model, model._all_tensors(), strict=True))
    if graph is None:
        return model.torch(device=device, mmap=mmap)
    # The saved object can be rebuilt without them, with placeholders where it holds one.
    for error in model._unnamed_arrays().values():
        warn(str(error))
    budget = Budget(model.path, max_bytes)
    budget.spend(graph[0])
    objects, nodes, saved, storages, leaf_nodes, leaves = graph[1]
    tensors = read_tensors(saved, storages, device, mmap)
    if leaves and not for_module:
        leaves = read_torch(leaves, None, mmap, device)
    for index, leaf in zip(leaf_nodes, leaves, strict=True):
        objects[index] = leaf
    with collector_paused():
        return rebuild(objects, nodes, tensors, budget)


def load(
    f: Path | IO[bytes] | bytes,
    map_location: Any = None,
    pickle_module: object = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    encoding: str | None = None,
    **options: Unpack[OpenOptions],
) -> Any:
    """The object that torch.save() was given, without running or importing what the file names.

    Tensors that shared memory still do. An object of a foreign class, and a nested or meta
    tensor, becomes a Placeholder. Any other format gives what load_file() gives. `pickle_module`,
    `weights_only` and `encoding` change nothing. A stream is left just after the save.
    """
    # The values may be iterators, which serve only once.
    settled = native_options(options)
    if isinstance(f, str | os.PathLike):
        model = _model.open(f, **settled)
    elif hasattr(f, "read"):
        model = _open_next_save(f, settled)
    else:
        model = _model.open_bytes(f, **settled)
    with model:
        return _saved_object(model, settled, _device(map_location), bool(mmap))


def load_into(
    module: torch.nn.Module, path: Path, *, strict: bool = True, **options: Unpack[OpenOptions]
) -> Any:
    """module.load_state_dict(load(path), strict), without a second copy of the model.

    A checkpoint that is no dict counts as what load_file() gives. After an error, the module may
    hold some of the file's values, verified or not.
    """
    settled = native_options(options)
    with _model.open(path, **settled) as model:
        return load_state(module, _saved_object(model, settled, for_module=True), strict)


def save_file(
    tensors: Mapping[str, torch.Tensor], filename: Path, metadata: Mapping[str, str] | None = None
) -> None:
    """Also takes tied and non-contiguous tensors. save_safetensors() has more options."""
    save_safetensors(tensors, filename, metadata)
