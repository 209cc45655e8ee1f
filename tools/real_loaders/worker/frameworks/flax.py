"""Flax's reader of MessagePack."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from flax import serialization

from real_loaders.records import Reading, Tensor
from real_loaders.worker.arrays import of_array
from real_loaders.worker.frameworks import Readers
from real_loaders.worker.guard import Guard


def tensors_in(value: Any, steps: tuple[Any, ...] = ()) -> Iterator[Tensor]:
    if isinstance(value, np.ndarray | np.generic):
        is_named = steps and all(isinstance(step, str | int) and step != "" for step in steps)
        yield of_array(".".join(map(str, steps)) if is_named else None, np.asarray(value))
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(child, (*steps, key))


def restore(path: Path) -> Reading:
    tree = serialization.msgpack_restore(path.read_bytes())
    return Reading(loaded=True, used=True, tensors=list(tensors_in(tree)))


def readers(_: Guard) -> Readers:
    return {"flax": restore}
