"""An open model."""

from __future__ import annotations

import functools
from collections.abc import ItemsView, Iterator, Mapping, Sequence, ValuesView
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from tensorgate import _arrays, _native, _torch_tensors
from tensorgate._check import FileReport, RemoteReport, error_for, file_report, first_error
from tensorgate._errors import Error, UsageError, warn
from tensorgate._options import OpenOptions, Source, native_options
from tensorgate._remote.places import place_of
from tensorgate._tensor import Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor as TorchTensor
    from typing_extensions import Buffer, Unpack


# Mapping's own views would look each name up again.
class _Values(ValuesView[Tensor]):
    _mapping: Model

    def __iter__(self) -> Iterator[Tensor]:
        return iter(self._mapping._native.tensors_as(Tensor))


class _Items(ItemsView[str, Tensor]):
    _mapping: Model

    def __iter__(self) -> Iterator[tuple[str, Tensor]]:
        return zip(self._mapping, _Values(self._mapping), strict=True)


class Model(Mapping[str, Tensor]):
    """Names to lazy tensors, in the file's order. Any number of threads may share one."""

    def __init__(self, native: _native.Model, remote: _native.Remote | None = None) -> None:
        self._native = native
        self._remote = remote

    @property
    def remote(self) -> RemoteReport | None:
        """What has been fetched so far, unless the model is on disk or in memory."""
        return None if self._remote is None else RemoteReport(*self._remote.report())

    @functools.cached_property
    def report(self) -> FileReport:
        """What opening found. A model can be open and "unsafe", since nothing in it is run."""
        return file_report(self._native.report())

    @property
    def path(self) -> str:
        return self.report.path

    @property
    def format(self) -> str:
        return self.report.format

    @functools.cached_property
    def metadata(self) -> dict[str, Any]:
        """Everything the file says besides its tensors, as plain values."""
        return self._native.metadata(False)

    def numpy(self, *, mmap: bool = False) -> dict[str, NDArray[Any]]:
        """Reads every tensor at once, which is faster than one by one."""
        arrays = _arrays.read_numpy(self._all_tensors(), None, mmap)
        return dict(zip(self, arrays, strict=True))

    def torch(self, *, device: Any = "cpu", mmap: bool = False) -> dict[str, TorchTensor]:
        """Reads every tensor at once, which is faster than one by one."""
        tensors = _torch_tensors.read_torch(self._all_tensors(), None, mmap, device)
        return dict(zip(self, tensors, strict=True))

    def close(self) -> None:
        """Closes the files. What has been read stays valid, and further reads fail."""
        self._native.close()

    def _require_understood(self) -> None:
        """What was not understood may hold tensors that are not listed."""
        for finding in self.report.findings:
            is_unchecked = finding.severity == "error" and finding._verdict == "unchecked"
            if is_unchecked and _native.may_hide_tensors(finding.rule):
                raise error_for(self.report, finding)

    def _unnamed_arrays(self) -> dict[str, Error]:
        """The arrays that the file holds and the model does not list, by where they lie."""
        return {
            finding.tensor or "<unnamed>": error_for(self.report, finding)
            for finding in self.report.findings
            if finding.rule == "unnamed-array"
        }

    def _require_complete(self) -> None:
        """For the functions that promise every array of the file."""
        self._require_understood()
        for error in self._unnamed_arrays().values():
            raise error

    def _warn_if_unsafe(self) -> None:
        """For the functions that never show their caller a report."""
        if error := first_error(self.report, "unsafe"):
            warn(f"nothing was run, but the file is unsafe for other loaders: {error}")

    def _warn_of_strings(self) -> None:
        """TensorFlow's arrays of strings are not among the tensors."""
        for finding in self.report.findings:
            if finding.rule == "tensorflow-strings":
                warn(f"{_native.escape(self.path)}: {finding}")

    def _all_tensors(self) -> Sequence[_native.Tensor]:
        self._require_complete()
        self._warn_of_strings()
        return self._native.tensors()

    def __getitem__(self, name: str) -> Tensor:
        try:
            tensor = self._native.find(name) if isinstance(name, str) else None
        except UnicodeEncodeError:
            tensor = None
        if tensor is None:
            raise KeyError(name)
        return Tensor(tensor)

    def values(self) -> ValuesView[Tensor]:
        return _Values(self)

    def items(self) -> ItemsView[str, Tensor]:
        return _Items(self)

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.names())

    def __len__(self) -> int:
        return len(self._native)

    # Mapping would compare the lazy tensors. diff() compares contents.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __enter__(self) -> Model:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tensorgate.Model {self.path!r}, {self.format}, {len(self)} tensors>"


def open(path: Source, **options: Unpack[OpenOptions]) -> Model:
    """Identifies a file by its content and validates it, without reading its tensors."""
    place = place_of(path)
    native = _native.open(place, native_options(options))
    return Model(native, None if isinstance(place, bytes) else place)


def open_bytes(data: Buffer, **options: Unpack[OpenOptions]) -> Model:
    """The same for a single file in memory, which is not copied."""
    return Model(_native.open_bytes(memoryview(data).cast("B"), native_options(options)))


def opened(source: Source | Model, options: OpenOptions) -> AbstractContextManager[Model]:
    """Closes the model afterwards only if it was opened here."""
    if not isinstance(source, Model):
        return open(source, **options)
    if options.get("key") is not None:
        raise UsageError("key= cannot narrow a model that is open already; pass it to open()")
    return nullcontext(source)
