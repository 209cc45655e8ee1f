"""TensorFlow's readers of checkpoints, SavedModels and graphs. What they load is run on zeros."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import script_ops

from real_loaders.records import LARGEST_HASHED, Reading, Tensor
from real_loaders.worker.arrays import of_array
from real_loaders.worker.frameworks import Readers, trying
from real_loaders.worker.guard import Guard

v1 = tf.compat.v1


def describe(name: str | None, array: Any) -> Tensor:
    """A quantized type comes as a record of one integer."""
    array = np.asarray(array)
    return of_array(name, array[array.dtype.names[0]] if array.dtype.names else array)


def zeros(spec: Any) -> Any:
    shape = [1 if extent is None else extent for extent in spec.shape] if spec.shape else []
    return np.full(shape, b"" if spec.dtype == tf.string else 0, spec.dtype.as_numpy_dtype)


def new_session() -> Any:
    settings = v1.ConfigProto()
    settings.graph_options.rewrite_options.disable_meta_optimizer = True
    return v1.Session(config=settings)


def run_graph(guard: Guard, session: Any) -> None:
    """Runs each operation that no other needs. The placeholders get zeros, or empty strings."""
    operations = session.graph.get_operations()
    fed = {}
    for each in operations:
        if each.type == "Placeholder":
            with trying(guard):
                fed[each.outputs[0]] = zeros(each.outputs[0])
    for each in operations:
        if not any(output.consumers() for output in each.outputs):
            with trying(guard):
                session.run(each.outputs or each, fed)


def load_checkpoint(guard: Guard, path: Path) -> Reading:
    reader = tf.train.load_checkpoint(str(path.with_suffix("")))
    tensors = []
    for name in reader.get_variable_to_shape_map():
        tensors.append(Tensor(name))
        with trying(guard):
            tensors[-1] = describe(name, reader.get_tensor(name))
    return Reading(loaded=True, used=True, tensors=tensors)


def constants(guard: Guard, graph: Any) -> Iterator[Tensor]:
    """As the runtime reads them, which is not always as make_ndarray() does."""
    named = [(node.name, node) for node in graph.node]
    inner = [(None, node) for function in graph.library.function for node in function.node_def]
    for name, node in named + inner:
        if node.op == "Const":
            value, tensor = node.attr["value"].tensor, Tensor(name)
            if math.prod(each.size for each in value.tensor_shape.dim) * 8 <= LARGEST_HASHED:
                with trying(guard):
                    tensor = describe(
                        name, tf.io.parse_tensor(value.SerializeToString(), value.dtype)
                    )
            yield tensor


def import_graph(guard: Guard, path: Path) -> Reading:
    graph = v1.GraphDef.FromString(path.read_bytes())
    with tf.Graph().as_default(), new_session() as session:
        tf.import_graph_def(graph, name="")
        run_graph(guard, session)
    return Reading(loaded=True, used=True, tensors=list(constants(guard, graph)))


def import_meta_graph(guard: Guard, path: Path) -> Reading:
    with tf.Graph().as_default(), new_session() as session:
        saver = v1.train.import_meta_graph(str(path))
        with trying(guard):
            saver.restore(session, str(path.with_suffix("")))
        run_graph(guard, session)
    graph = v1.MetaGraphDef.FromString(path.read_bytes()).graph_def
    return Reading(loaded=True, used=True, tensors=list(constants(guard, graph)))


def load_saved_model(guard: Guard, path: Path) -> Reading:
    model = tf.saved_model.load(str(path.parent))
    reading = Reading(loaded=True)
    for function in [*model.signatures.values(), *vars(model).values()]:
        for concrete in getattr(function, "concrete_functions", [function]):
            with trying(guard):
                given = concrete.inputs[: len(concrete.inputs) - len(concrete.captured_inputs)]
                inputs = [tf.constant(zeros(each)) for each in given]
                concrete._call_flat(inputs, concrete.captured_inputs)
                reading.used = True
    return reading


def load_into_session(guard: Guard, path: Path) -> Reading:
    """As TensorFlow Serving does, it runs the graph's own operations that restore and set up."""
    with tf.Graph().as_default(), new_session() as session:
        loaded = v1.saved_model.load(session, ["serve"], str(path.parent))
        run_graph(guard, session)
    return Reading(loaded=True, used=True, tensors=list(constants(guard, loaded.graph_def)))


def readers(guard: Guard) -> Readers:
    # The samples' PyFunc has the first token, which any program that made one has registered.
    script_ops._py_funcs._funcs = {"pyfunc_0": guard.marker("the function of a PyFunc")}
    table = {
        "tf.train.load_checkpoint": load_checkpoint,
        "tf.import_graph_def": import_graph,
        "tf.train.import_meta_graph": import_meta_graph,
        "tf.saved_model.load": load_saved_model,
        "tf.saved_model.load(session)": load_into_session,
    }
    return {name: functools.partial(read, guard) for name, read in table.items()}
