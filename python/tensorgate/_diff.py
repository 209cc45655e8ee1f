"""Compares the tensors of two models."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tensorgate import _native
from tensorgate._errors import Error
from tensorgate._model import Model, opened
from tensorgate._options import (
    OpenOptions,
    ProgressCallback,
    Source,
    forward_progress,
    native_options,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TensorType(NamedTuple):
    dtype: str
    shape: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class TensorDiff:
    """The tensors of one name, where they are not identical."""

    name: str
    # None for the model that lacks the name.
    a: TensorType | None
    b: TensorType | None
    # Whether they are equal within `atol`.
    tolerated: bool
    # None unless values were compared. Infinite where only one side is NaN.
    max_abs_difference: float | None
    differing_elements: int
    # Why the values could not be read.
    error: str | None


@dataclass(frozen=True, slots=True)
class DiffReport:
    # Whether every tensor is identical or tolerated.
    equal: bool
    identical_count: int
    tensors: tuple[TensorDiff, ...]


def _open_both(
    stack: ExitStack, sources: tuple[Source | Model, Source | Model], options: OpenOptions
) -> list[Model]:
    """A checkpoint's subtree is often compared with its conversion, which has no keys."""
    models = []
    refusals = []
    for source in sources:
        try:
            models.append(stack.enter_context(opened(source, options)))
        except Error as error:
            if error.rule != "key-unsupported" and not isinstance(source, Model):
                raise
            refusals.append(error)
            models.append(stack.enter_context(opened(source, options | {"key": None})))
    if len(refusals) == len(sources):
        raise refusals[0]
    return models


def diff(
    a: Source | Model,
    b: Source | Model,
    *,
    atol: float | None = None,
    progress: ProgressCallback | None = None,
    **options: Unpack[OpenOptions],
) -> DiffReport:
    """Compares tensors by name, in bounded memory and across formats.

    Equal tensors have the same dtype and bytes or, with `atol`, values at most that far apart.
    `key` selects a subtree of each path that is a checkpoint, and at least one must be.
    """
    arguments = {
        "atol": None if atol is None else float(atol),
        "threads": native_options(options).get("threads", 0),
        "progress": forward_progress(progress),
    }
    with ExitStack() as stack:
        first, second = _open_both(stack, (a, b), options)
        first._require_complete()
        second._require_complete()
        equal, identical_count, rows = _native.diff(first._native, second._native, arguments)
    tensors = tuple(
        TensorDiff(name, left and TensorType(*left), right and TensorType(*right), *rest)
        for name, left, right, *rest in rows
    )
    return DiffReport(equal, identical_count, tensors)
