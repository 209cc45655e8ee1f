"""Builds TensorFlow's graphs and checkpoints for tensorflow_seeds.py."""

import struct
from collections.abc import Iterable, Mapping, Sequence

from onnx_seeds import nested, number, tag, varint

FLOAT, INT32, STRING, VARIANT = 1, 3, 7, 21
MAGIC = bytes.fromhex("57fb808b247547db")


def pairs(field: int, values: Mapping[str, bytes]) -> bytes:
    return b"".join(
        nested(field, nested(1, key), nested(2, value)) for key, value in values.items()
    )


def shape(sizes: Iterable[int]) -> bytes:
    return b"".join(nested(2, number(1, size)) for size in sizes)


def text(value: str) -> bytes:
    """An AttrValue, as is the result of `callee`."""
    return nested(2, value)


def callee(name: str, **attributes: bytes) -> bytes:
    return nested(10, nested(1, name), pairs(2, attributes))


def node(name: str, op: str, *inputs: str, **attributes: bytes) -> bytes:
    listed = b"".join(nested(3, each) for each in inputs)
    return nested(1, name) + nested(2, op) + listed + pairs(5, attributes)


def const(name: str, code: int, sizes: Iterable[int], *values: bytes) -> bytes:
    return node(name, "Const", value=nested(8, number(1, code), nested(2, shape(sizes)), *values))


def string(name: str, value: str) -> bytes:
    return const(name, STRING, [], nested(8, value))


def call(name: str, function_name: str, *inputs: str) -> bytes:
    return node(name, "StatefulPartitionedCall", *inputs, f=callee(function_name))


def function(
    name: str, arguments: Iterable[str], *nodes: bytes, more: bytes = b"", declared: bytes = b""
) -> bytes:
    """One field of a library."""
    signature = nested(1, name) + b"".join(nested(2, nested(1, each)) for each in arguments)
    return nested(1, nested(1, signature, declared), *(nested(3, each) for each in nodes), more)


def graph(*nodes: bytes, library: bytes = b"") -> bytes:
    body = b"".join(nested(1, each) for each in nodes)
    return body + nested(2, library) + nested(4, number(1, 27))


def meta_graph(graph_def: bytes, *more: bytes, info: bytes = b"") -> bytes:
    operators = nested(2, nested(1, nested(1, "Const"), nested(5, "a summary " * 14)))
    about = nested(1, operators, nested(4, "serve"), nested(5, "2.22.0"), info)
    return about + nested(2, graph_def) + b"".join(more)


def saved_model(*meta_graphs: bytes) -> bytes:
    return number(1, 1) + b"".join(nested(2, each) for each in meta_graphs)


def saver(filename: str = "filename:0", save: str = "save:0", restore: str = "restore") -> bytes:
    return nested(3, nested(1, filename), nested(2, save), nested(3, restore))


def signature(key: str, inputs: Sequence[bytes], outputs: Sequence[str]) -> bytes:
    """Each input is a TensorInfo, and each output a tensor's name."""
    given = pairs(1, {f"in{i}": info for i, info in enumerate(inputs)})
    return pairs(5, {key: given + pairs(2, {name: nested(1, name) for name in outputs})})


def collection(key: str, kind: int, *items: bytes | str) -> bytes:
    return pairs(4, {key: nested(kind, *(nested(1, item) for item in items))})


def asset(tensor: str, filename: str) -> bytes:
    return nested(1, nested(1, tensor)) + nested(2, filename)


def crc(data: bytes) -> bytes:
    """The masked CRC32C."""
    value = 0xFFFFFFFF
    for byte in data:
        value ^= byte
        for _ in range(8):
            value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    value ^= 0xFFFFFFFF
    return struct.pack("<I", ((value >> 15 | value << 17) + 0xA282EAD8) % 2**32)


Rows = Sequence[tuple[bytes, bytes]]


def block(rows: Rows, restarts: Sequence[int] | None = None) -> bytes:
    """Every other key is a restart point, unless `restarts` claims others."""
    body, points, last = b"", [], b""
    for i, (key, value) in enumerate(rows):
        shared = 0
        if i % 2 == 0:
            points.append(len(body))
        elif key[:1] == last[:1]:
            shared = len(key[:1])
        body += varint(shared) + varint(len(key) - shared) + varint(len(value))
        body += key[shared:] + value
        last = key
    points = (points or [0]) if restarts is None else list(restarts)
    return body + struct.pack(f"<{len(points) + 1}I", *points, len(points))


def sealed(contents: bytes, compression: int = 0) -> bytes:
    stored = contents + bytes([compression])
    return stored + crc(stored)


def table(*blocks: tuple[bytes, bytes], meta: Rows = (), gap: bytes = b"", shift: int = 0) -> bytes:
    """Each block is its key in the index, and its sealed bytes."""
    out, handles = b"", []
    for bound, stored in blocks:
        handles.append((bound, varint(len(out) + shift) + varint(len(stored) - 5)))
        out += stored
    out += gap
    footer = b""
    for rows in (meta, handles):
        footer += varint(len(out)) + varint(len(block(rows)))
        out += sealed(block(rows))
    return out + footer.ljust(40, b"\0") + MAGIC


def header(shards: int = 1, more: bytes = b"") -> tuple[bytes, bytes]:
    return b"", number(1, shards) + nested(3, number(1, 1)) + more


def index(*rows: tuple[bytes, bytes]) -> bytes:
    return table((b"\xff", sealed(block(rows))))


def entry(code: int, sizes: Iterable[int], data: bytes, offset: int = 0, shard: int = 0) -> bytes:
    place = number(3, shard) + number(4, offset) + number(5, len(data))
    return number(1, code) + nested(2, shape(sizes)) + place + tag(6, 5) + crc(data)


def strings(*values: bytes, offset: int = 0) -> tuple[bytes, bytes]:
    """The entry and the data of a vector of strings."""
    lengths = struct.pack(f"<{len(values)}I", *map(len, values))
    rest = crc(lengths) + b"".join(values)
    data = b"".join(varint(len(value)) for value in values) + rest
    return entry(STRING, [len(values)], data, offset) + tag(6, 5) + crc(lengths + rest), data


Slice = Sequence[tuple[int, int]]


def sliced(code: int, sizes: Iterable[int], *slices: Slice) -> bytes:
    """A length of -1 stands for the whole axis."""

    def extent(start: int, length: int) -> bytes:
        return nested(1, number(1, start), number(2, length) if length != -1 else b"")

    listed = b"".join(nested(7, *(extent(*axis) for axis in each)) for each in slices)
    return number(1, code) + nested(2, shape(sizes)) + listed


def slice_key(name: bytes, extents: Slice) -> bytes:
    """For numbers below 8192."""

    def signed(value: int) -> bytes:
        return bytes([0x80 + value]) if value < 64 else struct.pack(">H", 0xC000 + value)

    escaped = name.replace(b"\xff", b"\xff\0")
    numbers = b"".join(signed(start) + signed(length) for start, length in extents)
    return b"\0" + escaped + b"\0\1" + bytes([1, len(extents)]) + numbers
