"""Calls each real loader as a user would. A loader that refuses a file raises."""

import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import onnxruntime
import safetensors
import torch

from real_loaders.records import REFUSED, Reading, Tensor
from real_loaders.worker import describe, ggml
from real_loaders.worker.arrays import of_array
from real_loaders.worker.unpicklers import UNPICKLERS


def load_hub(path: str) -> list[Tensor]:
    """What load_state_dict_from_url does after its download, where that is not just torch.load."""
    if not torch.hub._is_legacy_zip_format(path):
        raise ValueError("not a ZIP archive of one file")
    torch._utils._sparse_tensors_to_validate.clear()
    with tempfile.TemporaryDirectory() as folder:
        return describe.tensors_in(torch.hub._legacy_zip_load(path, folder, "cpu", False))


def numpy_tensors(loaded: Any, name: str | None) -> list[Tensor]:
    # An object array's pickle can hold anything, and tensorgate names that in its own way.
    return describe.tensors_in(loaded, name if isinstance(loaded, np.ndarray) else None)


def load_numpy(path: str) -> list[Tensor]:
    with open(path, "rb") as file:
        loaded = np.load(file, allow_pickle=True)
        if not isinstance(loaded, np.lib.npyio.NpzFile):
            return numpy_tensors(loaded, "")
        found = []
        for key in loaded.files:
            try:
                found += numpy_tensors(loaded[key], key or None)
            except Exception:
                # The other members can still be read.
                found += [Tensor(key), Tensor(f"{key}.{REFUSED}")]
        return found


def load_safetensors(path: str) -> list[Tensor]:
    with safetensors.safe_open(path, "pt") as file:
        return [describe.of_tensor(name, file.get_tensor(name)) for name in file.offset_keys()]


def dense_protos(message: Any) -> Iterator[Any]:
    for field, value in message.ListFields():
        if field.message_type is None:
            continue
        for child in [value] if hasattr(value, "ListFields") else value:
            if isinstance(child, onnx.TensorProto):
                yield child
            elif not isinstance(child, onnx.SparseTensorProto):
                yield from dense_protos(child)


def load_onnx(path: str) -> list[Tensor]:
    model = onnx.load(path)
    folder = path.rpartition("/")[0]
    initializers = list(model.graph.initializer)
    found = []
    for proto in dense_protos(model):
        named = isinstance(proto.name, str) and any(proto is each for each in initializers)
        name = proto.name if named and proto.name else None
        found.append(of_array(name, onnx.numpy_helper.to_array(proto, folder)))
    return found


def load_onnxruntime(path: str) -> list[Tensor]:
    """Gives the initializers that the graph has as outputs, which are all that a user can see."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    stored = {each.name for each in onnx.load(path, load_external_data=False).graph.initializer}
    outputs = [output for output in session.get_outputs() if output.name in stored]
    if not outputs or session.get_inputs():
        return []
    arrays = session.run([output.name for output in outputs], {})
    return [
        # Small floats, which NumPy lacks, come back as raw bytes.
        Tensor(output.name)
        if array.dtype == np.uint8 and output.type != "tensor(uint8)"
        else of_array(output.name, array)
        for output, array in zip(outputs, arrays, strict=True)
    ]


LOADERS: dict[str, Callable[[str], list[Tensor]]] = {
    "torch.hub": load_hub,
    "np.load": load_numpy,
    "safetensors": load_safetensors,
    "onnx": load_onnx,
    "onnxruntime": load_onnxruntime,
    "ggml": ggml.load,
}


def load(loader: str, path: str) -> Reading:
    if loader in UNPICKLERS:
        return Reading(loaded=True, tensors=describe.tensors_in(UNPICKLERS[loader](path)))
    return Reading(loaded=True, tensors=LOADERS[loader](path))


def prepare() -> None:
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
