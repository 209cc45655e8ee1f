"""OpenVINO's reader of IR files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes
import openvino as ov

from real_loaders.records import Reading, Tensor
from real_loaders.worker.arrays import DTYPES, of_array
from real_loaders.worker.frameworks import Readers
from real_loaders.worker.guard import Guard

WITH_BODIES = ("If", "Loop", "TensorIterator")


def of_constant(node: Any) -> Tensor:
    name, kind = node.get_friendly_name(), node.get_element_type()
    if kind == ov.Type.bf16:
        return of_array(name, node.data.view(ml_dtypes.bfloat16))
    # The types that NumPy lacks come as raw bytes.
    plain = DTYPES.get(node.data.dtype.name, "").replace("BOOL", "BOOLEAN")
    if plain == kind.get_type_name().upper():
        return of_array(name, node.data)
    return Tensor(name, shape=list(node.shape))


def constants(model: Any) -> Iterator[Tensor]:
    for node in model.get_ordered_ops():
        if node.get_type_name() == "Constant":
            yield of_constant(node)
        for value in node.get_attributes().values() if node.get_type_name() in WITH_BODIES else ():
            if isinstance(value, ov.Model):
                yield from constants(value)


def read_model(path: Path) -> Reading:
    return Reading(loaded=True, used=True, tensors=list(constants(ov.Core().read_model(path))))


def readers(_: Guard) -> Readers:
    return {"openvino": read_model}
