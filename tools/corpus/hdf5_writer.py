"""Writes the structures of an HDF5 file one by one, so that a seed can get any of them wrong."""

import itertools
import math
import struct
import zlib
from collections.abc import Mapping, Sequence

NOWHERE = 2**64 - 1
SIGNATURE = b"\x89HDF\r\n\x1a\n"
# Nodes are small, so that a few links or chunks need several.
CAPACITY = 4


def u64(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def message(kind: int, body: bytes, flags: int = 0) -> bytes:
    return struct.pack("<HHB3x", kind, len(padded(body)), flags) + padded(body)


def datatype(kind: int, flags: int, size: int, rest: bytes = b"", version: int = 1) -> bytes:
    return struct.pack("<II", version << 4 | kind | flags << 8, size) + rest


def integer(size: int, flags: int = 8) -> bytes:
    return datatype(0, flags, size, struct.pack("<HH", 0, 8 * size))


def floating(size: int, exponent: int, big_endian: bool = False) -> bytes:
    bits, bias = 8 * size, 2 ** (exponent - 1) - 1
    mantissa = bits - 1 - exponent
    layout = struct.pack("<HH4BI", 0, bits, mantissa, exponent, 0, mantissa, bias)
    return datatype(1, (bits - 1) << 8 | 0x20 | big_endian, size, layout)


def enumeration(names: Sequence[bytes], values: bytes, version: int = 1) -> bytes:
    listed = b"".join(padded(name + b"\0") if version < 3 else name + b"\0" for name in names)
    return datatype(8, len(names), 1, integer(1) + listed + values, version)


def pair(first: bytes, second: bytes, half: int, version: int = 1, names: bytes = b"ri") -> bytes:
    members = b""
    for name, offset, part in zip(names, (0, half), (first, second), strict=True):
        if version == 3:
            members += bytes([name, 0, offset]) + part
        else:
            members += struct.pack("<B7xI", name, offset) + bytes(28 * (version == 1)) + part
    return datatype(6, 2, 2 * half, members, version)


U8, I16, F32, F64 = integer(1, 0), integer(2), floating(4, 8), floating(8, 11)
TEXT = datatype(9, 1, 16, U8)


def dataspace(*shape: int) -> bytes:
    return struct.pack("<BBB5x", 1, len(shape), 1) + u64(*shape, *shape)


def attribute(name: bytes, kind: bytes, space: bytes, data: bytes, version: int = 1) -> bytes:
    parts = [name + b"\0", kind, space]
    head = struct.pack("<Bx3H", version, *map(len, parts)) + bytes(version == 3)
    return message(12, head + b"".join(map(padded, parts) if version == 1 else parts) + data)


def fixed_text(name: bytes, text: bytes, padding: int = 1) -> bytes:
    return attribute(name, datatype(3, padding, len(text)), dataspace(), text)


def described(kind: bytes, *shape: int) -> bytes:
    return message(1, dataspace(*shape)) + message(3, kind)


def contiguous(address: int, length: int) -> bytes:
    return message(8, b"\3\1" + u64(address, length))


def compact(data: bytes) -> bytes:
    return message(8, struct.pack("<BBH", 3, 0, len(data)) + data)


def chunked(tree: int, *extents: int) -> bytes:
    return message(8, struct.pack(f"<BBBQ{len(extents)}I", 3, 2, len(extents), tree, *extents))


def fill(value: bytes, when: int = 2) -> bytes:
    return message(5, struct.pack("<4BI", 2, 2, when, 1, len(value)) + value)


def filters(*steps: Sequence[int], version: int = 1) -> bytes:
    """Each step is an id and its parameters."""
    body = bytes([version, len(steps)]) + bytes(6 * (version == 1))
    for number, *values in steps:
        parameters = struct.pack(f"<{len(values)}I", *values)
        if version == 1:
            body += struct.pack("<4H8s", number, 8, 0, len(values), b"filter") + padded(parameters)
        else:
            body += struct.pack("<H", number) + bytes(2 * (number > 255))
            body += struct.pack("<2H", 0, len(values)) + parameters
    return message(11, body)


def filtered(data: bytes, steps: Sequence[Sequence[int]]) -> bytes:
    for number, *values in steps:
        if number == 1:
            data = zlib.compress(data)
        elif number == 2:
            whole = len(data) - len(data) % values[0]
            data = b"".join(data[at : whole : values[0]] for at in range(values[0])) + data[whole:]
        else:
            words = struct.unpack(f">{(len(data) + 1) // 2}H", data + bytes(len(data) % 2))
            sums = sum(words), sum(itertools.accumulate(words))
            data += struct.pack("<2H", *(total and (total - 1) % 65535 + 1 for total in sums))
    return data


def link(name: bytes, target: bytes, kind: int = 0) -> bytes:
    value = target if kind == 0 else struct.pack("<H", len(target)) + target
    return message(6, bytes([1, 8, kind, len(name)]) + name + value)


LINK_INFO = message(2, b"\0\0" + u64(NOWHERE, NOWHERE)) + message(10, b"\0\0")


def chunk_key(*coordinates: int, size: int = 0, skipped: int = 0) -> bytes:
    return struct.pack("<II", size, skipped) + u64(*coordinates)


class File:
    """Methods that write a structure return its address."""

    def __init__(self, version: int = 1) -> None:
        self.version = version
        self.data = bytearray(104)

    def put(self, data: bytes) -> int:
        self.data += padded(data)
        return len(self.data) - len(padded(data))

    def header(self, messages: bytes) -> int:
        count, at = 0, 0
        while at < len(messages):
            count, at = count + 1, at + 8 + int.from_bytes(messages[at + 2 : at + 4], "little")
        return self.put(struct.pack("<BxHII4x", 1, count, 1, len(messages)) + messages)

    def array(self, kind: bytes, shape: Sequence[int], data: bytes, more: bytes = b"") -> int:
        return self.header(described(kind, *shape) + contiguous(self.put(data), len(data)) + more)

    def heap(self, data: bytes, first_free: int = 1) -> int:
        return self.put(b"HEAP\0\0\0\0" + u64(len(data), first_free, self.put(data)))

    def strings(self, *texts: bytes) -> bytes:
        """The elements that point to a new collection of the global heap."""
        body = b"".join(u64(n, len(text)) + padded(text) for n, text in enumerate(texts, 1))
        address = self.put(b"GCOL\1\0\0\0" + u64(len(body) + 48) + body + u64(0, 32, 0, 0))
        return b"".join(struct.pack("<IQI", len(t), address, n) for n, t in enumerate(texts, 1))

    def text(self, name: bytes, text: bytes) -> bytes:
        return attribute(name, TEXT, dataspace(), self.strings(text))

    def tree(self, kind: int, keys: Sequence[bytes], leaves: Sequence[int], level: int = 0) -> int:
        room = (CAPACITY if kind == 0 or self.version == 1 else 64) * (len(keys[0]) + 8)
        size, starts = 24 + room + len(keys[0]), range(0, max(len(leaves), 1), CAPACITY)
        nodes = [len(self.data) + size * number for number in range(len(starts))]
        around = [NOWHERE, *nodes, NOWHERE]
        for number, start in enumerate(starts):
            own = leaves[start : start + CAPACITY]
            node = b"TREE" + struct.pack("<BBH", kind, level, len(own))
            node += u64(around[number], around[number + 2]) + keys[start]
            node += b"".join(u64(leaf) + keys[start + n] for n, leaf in enumerate(own, 1))
            self.put(node.ljust(size, b"\0"))
        if len(nodes) == 1:
            return nodes[0]
        return self.tree(kind, [*(keys[start] for start in starts), keys[-1]], nodes, level + 1)

    def table(self, links: Mapping[bytes, int | bytes], cache: bytes = bytes(24)) -> bytes:
        """A symbol table message, with the links in their given order. Bytes make a soft link."""
        names, entries = bytes(8), []
        for name, target in links.items():
            at, names = len(names), names + padded(name + b"\0")
            if isinstance(target, int):
                entries.append(u64(at, target) + cache)
            else:
                entries.append(u64(at, NOWHERE, 2, len(names), 0))
                names += padded(target + b"\0")
        parts = [entries[start : start + 2] for start in range(0, len(entries), 2)]
        nodes = [
            self.put((b"SNOD\1\0" + struct.pack("<H", len(p)) + b"".join(p)).ljust(88, b"\0"))
            for p in parts
        ]
        tree = self.tree(0, [u64(0), *(part[-1][:8] for part in parts)], nodes)
        return message(17, u64(tree, self.heap(names + u64(1, 16), len(names))))

    def group(self, links: Mapping[bytes, int | bytes], more: bytes = b"") -> int:
        return self.header(self.table(links) + more)

    def counting(
        self,
        shape: Sequence[int],
        chunk: Sequence[int],
        steps: Sequence[Sequence[int]] = (),
        more: bytes = b"",
        every: int = 1,
    ) -> int:
        """A chunked dataset of the I16 numbers from 0 on, with one chunk in `every` written."""
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        corners = list(itertools.product(*map(range, [0] * len(shape), shape, chunk)))[::every]
        keys, leaves = [], []
        for corner in corners:
            box = [range(start, start + n) for start, n in zip(corner, chunk, strict=True)]
            values = [sum(map(int.__mul__, at, strides)) for at in itertools.product(*box)]
            data = filtered(struct.pack(f"<{len(values)}h", *values), steps)
            keys.append(chunk_key(*corner, 0, size=len(data)))
            leaves.append(self.put(data))
        tree = self.tree(1, [*keys, chunk_key(*corners[-1], 2)], leaves)
        more += filters(*steps) if steps else b""
        return self.header(described(I16, *shape) + chunked(tree, *chunk, 2) + more)

    def finish(self, root: int, cache: bytes = bytes(24)) -> bytes:
        block = SIGNATURE + struct.pack("<B4xBBxHH4x", self.version, 8, 8, 1, CAPACITY // 2)
        block += struct.pack("<H2x", CAPACITY // 2) * self.version
        block += u64(0, NOWHERE, len(self.data), NOWHERE, 0, root) + cache
        return block + bytes(self.data[len(block) :])
