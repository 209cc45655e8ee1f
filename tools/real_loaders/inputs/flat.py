"""Writes the formats that hold no pickle: safetensors, GGUF and ONNX.

Each writer can carry two runs of foreign bytes for a polyglot: `note`, which is text near the
start of the file, and `cargo`, which is any bytes.
"""

import json
import struct
from collections.abc import Sequence

from real_loaders.inputs.choices import Choices
from real_loaders.inputs.payload import DTYPES, Payload, Weight


def with_cargo(payload: Payload, cargo: bytes) -> list[Weight]:
    return [Weight("cargo", DTYPES["I8"], (len(cargo),), cargo)] * bool(cargo) + [*payload.weights]


def safetensors(
    c: Choices, payload: Payload, note: bytes = b"", cargo: bytes = b"", lead: bytes = b""
) -> bytes:
    """The header is padded until the file starts with `lead`."""
    entries, data = [f'"__metadata__":{{"n":"{note.decode()}"}}'], b""
    repeats = ['"dtype":"I32",', '"data_offsets":[0,0],', '"shape":[4],', '"x":[{}],']
    repeat = c.odd("repeated_field", "", repeats, 0.03)
    for weight in with_cargo(payload, cargo):
        offsets = [len(data), len(data) + len(weight.data)]
        fields = {"dtype": weight.dtype.name, "shape": weight.shape, "data_offsets": offsets}
        entries.append(f"{json.dumps(weight.name)}:{{{repeat}{json.dumps(fields)[1:]}")
        data += weight.data
    header = ("{" + ",".join(entries) + "}").encode()
    if c.flag("long_header", 0.05):
        header = header.ljust(c.size("header_size"))
    header += b" " * ((int.from_bytes(lead, "little") - len(header)) % (1 << 8 * len(lead)))
    return struct.pack("<Q", len(header)) + header + data


def gguf(c: Choices, payload: Payload, note: bytes = b"", cargo: bytes = b"") -> bytes:
    def text(data: bytes) -> bytes:
        return struct.pack("<Q", len(data)) + data

    alignment = c.odd("alignment", 32, [1, 8, 64, 4096])
    pairs = [text(b"note") + struct.pack("<I", 8) + text(note)]
    if alignment != 32:
        key = c.odd("alignment_key", b"general.alignment", [b"general.alignment\0", b"other"], 0.3)
        pairs.append(text(key) + struct.pack("<II", 4, alignment))
    weights, table, data = with_cargo(payload, cargo), b"", b""
    for weight in weights:
        rank = len(weight.shape)
        numbers = (rank, *weight.shape[::-1], weight.dtype.ggml, len(data))
        table += text(weight.name.encode()) + struct.pack(f"<I{rank}QIQ", *numbers)
        data += weight.data + bytes(-len(weight.data) % alignment)
    start = struct.pack("<4sIQQ", b"GGUF", c.odd("version", 3, [2]), len(weights), len(pairs))
    header = start + b"".join(pairs) + table
    return header + bytes(-len(header) % alignment) + data


def varint(n: int) -> bytes:
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def field(number: int, value: int | bytes | str) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def external(pairs: Sequence[tuple[str, str]]) -> bytes:
    return b"".join(field(13, field(1, key) + field(2, value)) for key, value in pairs)


def onnx_tensor(c: Choices, weight: Weight, location: str | None) -> bytes:
    head = b"".join(field(1, extent) for extent in weight.shape)
    head += field(2, weight.dtype.onnx) + field(8, weight.name)
    raw, other = field(9, weight.data), weight.data[::-1]
    if location is None:
        forms = {
            "raw": raw,
            "floats": field(4, weight.data),
            "integers": field(5, b"".join(varint(0x10100 + n) for n in range(weight.count))),
            "longs": b"".join(field(7, (1 << 64) - 1 - n) for n in range(weight.count)),
            "doubles": field(10, weight.data),
            "raw_twice": field(9, other) + raw,
            "raw_and_floats": raw + field(4, other),
            "unused_location": raw + external([("location", "../outside.bin")]),
        }
        return head + c.variant("data", forms, 0.25)
    offset = c.odd("offset", "0", ["1", "+1", " 1", "01", "0x1", "1_0", ""], 0.05)
    pairs = [("location", location), ("offset", offset), ("length", str(len(weight.data)))]
    pairs += c.odd("more_keys", [], [[("location", "../outside.bin")], [("basepath", "..")]], 0.04)
    marks = {"external": field(14, 1), "reset": field(14, 1) + field(14, 0) + raw}
    marks |= {"unknown_last": field(14, 1) + field(14, 2), "wide": field(14, (1 << 32) + 1) + raw}
    return head + external(pairs) + c.variant("data_location", marks, 0.06)


def onnx(
    c: Choices, payload: Payload, note: bytes = b"", cargo: bytes = b"", location: str | None = None
) -> bytes:
    """The initializers are the graph's outputs too, so that onnxruntime shows them."""
    graphs = []
    for index, weight in enumerate(payload.weights):
        output = field(1, weight.name) + field(2, field(1, field(1, weight.dtype.onnx)))
        tensor = onnx_tensor(c, weight, location if index == 0 else None)
        value = field(1, "value") + field(5, tensor) + field(20, 4)
        constant = field(1, field(2, weight.name) + field(4, "Constant") + field(5, value))
        holder = constant if index and c.flag("constant") else field(5, tensor)
        graphs.append(field(2, "g") + holder + field(12, output))
    # A message that is given twice is merged.
    graphs = graphs if c.flag("split_graph", 0.05) else [b"".join(graphs)]
    start = field(1, 9) + (field(6, note + cargo) if note or cargo else b"")
    return start + b"".join(field(7, graph) for graph in graphs) + field(8, field(2, 17))
