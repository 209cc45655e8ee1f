"""Writes corpus/onnx, corpus/protobuf and corpus/paths."""

import hashlib
import struct
from collections.abc import Iterable

from seeds import bundle, write_seeds

FLOAT, UINT8, INT64, STRING = 1, 2, 7, 8

# For each type but STRING: its bits, its typed field, and that field's values for 4 elements.
TYPES = {
    1: (32, 4, 4), 2: (8, 5, 4), 3: (8, 5, 4), 4: (16, 5, 4), 5: (16, 5, 4), 6: (32, 5, 4),
    7: (64, 7, 4), 9: (8, 5, 4), 10: (16, 5, 4), 11: (64, 10, 4), 12: (32, 11, 4), 13: (64, 11, 4),
    14: (64, 4, 8), 15: (128, 10, 8), 16: (16, 5, 4), 17: (8, 5, 4), 18: (8, 5, 4), 19: (8, 5, 4),
    20: (8, 5, 4), 21: (4, 5, 2), 22: (4, 5, 2), 23: (4, 5, 2), 24: (8, 5, 4), 25: (2, 5, 1),
    26: (2, 5, 1), 27: (6, 5, 4), 28: (6, 5, 4),
}  # fmt: skip


def varint(value: int) -> bytes:
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value >> 7)


def tag(field: int, wire: int) -> bytes:
    return varint(field * 8 + wire)


def number(field: int, value: int) -> bytes:
    return tag(field, 0) + varint(value)


def nested(field: int, *parts: bytes | str) -> bytes:
    body = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return tag(field, 2) + varint(len(body)) + body


def packed(field: int, values: Iterable[int]) -> bytes:
    return nested(field, *map(varint, values))


def tensor(name: str, code: int, dims: list[int], *data: bytes) -> bytes:
    head = b"".join(number(1, dim) for dim in dims) + number(2, code) + nested(8, name)
    return head + b"".join(data)


def inline(name: str, size: int = 4) -> bytes:
    return tensor(name, UINT8, [size], nested(9, bytes(i % 251 for i in range(size))))


def entries(field: int, *pairs: tuple[str, str]) -> bytes:
    return b"".join(nested(field, nested(1, key), nested(2, value)) for key, value in pairs)


def external(name: str, location: str = "w.bin", *more: tuple[str, str], size: int = 8) -> bytes:
    return tensor(name, UINT8, [size], entries(13, ("location", location), *more), number(14, 1))


def attribute(name: str, *value: bytes) -> bytes:
    return nested(5, nested(1, name), *value)


def node(op_type: str, output: str, *more: bytes, field: int = 1) -> bytes:
    return nested(field, nested(2, output), nested(4, op_type), *more)


def constant(output: str, value: bytes, field: int = 1) -> bytes:
    return node("Constant", output, attribute("value", nested(5, value)), field=field)


def branch(*graph: bytes) -> bytes:
    return node("If", "out", attribute("then_branch", nested(6, *graph), number(20, 5)))


def model(*graph: bytes, more: bytes = b"", version: int = 9) -> bytes:
    head = number(1, version) + nested(2, "seeds")
    return head + nested(7, nested(2, "g"), *graph) + nested(8, number(2, 17)) + more


def holding(*tensors: bytes) -> bytes:
    return model(*(nested(5, body) for body in tensors))


def with_data(main: bytes) -> bytes:
    return bundle(main, {"w.bin": DATA})


def typed(code: int) -> bytes:
    _, field, count = TYPES[code]
    if field in (4, 10):
        data = nested(field, struct.pack(f"<{count}{'f' if field == 4 else 'd'}", *range(count)))
    else:
        data = packed(field, [i % 2 for i in range(count)])
    return tensor(f"t{code}", code, [2, 2], data)


def sparse(indices: list[int], index_dims: list[int]) -> bytes:
    values = nested(1, inline("s", index_dims[0]))
    places = nested(2, tensor("", INT64, index_dims, packed(7, indices)))
    return model(nested(15, values, places, packed(3, [2, 3])))


def deep(levels: int) -> bytes:
    graph = nested(5, inline("w"))
    for _ in range(levels):
        graph = branch(graph)
    return model(graph)


