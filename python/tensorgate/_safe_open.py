"""The safetensors library's safe_open, for every format."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from tensorgate import _dtypes, _model
from tensorgate._errors import UsageError
from tensorgate._options import OpenOptions, Path
from tensorgate._tensor import Tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

Backend: TypeAlias = Literal["pread", "mmap"]


def maps(backend: Backend, mmap: bool) -> bool:
    if backend not in ("pread", "mmap"):
        raise UsageError(f"the backend is 'pread' or 'mmap', not {backend!r}")
    return mmap or backend == "mmap"


def _is_basic(item: Any) -> bool:
    """Whether an index is an integer, a slice, None or an ellipsis."""
    if isinstance(item, slice) or item is None or item is Ellipsis:
        return True
    if getattr(item, "ndim", 0) != 0 or "bool" in str(getattr(item, "dtype", type(item))):
        return False
    return hasattr(item, "__index__")


def _narrow(tensor: Tensor, axis: int, item: Any) -> tuple[Tensor, Any]:
    """The part of one axis that must be read, and the index to apply to what was read."""
    extent = tensor.shape[axis]
    if not isinstance(item, slice):
        position = operator.index(item)
        if not -extent <= position < extent:
            raise IndexError(f"index {position} is out of range for axis {axis} of size {extent}")
        return tensor.slice(axis, position % extent, position % extent + 1), 0
    wanted = range(*item.indices(extent))
    if wanted.step > 0 or not wanted:
        stop = wanted.stop if wanted else 0
        return tensor.slice(axis, wanted.start, stop, abs(wanted.step)), slice(None)
    return tensor.slice(axis, wanted[-1], wanted[0] + 1, -wanted.step), slice(None, None, -1)


class Slice:
    """Indexing it reads only what is asked for."""

    def __init__(self, tensor: Tensor, read: Callable[[Tensor, str | None], Any]) -> None:
        self._tensor = tensor
        self._read = read

    def get_shape(self) -> list[int]:
        return list(self._tensor.shape)

    def get_dtype(self) -> str:
        return self._tensor.dtype

    def __getitem__(self, index: Any) -> Any:
        items = list(index) if isinstance(index, tuple) else [index]
        tensor = self._tensor
        # torch holds F4 in pairs, so single elements of the last axis need a wider type.
        wide = _dtypes.widened("F4") if tensor.dtype == "F4" else None
        if not all(map(_is_basic, items)):
            return self._read(tensor, wide)[index]
        dtype = None
        indexed = sum(item is not None and item is not Ellipsis for item in items)
        if indexed > len(tensor.shape) or sum(item is Ellipsis for item in items) > 1:
            raise IndexError(f"too many indices for the shape {list(tensor.shape)}")
        axis = 0
        for position, item in enumerate(items):
            if item is Ellipsis:
                axis += len(tensor.shape) - indexed
            elif item is not None:
                tensor, items[position] = self._narrow(tensor, axis, item)
                axis += 1
                if axis == len(tensor.shape) and item != slice(None):
                    dtype = wide
        # The ellipsis keeps a single element an array.
        return self._read(tensor, dtype)[tuple(items) if Ellipsis in items else (*items, ...)]

    @staticmethod
    def _narrow(tensor: Tensor, axis: int, item: Any) -> tuple[Tensor, Any]:
        # Packed types can only be cut into whole blocks. The rest is cut after the read.
        if tensor.dtype in _dtypes.PLAIN:
            return _narrow(tensor, axis, item)
        if axis < len(tensor.shape) - 1:
            try:
                return _narrow(tensor, axis, item)
            except UsageError:
                pass
        return tensor, item


class safe_open:
    """Opens a model for the framework "pt" or "np". Reads copy, unless `mmap` is set."""

    def __init__(
        self,
        filename: Path,
        framework: str,
        device: Any = "cpu",
        *,
        backend: Backend = "pread",
        mmap: bool = False,
        **options: Unpack[OpenOptions],
    ) -> None:
        self._for_torch = framework in ("pt", "torch", "pytorch")
        if not self._for_torch and framework not in ("np", "numpy"):
            raise UsageError(f"the framework is 'pt' or 'np', not {framework!r}")
        if not self._for_torch and device not in ("cpu", None):
            raise UsageError(f"NumPy has no device {device!r}")
        self._device = device
        self._mmap = maps(backend, mmap)
        self._model = _model.open(filename, **options)
        self._model._require_complete()
        self._model._warn_if_unsafe()

    def keys(self) -> list[str]:
        return sorted(self._model)

    def offset_keys(self) -> list[str]:
        """In the order in which the tensors are stored."""
        tensors = self._model._native.tensors()
        return [t.name for t in sorted(tensors, key=lambda t: (t.path, t._offset or 0, t.nbytes))]

    def metadata(self) -> dict[str, str] | None:
        """None if there is none. What is not text in the file comes as JSON."""
        return self._model._native.metadata(True) or None

    def get_tensor(self, name: str) -> Any:
        return self._read(self._model[name])

    def get_tensors(self) -> dict[str, Any]:
        if self._for_torch:
            return self._model.torch(device=self._device, mmap=self._mmap)
        return self._model.numpy(mmap=self._mmap)

    def get_slice(self, name: str) -> Slice:
        return Slice(self._model[name], self._read)

    def _read(self, tensor: Tensor, dtype: str | None = None) -> Any:
        if self._for_torch:
            return tensor.torch(dtype, device=self._device, mmap=self._mmap)
        return tensor.numpy(dtype, mmap=self._mmap)

    def __enter__(self) -> safe_open:
        return self

    def __exit__(self, *exception: object) -> None:
        self._model.close()
