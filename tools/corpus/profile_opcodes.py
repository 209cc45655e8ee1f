"""Writes pickles opcode by opcode, so that a seed needs none of the libraries that it names."""

import struct
from collections.abc import Iterator, Mapping, Sequence

# Pairs of a seed's name, without its extension, and the value that it pickles.
Cases = Iterator[tuple[str, object]]

RECONSTRUCT = "numpy._core.multiarray._reconstruct"
FORMATS = {"i1": "b", "u1": "B", "i4": "i", "u4": "I", "i8": "q", "f4": "f", "f8": "d"}


class Op(bytes):
    """Opcodes that push one value."""


def sized(short: bytes, long: bytes, data: bytes) -> bytes:
    if len(data) < 256:
        return short + bytes([len(data)]) + data
    return long + struct.pack("<I", len(data)) + data


def push_number(value: float) -> bytes:
    if isinstance(value, bool):
        return b"\x88" if value else b"\x89"
    if isinstance(value, float):
        return b"G" + struct.pack(">d", value)
    return b"K" + bytes([value]) if 0 <= value < 256 else b"I%d\n" % value


def push(*values: object) -> bytes:
    out = b""
    for value in values:
        match value:
            case Op():
                out += value
            case None:
                out += b"N"
            case int() | float():
                out += push_number(value)
            case str():
                out += sized(b"\x8c", b"X", value.encode())
            case bytes():
                out += sized(b"C", b"B", value)
            case tuple():
                out += b"(" + push(*value) + b"t"
            case list():
                out += b"(" + push(*value) + b"l"
            case dict():
                out += pairs(*(part for item in value.items() for part in item))
            case _:
                raise TypeError(value)
    return out


def pickled(value: object) -> bytes:
    return b"\x80\x04" + push(value) + b"."


def pairs(*keys_and_values: object) -> Op:
    """A dict, whose keys may repeat."""
    return Op(b"(" + push(*keys_and_values) + b"d")


def named(name: str) -> Op:
    module, _, member = name.rpartition(".")
    return Op(f"c{module}\n{member}\n".encode())


def call(name: str, *arguments: object) -> Op:
    return Op(named(name) + push(arguments) + b"R")


def new(name: str, *arguments: object) -> Op:
    return Op(named(name) + push(arguments) + b"\x81")


def build(target: Op, state: object) -> Op:
    return Op(push(target, state) + b"b")


def instance(name: str, attributes: Mapping[str, object] = {}, /, **changes: object) -> Op:
    """An attribute that is changed to `...` is left out."""
    state = {key: value for key, value in {**attributes, **changes}.items() if value is not ...}
    return build(new(name), state)


def put(value: object, index: int = 0) -> Op:
    return Op(push(value) + b"q" + bytes([index]))


def get(index: int = 0) -> Op:
    return Op(b"h" + bytes([index]))


def dtype(code: str, order: str = "<") -> Op:
    flags = 63 if code == "O8" else 0
    return build(call("numpy.dtype", code, False, True), (3, order, *[None] * 3, -1, -1, flags))


def void(size: int, subarray: object = None, names: object = None, fields: object = None) -> Op:
    state = (3, "|", subarray, names, fields, size, 1, 0 if fields is None else 16)
    return build(call("numpy.dtype", f"V{size}", False, True), state)


def unbuilt_array() -> Op:
    return call(RECONSTRUCT, named("numpy.ndarray"), (0,), b"b")


def raw_array(kind: Op, shape: object, data: object) -> Op:
    return build(unbuilt_array(), (1, shape, kind, False, data))


def from_buffer(data: object, kind: object, shape: object, *order: object) -> Op:
    return call("numpy._core.numeric._frombuffer", data, kind, shape, *order)


def vector(*values: int, code: str = "i4", order: str = "<") -> Op:
    data = struct.pack(f"{order}{len(values)}{FORMATS[code]}", *values)
    return raw_array(dtype(code, order), (len(values),), data)


def zeros(*shape: int, code: str = "f8") -> Op:
    size = int(code[1:])
    for extent in shape:
        size *= extent
    return raw_array(dtype(code), shape, bytes(size))


def objects(shape: tuple[int, ...], *items: object) -> Op:
    return raw_array(dtype("O8", "|"), shape, list(items))


def records(layout: str, *rows: Sequence[int]) -> Op:
    """`layout` is "name:code name:code". A row that is short ends in zeros."""
    fields: dict[str, object] = {}
    formats = "<"
    codes: list[str] = []
    for field in layout.split():
        name, _, code = field.partition(":")
        if code not in codes:
            codes.append(code)
            kind = put(dtype(code), 100 + codes.index(code))
        else:
            kind = get(100 + codes.index(code))
        fields[name] = (kind, struct.calcsize(formats))
        formats += FORMATS[code]
    data = b"".join(struct.pack(formats, *row, *[0] * (len(fields) - len(row))) for row in rows)
    return raw_array(
        void(struct.calcsize(formats), None, tuple(fields), fields), (len(rows),), data
    )