def ep_context(*path: bytes) -> bytes:
    mode = attribute("embed_mode", number(3, 0))
    return model(node("EPContext", "y", mode, attribute("ep_cache_context", *path)))


DATA = bytes(range(8))
FLOATS = b"".join(tag(4, 5) + struct.pack("<f", x) for x in (1.5, -0.0))
SHAPE = nested(2, nested(1, nested(2, "batch")), nested(1, number(1, 3)), nested(1))
TENSOR_TYPE = nested(1, number(1, FLOAT), SHAPE)
INTERFACE = nested(11, nested(1, "x"), nested(2, TENSOR_TYPE)) + nested(
    12,
    nested(1, "y"),
    nested(2, nested(4, nested(1, nested(5, number(1, 7), nested(2, TENSOR_TYPE))))),
)
ATTRIBUTES = node(
    "Any",
    "y",
    attribute("f", tag(2, 5) + struct.pack("<f", 0.1)),
    attribute("ints", number(8, 1), number(8, -2), packed(8, [3])),
    attribute("strings", nested(9, "a"), nested(9, b"\xff")),
    attribute("list", nested(10, inline("a")), nested(10, inline("b", 300))),
)
ELSEWHERE = nested(25, nested(1, "F"), constant("f", external("f"), field=7)) + nested(
    20, nested(1, nested(5, external("t")))
)
UNKNOWN = number(99, 1) + tag(98, 3) + nested(1, "x") + tag(98, 4)

