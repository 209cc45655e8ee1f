"""Writes corpus/derived (sparse and quantized tensors) and corpus/npy_fields (strings, records).

The checkpoints have the legacy form, which has no checksums to get in a mutator's way.
"""

import math
import pickle
import struct
from collections.abc import Sequence

from archive_seeds import archive, npy, npy_text
from seeds import write_seeds

# How struct packs an element of each storage.
CODES = {
    "Long": "q",
    "Int": "i",
    "Short": "h",
    "Char": "b",
    "Byte": "B",
    "Bool": "?",
    "Float": "f",
    "Double": "d",
    "Half": "e",
    "ComplexFloat": "q",
    "QInt8": "b",
    "QUInt8": "B",
    "QInt32": "i",
    "QUInt4x2": "B",
    "QUInt2x4": "B",
}


class Opcodes(bytes):
    """A value that is pickled already."""


def dump(value: object) -> bytes:
    if isinstance(value, Opcodes):
        return value
    if isinstance(value, tuple | list):
        return b"(" + b"".join(map(dump, value)) + (b"t" if isinstance(value, tuple) else b"l")
    if isinstance(value, str):
        return b"X" + struct.pack("<I", len(value)) + value.encode()
    return pickle.dumps(value, 2)[2:-1]


def name(module: str, attribute: str) -> Opcodes:
    return Opcodes(f"c{module}\n{attribute}\n".encode())


def call(module: str, function: str, *arguments: object) -> Opcodes:
    return Opcodes(name(module, function) + dump(arguments) + b"R")


