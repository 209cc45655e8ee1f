"""The reference readers of frameworks.py: `framework_readers.py JOB PATH OUTPUT FORMAT`.

Each imports its framework and returns two jobs: one that lists names and shapes, and one that
gives every value as a NumPy array in memory of its own. Each takes the cheapest public route.
"""

import contextlib
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from contender import time_on_request
from real_loaders.frameworks import before_importing

Job = Callable[[], dict[str, Any]]
VARIABLES = "variables/variables.index"


def flax(path: Path) -> tuple[Job, Job]:
    from flax.serialization import msgpack_restore
    from flax.traverse_util import flatten_dict

    def load() -> dict[str, Any]:
        return dict(flatten_dict(msgpack_restore(path.read_bytes()), sep="."))

    # It cannot list the arrays without reading them.
    return lambda: {name: array.shape for name, array in load().items()}, load


def hdf5(path: Path) -> tuple[Job, Job]:
    import h5py

    def each_dataset(read: Callable[[Any], Any]) -> dict[str, Any]:
        found = {}

        def visit(name: str, node: Any) -> None:
            if isinstance(node, h5py.Dataset):
                found[name] = read(node)

        with contextlib.ExitStack() as stack:
            source: Any = path
            if path.suffix == ".keras":
                # As Keras does, without building the model.
                archive = stack.enter_context(zipfile.ZipFile(path))
                source = stack.enter_context(archive.open("model.weights.h5"))
            stack.enter_context(h5py.File(source, "r")).visititems(visit)
        return found

    return lambda: each_dataset(lambda each: each.shape), lambda: each_dataset(lambda x: x[()])


def checkpoint(path: Path) -> tuple[Job, Job]:
    import tensorflow as tf

    prefix = str(path.with_suffix(""))

    def load() -> dict[str, Any]:
        reader = tf.train.load_checkpoint(prefix)
        types = reader.get_variable_to_dtype_map()
        return {name: reader.get_tensor(name) for name in types if types[name] != tf.string}

    return lambda: tf.train.load_checkpoint(prefix).get_variable_to_shape_map(), load


def saved_model(path: Path) -> tuple[Job, Job]:
    """The graph is only parsed. tf.saved_model.load() also builds it, which takes far longer."""
    from tensorflow.python.saved_model.loader_impl import parse_saved_model

    def after_graph(job: Job) -> dict[str, Any]:
        parse_saved_model(str(path.parent))
        return job()

    shapes, load = checkpoint(path.parent / VARIABLES)
    return lambda: after_graph(shapes), lambda: after_graph(load)


def tflite(path: Path) -> tuple[Job, Job]:
    from ai_edge_litert.interpreter import Interpreter

    def shapes() -> dict[str, Any]:
        return {each["name"]: each["shape"] for each in Interpreter(str(path)).get_tensor_details()}

    def load() -> dict[str, Any]:
        interpreter, found = Interpreter(str(path)), {}
        for each in interpreter.get_tensor_details():
            with contextlib.suppress(ValueError):  # Only the constants have values yet.
                found[each["name"]] = interpreter.get_tensor(each["index"])
        return found

    return shapes, load


def openvino(path: Path) -> tuple[Job, Job]:
    import openvino as ov

    core = ov.Core()

    def each_constant(read: Callable[[Any], Any]) -> dict[str, Any]:
        nodes = core.read_model(path).get_ops()
        constants = [node for node in nodes if node.get_type_name() == "Constant"]
        return {node.get_friendly_name(): read(node) for node in constants}

    return lambda: each_constant(lambda x: x.shape), lambda: each_constant(lambda x: x.data.copy())


def coreml(path: Path) -> tuple[Job, Job]:
    import coremltools as ct
    from coremltools.libmilstoragepython import _BlobStorageReader

    def constants() -> Iterator[tuple[str, list[int], int]]:
        program = ct.utils.load_spec(str(path)).mlProgram
        for block in program.functions["main"].block_specializations.values():
            for each in block.operations:
                if each.type == "const" and (value := each.attributes["val"]).HasField(
                    "blobFileValue"
                ):
                    shape = [extent.constant.size for extent in value.type.tensorType.dimensions]
                    yield each.outputs[0].name, shape, value.blobFileValue.offset

    def load() -> dict[str, Any]:
        read = _BlobStorageReader(str(path.parent / "weights/weight.bin")).read_float_data
        return {name: np.reshape(read(offset), shape) for name, shape, offset in constants()}

    return lambda: {name: shape for name, shape, _ in constants()}, load


READERS = {
    "flax": ("msgpack_restore", flax),
    "hdf5": ("h5py", hdf5),
    "keras": ("zipfile and h5py", hdf5),
    "tensorflow": ("parse_saved_model and load_checkpoint", saved_model),
    "checkpoint": ("load_checkpoint", checkpoint),
    "tflite": ("LiteRT", tflite),
    "openvino": ("Core.read_model", openvino),
    "coreml": ("load_spec and BlobReader", coreml),
}


def main(job: str, path: str, _output: str, source: str) -> None:
    before_importing(source)
    shapes, load = READERS[source][1](Path(path))
    time_on_request(shapes if job == "open" else load)


if __name__ == "__main__":
    main(*sys.argv[1:])