ONNX = {
    "ok.raw": holding(
        *(
            tensor(f"t{code}", code, [4], nested(9, bytes(bits // 2)))
            for code, (bits, _, _) in TYPES.items()
        )
    ),
    "ok.typed": holding(*map(typed, TYPES)),
    "ok.unpacked": holding(tensor("w", FLOAT, [3], FLOATS, nested(4, struct.pack("<f", 2)))),
    "ok.large_and_small": holding(inline("large", 300), inline("small"), inline("empty", 0)),
    "ok.interface": model(INTERFACE, more=entries(14, ("licence", "none"))),
    "ok.attributes": model(ATTRIBUTES, constant("k", inline("c"))),
    "ok.subgraphs": model(nested(5, inline("w")), branch(nested(5, inline("inner", 256)))),
    "ok.merged_and_reversed": nested(8, number(2, 17))
    + nested(7, nested(5, inline("a")))
    + nested(7, nested(5, inline("b")))
    + number(1, 9),
    "ok.external": with_data(
        holding(external("a", "w.bin", ("offset", "4"), ("length", "4"), size=4), external("b"))
    ),
    "ok.external_everywhere": with_data(model(constant("k", external("k")), more=ELSEWHERE)),
    "ok.checksum": with_data(
        holding(external("w", "w.bin", ("checksum", hashlib.sha1(DATA).hexdigest())))
    ),
    "ok.prepacked": with_data(holding(external("w", "w.bin", ("prepacked_0", "key|0;4;0|4;4;0")))),
    "byte-length.raw": holding(tensor("w", FLOAT, [2], nested(9, bytes(4)))),
    "byte-length.typed": holding(tensor("w", INT64, [2], packed(7, [1, 2, 3]))),
    "duplicate-name.one_graph": holding(inline("w"), inline("w")),
    "missing-file.data": holding(external("w")),
    "name-collision.subgraph": model(nested(5, inline("w")), branch(nested(5, inline("w")))),
    "onnx-checksum.wrong": with_data(holding(external("w", "w.bin", ("checksum", "0" * 40)))),
    "onnx-compiled-context.beside": with_data(ep_context(nested(4, "w.bin"))),
    "onnx-custom-operators.domain": model(node("Fused", "y", nested(7, "com.example"))),
    "onnx-external-data.signed_offset": with_data(
        holding(external("w", "w.bin", ("offset", "+0")))
    ),
    "onnx-external-data.unknown_key": with_data(
        holding(external("w", "w.bin", ("__class__", "x")))
    ),
    "onnx-incomplete.no_graph": number(1, 9) + nested(2, "seeds"),
    "onnx-indirect-path.reference": ep_context(nested(21, "path")),
    "onnx-irregular.stale_entries": holding(inline("w") + entries(13, ("location", "gone.bin"))),
    "onnx-irregular.wide_value": holding(tensor("w", UINT8, [1], packed(5, [300]))),
    "onnx-memory-location.address": holding(external("w", "*/_ORT_MEM_ADDR_/*")),
    "onnx-memory-location.hash": holding(external("w", "#w")),
    "onnx-python-node.python_op": model(node("PythonOp", "y")),
    "onnx-segment.part": holding(inline("w") + nested(3, number(1, 0), number(2, 2))),
    "onnx-sparse.outside": sparse([1, 6], [2]),
    "onnx-sparse.repeated": sparse([1, 1], [2]),
    "onnx-tensor.lowest_dimension": holding(tensor("w", UINT8, [1 << 63])),
    "onnx-tensor.two_fields": holding(inline("w") + packed(5, [1, 2, 3, 4])),
    "onnx-unknown-field.everywhere": model(
        nested(5, inline("w", 300), UNKNOWN), UNKNOWN, more=UNKNOWN
    ),
    "over-limit.depth": deep(340),
    "protobuf-limit.depth": deep(34),
    "protobuf-syntax.overrun": model(tag(5, 2) + varint(3)),
    "shape-overflow.elements": holding(tensor("w", UINT8, [1 << 40, 1 << 40])),
    "truncated.data": bundle(holding(external("w", "w.bin", ("length", "8"))), {"w.bin": DATA[:7]}),
    "truncated.graph": holding(inline("w", 64))[:40],
    "unreadable-tensor.sparse_coordinates": sparse([0, 1, 1, 2], [2, 2]),
    "unreadable-tensor.sparse_linear": sparse([1, 5], [2]),
    "unreadable-tensor.strings": holding(tensor("w", STRING, [2], nested(6, "a"), nested(6, ""))),
    "unsafe-path.basepath": with_data(holding(external("w", "w.bin", ("basepath", "/data")))),
    "unsafe-path.context": ep_context(nested(4, "../context.bin")),
    "unsafe-path.parent": holding(external("w", "../w.bin")),
    "unsupported-dtype.later": holding(tensor("w", 99, [1], nested(9, b"x")), inline("v")),
    "unsupported-version.later": model(version=99),
}

TEXT = {
    "onnx-text-format.json.json": b'{\n  "irVersion": "9",\n  "graph": {}\n}',
    "onnx-text-format.onnxtxt.onnxtxt": b"<\n   ir_version: 9\n>\ng () => () {}",
    "onnx-text-format.textproto.txtpb": b"# A comment.\nir_version: 9\ngraph {\n}\n",
}

PROTOBUF = {
    "raw.every_wire_type": number(1, -1) + tag(90, 1) + bytes(8) + tag(91, 5) + bytes(4) + UNKNOWN,
    "raw.long_number": tag(1, 0) + b"\x80" * 10 + b"\x00",
    "raw.oneof": nested(7, nested(11, nested(2, TENSOR_TYPE, nested(4), TENSOR_TYPE))),
    "raw.padded_numbers": b"\x88\x80\x00\x89\x80\x00\x92\x00\x81\x00x",
    "raw.unknown_enum": nested(7, nested(5, number(14, 1), number(14, 2))),
    "raw.wrong_wire_type": nested(1, "x") + number(7, 1),
}

PATHS = {
    "raw.absolute": b"/data/w.bin",
    "raw.address": b"*/_ORT_NATIVE_ENDIAN_MEM_ADDR_/*",
    "raw.backslash": b"a\\..\\w.bin",
    "raw.dots_in_a_name": b"./a..b//w.bin",
    "raw.drive": b"C:w.bin",
    "raw.hash": b"./#w",
    "raw.hidden": b"a/.git/config",
    "raw.nul": b"w.bin\0x",
    "raw.parent": b"a/../../w.bin",
    "raw.plain": b"weights/model.onnx_data",
}

if __name__ == "__main__":
    write_seeds("onnx", {f"{name}.onnx": data for name, data in ONNX.items()} | TEXT)
    write_seeds("protobuf", {f"{name}.pb": data for name, data in PROTOBUF.items()})
    write_seeds("paths", {f"{name}.txt": data for name, data in PATHS.items()})