def row_major(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


HOOKS = call("collections", "OrderedDict")
PER_TENSOR = name("torch", "per_tensor_affine")
PER_CHANNEL = name("torch", "per_channel_affine")
FLOAT_PARAMETERS = name("torch", "per_channel_affine_float_qparams")
STORAGES: list[bytes] = []


def storage(kind: str, values: Sequence[float]) -> Opcodes:
    STORAGES.append(struct.pack(f"<q{len(values)}{CODES[kind]}", len(values), *values))
    key, kind_name = str(len(STORAGES) - 1), name("torch", f"{kind}Storage")
    return Opcodes(dump(("storage", kind_name, key, "cpu", len(values), None)) + b"Q")


def save(*values: Opcodes) -> bytes:
    """A list of the values, with the storages that were made since the last save."""
    keys = [str(index) for index in range(len(STORAGES))]
    pickles = (0x1950A86A20F9469CFC6C, 1001, Opcodes(b"}"), list(values), keys)
    file = b"".join(b"\x80\2" + dump(each) + b"." for each in pickles) + b"".join(STORAGES)
    STORAGES.clear()
    return file


def dense(kind: str, values: Sequence[float], *shape: int) -> Opcodes:
    shape = shape or (len(values),)
    view = (storage(kind, values), 0, shape, row_major(shape))
    return call("torch._utils", "_rebuild_tensor_v2", *view, False, HOOKS)


def retyped(dtype: str) -> Opcodes:
    view = (storage("Byte", [0x38, 0x40]), 0, (2,), (1,))
    return call("torch._utils", "_rebuild_tensor_v3", *view, False, HOOKS, name("torch", dtype))


def sparse(layout: str, *data: object) -> Opcodes:
    kind = call("torch.serialization", "_get_layout", f"torch.sparse_{layout}")
    return call("torch._utils", "_rebuild_sparse_tensor", kind, data)


def repeated(values: Opcodes, length: int = 3) -> Opcodes:
    return sparse("coo", dense("Long", [1, 1], 1, 2), values, (length,), False)


def compressed(layout: str, *block: int) -> Opcodes:
    """Two batches of two by two blocks, with one dense axis."""
    rows, columns = block or (1, 1)
    values = range(8 * rows * columns)
    return sparse(
        layout,
        dense("Int", [0, 0, 2, 0, 1, 2], 2, 3),
        dense("Int", [1, 0, 1, 1], 2, 2),
        dense("Float", values, 2, 2, *block, 2),
        (2, 2 * rows, 2 * columns, 2),
    )


def quantized(
    kind: str,
    quantizer: tuple[object, ...] = (PER_TENSOR, 0.1, 1),
    shape: tuple[int, ...] = (2, 3),
    strides: tuple[int, ...] = (3, 1),
    offset: int = 0,
) -> Opcodes:
    view = (storage(kind, range(1, 7)), offset, shape, strides)
    return call("torch._utils", "_rebuild_qtensor", *view, quantizer, False, HOOKS)


def channels(zero_points: str, axis: int = 0) -> tuple[object, ...]:
    scales = dense("Float" if zero_points == "Float" else "Double", [0.1, 2])
    return PER_CHANNEL, scales, dense(zero_points, [1, 2]), axis


def many_channels(count: int) -> Opcodes:
    def table() -> Opcodes:
        view = (storage("Byte", [1]), 0, (count,), (0,))
        return call("torch._utils", "_rebuild_tensor_v2", *view, False, HOOKS)

    return quantized("QInt8", (PER_CHANNEL, table(), table(), 1), (0, count))


NUMBERS = ("Long", "Int", "Short", "Char", "Bool", "Float", "Double", "Half", "ComplexFloat")
CHECKPOINTS = {
    "ok.coo_types": save(*(repeated(dense(kind, [1, 1])) for kind in NUMBERS)),
    "ok.coo_float8": save(repeated(retyped("float8_e4m3fn"))),
    "ok.coo_hybrid": save(
        sparse("coo", dense("Long", [1, 0, 2, 0], 2, 2), dense("Float", range(4), 2, 2), (2, 3, 2))
    ),
    "ok.coo_empty": save(
        sparse("coo", dense("Long", [], 1, 0), dense("Float", []), (3,), True),
        sparse("coo", dense("Long", [], 1, 0), dense("Float", []), (0,), True),
    ),
    "ok.csr_csc": save(compressed("csr"), compressed("csc")),
    "ok.bsr_bsc": save(compressed("bsr", 2, 1), compressed("bsc", 1, 2)),
    "ok.per_tensor": save(*(quantized(kind) for kind in CODES if kind.startswith("Q"))),
    "ok.quantized_views": save(
        quantized("QInt32", shape=(2, 2), strides=(1, 3), offset=1),
        quantized("QInt8", shape=(0, 2), offset=9),
    ),
    "ok.per_channel": save(
        quantized("QInt8", channels("Long")), quantized("QUInt4x2", channels("Float"))
    ),
    "torch-feature.cast_tables": save(
        quantized("QInt8", channels("Int")),
        quantized("QInt8", (PER_CHANNEL, dense("Float", [1, 2]), dense("Long", [1, 2]), 0)),
    ),
    "ok.channel_lists": save(
        quantized("QInt8", (PER_CHANNEL, [0.5, 1, 2], [0, 1, 2], 1)),
        quantized("QUInt8", (FLOAT_PARAMETERS, [0.5, 1], [0.5, 1], 0)),
    ),
    "unreadable-tensor.too_large": save(repeated(dense("Float", [1, 1]), 1 << 50)),
    "unreadable-tensor.no_zero": save(repeated(retyped("float8_e8m0fnu"))),
    "unreadable-tensor.packed_view": save(
        quantized("QUInt4x2", offset=1), quantized("QUInt2x4", strides=(1, 2))
    ),
    "unreadable-tensor.qint32_floats": save(quantized("QInt32", channels("Float"))),
    "raw.many_channels": save(many_channels((1 << 19) + 1)),
    "torch-tensor.not_quantized": save(quantized("Float")),
    "torch-tensor.scheme": save(quantized("QInt8", (name("torch", "per_tensor_symmetric"), 1, 0))),
    "torch-tensor.scheme_of_channels": save(quantized("QInt8", (PER_CHANNEL, 1.0, 0))),
    "torch-tensor.zero_point": save(quantized("QInt8", (PER_TENSOR, 1.0, 1 << 40))),
    "torch-tensor.no_number": save(quantized("QInt8", (PER_CHANNEL, [1, None], [0, 0], 0))),
    "torch-tensor.complex_table": save(quantized("QInt8", channels("ComplexFloat"))),
    "torch-tensor.few_channels": save(quantized("QInt8", channels("Long", 1))),
    "torch-tensor.axis": save(quantized("QInt8", channels("Long", 2))),
    "view-bounds.quantized": save(quantized("QInt8", offset=1)),
    "index-bounds.pointers": save(
        sparse("csr", dense("Long", [0, 2]), dense("Long", [0]), dense("Float", [1]), (1, 1))
    ),
}

WORDS = npy("<U2", (2,), "é\0ab".encode("utf-32-le"))
RECORD = [("a", "|i1"), ("", "|V1"), (("title", "b"), ">f4", (2,)), ("c", "|S1")]
ARRAYS = {
    "ok.words.npy": WORDS,
    "ok.not_unicode.npy": npy(">U2", (), struct.pack(">2I", 0xD800, 0x110000)),
    "ok.bytes.npy": npy("|S2", (2, 2), b"a\0\xffbcd\0\0", fortran=True),
    "ok.no_text.npy": npy("|S0", (1 << 40,), b""),
    "ok.records.npy": npy(RECORD, (2,), bytes(range(22))),
    "ok.nested_records.npy": npy([("p", RECORD, (2,))], (1, 2), bytes(44), fortran=True),
    "ok.latin1_field.npy": npy([("?", "<f2")], (0,), b"").replace(b"?", b"\xe9"),
    "ok.mixed_objects.npy": npy("|O", (), pickle.dumps({"value": [1, {"a": "b"}]}, 2)),
    "ok.labels.npz": archive([("labels.npy", WORDS), ("w.npy", npy("|u1", (1,), b"w"))]),
    "name-collision.after_words.npy": WORDS + npy("|u1", (1,), b"w"),
    "duplicate-name.words.npz": archive([("a.npy", WORDS), ("a", WORDS)]),
    "npz-short-array.words.npz": archive([("a.npy", WORDS[:-1])]),
    "unsupported-dtype.date_field.npy": npy([("a", "<M8[s]"), ("b", "|u1")], (), bytes(9)),
    "unsupported-dtype.counted_field.npy": npy([("a", "|u1", 2)], (), bytes(2)),
    "unsupported-dtype.unnamed_field.npy": npy([("", "|u1")], (), bytes(1)),
    "unsupported-dtype.numbered_field.npy": npy([(1, "|u1")], (), bytes(1)),
    "unsupported-dtype.subarray_field.npy": npy([("a", ("|u1", (2,)))], (), bytes(2)),
    "unsupported-dtype.deep_words.npy": npy("|S1", (1,) * 33, b"a"),
    "over-limit.field_rank.npy": npy([("a", "|u1", (1,) * 40)], (1,) * 40, b"a"),
    "over-limit.subarray_rank.npy": npy([("a", "|u1", (1,) * 65)], (), b"a"),
    "raw.broken_objects.npy": npy_text("{'descr':'|O','fortran_order':False,'shape':()}", b"\x80"),
}

if __name__ == "__main__":
    write_seeds("derived", {f"{key}.pt": data for key, data in CHECKPOINTS.items()})
    write_seeds("npy_fields", ARRAYS)
