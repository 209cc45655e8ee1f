"""LiteRT's interpreter, which shows the constants of each subgraph and then runs the model."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from real_loaders import records
from real_loaders.frameworks.protobuf import UNLISTED_OPERATIONS
from real_loaders.records import Reading, Tensor
from real_loaders.worker.arrays import of_array
from real_loaders.worker.frameworks import Readers, trying
from real_loaders.worker.guard import Guard


def constants(native: Any, subgraph: int) -> Iterator[Tensor]:
    """Until memory is allocated, only the constants have values."""
    for index in range(native.NumTensors(subgraph)):
        try:
            name = native.TensorName(index, subgraph) or None
            is_sparse = native.TensorSparsityParameters(index, subgraph)
            array = native.GetTensor(index, subgraph)
        except ValueError as error:
            if "data is null" not in str(error):
                yield Tensor(None)
            continue
        # It shows only the stored values of a sparse tensor, and an empty one is no constant.
        yield Tensor(name) if is_sparse or not array.size else of_array(name, array)


def interpret(guard: Guard, path: Path) -> Reading:
    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(str(path), num_threads=1, experimental_op_resolver_type=plain)
    native = interpreter._interpreter
    # LiteRT has no Flex delegate here, so it is enough that it would hand the operation to one.
    for index in range(native.NumNodes()):
        if (name := native.NodeName(index)).removeprefix("Flex") in UNLISTED_OPERATIONS:
            guard.stop(records.MARKER, f"asks for {name}")
    tensors = [each for at in range(native.NumSubgraphs()) for each in constants(native, at)]
    del native  # The interpreter does not run while anything else refers to it.
    reading = Reading(loaded=True, tensors=tensors)
    with trying(guard):
        interpreter.allocate_tensors()
        interpreter.invoke()
        reading.used = True
    return reading


def readers(guard: Guard) -> Readers:
    return {"litert": functools.partial(interpret, guard)}
