"""coremltools' load_spec, and its BlobReader for each constant of a program."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np
from coremltools.converters.mil.frontend.milproto import load as milproto
from coremltools.converters.mil.mil import types

from real_loaders.records import Reading, Tensor
from real_loaders.worker.arrays import of_array
from real_loaders.worker.frameworks import Readers
from real_loaders.worker.guard import Guard


def messages(message: Any) -> Iterator[Any]:
    yield message
    for field, value in message.ListFields():
        if field.message_type is None:
            continue
        if field.message_type.GetOptions().map_entry:
            value = [each for each in value.values() if hasattr(each, "ListFields")]
        for child in [value] if hasattr(value, "ListFields") else value:
            yield from messages(child)


def of_value(name: str | None, value: Any, weights: str) -> Tensor:
    array = milproto._load_value(milproto.TranscriptionContext(weights), value)
    kind = milproto.proto_to_types(value.type)
    if types.is_sub_byte(kind.get_primitive() if types.is_tensor(kind) else kind):
        return Tensor(name)
    # A scalar comes as a number of Python's.
    return of_array(
        name, np.asarray(array, types.nptype_from_builtin(kind) if np.isscalar(array) else None)
    )


def read(path: Path) -> Reading:
    """A package is read as coremltools does, and a lone model as Core ML itself finds its blobs."""
    is_package = path.name == "Manifest.json"
    spec = ct.utils.load_spec(str(path.parent if is_package else path))
    weights = ct.utils._try_get_weights_dir_path(str(path.parent)) if is_package else None
    # Where there are several blocks or models, tensorgate puts the place before each name.
    functions = spec.mlProgram.functions.values()
    is_named = sum(len(each.block_specializations) for each in functions) == 1
    tensors = []
    for each in messages(spec):
        if each.DESCRIPTOR.name == "Operation" and each.type == "const" and each.outputs:
            value = each.attributes["val"]
            blob = Path(value.blobFileValue.fileName.replace("@model_path", str(path.parent)))
            name = each.outputs[0].name if is_named else None
            with contextlib.suppress(Exception):
                tensors.append(of_value(name, value, weights or str(blob.parent)))
        elif each.DESCRIPTOR.name == "WeightParams" and each.floatValue:
            # The shape follows from the layer's other fields.
            tensors.append(of_array(None, np.array(each.floatValue, np.float32)))
            tensors[-1].shape = None
    return Reading(loaded=True, used=True, tensors=tensors)


def readers(_: Guard) -> Readers:
    return {"coremltools": read}
