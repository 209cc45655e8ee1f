"""What a file holds, whatever its format: a few small tensors, and perhaps a marker import."""

import math
import random
from dataclasses import dataclass

from real_loaders.inputs.choices import Choices


@dataclass(frozen=True)
class DType:
    name: str
    size: int
    torch: str
    storage: str | None  # Newer types have no storage class.
    numpy: str
    onnx: int
    ggml: int


DTYPES = {
    "F32": DType("F32", 4, "float32", "FloatStorage", "f4", 1, 0),
    "F16": DType("F16", 2, "float16", "HalfStorage", "f2", 10, 1),
    "F64": DType("F64", 8, "float64", "DoubleStorage", "f8", 11, 28),
    "I64": DType("I64", 8, "int64", "LongStorage", "i8", 7, 27),
    "I8": DType("I8", 1, "int8", "CharStorage", "i1", 3, 24),
    "U16": DType("U16", 2, "uint16", None, "u2", 4, 25),
    "C64": DType("C64", 8, "complex64", "ComplexFloatStorage", "c8", 14, 28),
}
SHAPES: list[tuple[int, ...]] = [(2, 2), (), (0,), (4,), (1, 3, 2), (2, 0)]
NAME_PAIRS = [("w", "w"), ("w", "W"), ("w", "w\0"), ("w", "w.npy"), ("w", "w#2"), ("", "é")]


@dataclass(frozen=True)
class Weight:
    name: str
    dtype: DType
    shape: tuple[int, ...]
    data: bytes

    @property
    def count(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Payload:
    weights: tuple[Weight, ...]
    marker: bool = False


def make_payload(c: Choices, marker_odds: float) -> Payload:
    """Two payloads mostly have the same names and shapes, and never the same values."""
    names = c.odd("tensor_names", ("w", "b"), NAME_PAIRS, 0.04)
    dtype = c.variant("dtype", DTYPES, 0.12)
    shape = c.odd("shape", SHAPES[0], SHAPES[1:], 0.06)
    dtypes = (dtype, DTYPES[c.odd("second_dtype", dtype.name, list(DTYPES), 0.08)])
    shapes = (shape, c.odd("second_shape", shape, SHAPES, 0.08))
    chance = random.Random(c.prefix)  # Inputs that differ only in their values teach nothing.

    def weight(name: str, dtype: DType, shape: tuple[int, ...]) -> Weight:
        # No byte is large enough to make a NaN, whose bits a loader may change.
        data = chance.choices(range(16, 80), k=math.prod(shape) * dtype.size)
        return Weight(name, dtype, shape, bytes(data))

    return Payload(tuple(map(weight, names, dtypes, shapes)), c.flag("marker", marker_odds))
