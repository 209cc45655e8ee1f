"""A tensor that has been validated and not yet read."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from tensorgate import _arrays, _dtypes, _native, _torch_tensors

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor as TorchTensor


class Tensor(_native.Tensor):
    """Every read gives fresh, writable, row-major memory that outlives the model.

    With `mmap=True` it is a copy-on-write view of the file where that is possible. A view
    verifies no checksum, and touching it kills the process if the file has been truncated.
    """

    # The base has name, dtype, shape, size, nbytes and path.
    __slots__ = ()

    @property
    def readable(self) -> bool:
        """False for a tensor that is only listed, such as a sparse one. A read says why."""
        return self._fault() is None

    def read(self, dtype: Any = None, *, mmap: bool = False) -> _native.Buffer:
        """The bytes, as stored or converted to `dtype`, for anything that takes a buffer."""
        name = _dtypes.parse_optional(dtype) or self.dtype
        return _native.read([self], [name], bool(mmap))[0]

    def numpy(self, dtype: Any = None, *, mmap: bool = False) -> NDArray[Any]:
        """Types that NumPy lacks, quantized ones among them, are widened."""
        return _arrays.read_numpy([self], dtype, mmap)[0]

    def torch(self, dtype: Any = None, *, device: Any = "cpu", mmap: bool = False) -> TorchTensor:
        """Types that torch lacks, quantized ones among them, are widened."""
        return _torch_tensors.read_torch([self], dtype, mmap, device)[0]

    def slice(self, axis: int, start: int | None, stop: int | None, step: int = 1) -> Tensor:
        """`[start:stop:step]` along one axis, without reading. The step is positive."""
        rank = len(self.shape)
        if not -rank <= axis < rank:
            raise IndexError(f"axis {axis} is out of range for {rank} dimensions")
        if operator.index(step) <= 0:
            raise IndexError("the step must be positive")
        start, stop, step = slice(start, stop, step).indices(self.shape[axis])
        count = max(0, -((start - stop) // step))
        return Tensor(self._slice(axis % rank, start, count, step if count > 1 else 1))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("reading a tensor copies it; numpy(mmap=True) maps it")
        array = self.numpy()
        return array if dtype is None else array.astype(dtype, copy=False)

    def __dlpack__(self, **arguments: Any) -> Any:
        dtype = self.dtype if self.dtype in _dtypes.PLAIN else _dtypes.widened(self.dtype)
        plain = _dtypes.PLAIN[dtype]
        if any(extent >= 2**63 for extent in self.shape):
            raise BufferError(f"DLPack cannot describe the shape {list(self.shape)}")
        # The memory is fresh, which satisfies a consumer that wants a copy.
        arguments.pop("copy", None)
        exporter = _native.to_dlpack(self.read(dtype), self.shape, (plain.dlpack_code, plain.bits))
        return exporter.__dlpack__(**arguments)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)

    def __copy__(self) -> Tensor:
        return Tensor(self)

    def __repr__(self) -> str:
        return f"<tensorgate.Tensor {self.name!r} {self.dtype} {list(self.shape)}>"
