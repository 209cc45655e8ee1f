"""Changes the index of a TensorFlow checkpoint, and keeps its checksums and its data's right.

[data block] [meta-index block] [index block] [footer]

A small index has one data block. The empty key has the header, and each other key a tensor's entry.
"""

import struct
from random import Random

import google_crc32c

from real_loaders.frameworks import protobuf
from real_loaders.frameworks.protobuf import read_varint, varint
from real_loaders.inputs.mutate import mutate
from real_loaders.profiles.picking import Inapplicable, pick

MAGIC = bytes.fromhex("57fb808b247547db")
FOOTER_SIZE = 48
STRING_TYPE = 7
TYPE_FIELD, OFFSET_FIELD, SIZE_FIELD, CRC_FIELD = 1, 4, 5, 6
Entries = list[tuple[bytes, bytes]]


def masked_crc(data: bytes) -> bytes:
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32)


def read_block(data: bytes, handle: bytes) -> Entries:
    start, at = read_varint(handle, 0)
    block = data[start : start + read_varint(handle, at)[0]]
    end = len(block) - 4 - 4 * int.from_bytes(block[-4:], "little")
    entries, key, at = [], b"", 0
    while at < end:
        shared, at = read_varint(block, at)
        added, at = read_varint(block, at)
        size, at = read_varint(block, at)
        key = key[:shared] + block[at : at + added]
        entries.append((key, block[at + added : at + added + size]))
        at += added + size
    return entries


def read(data: bytes) -> Entries:
    footer = data[-FOOTER_SIZE:]
    index = footer[read_varint(footer, read_varint(footer, 0)[1])[1] :]
    return [entry for _, handle in read_block(data, index) for entry in read_block(data, handle)]


def write_block(entries: Entries) -> bytes:
    """Every entry is a restart point, so a reader's binary search can land on each."""
    block, restarts = b"", []
    for key, value in entries:
        restarts.append(len(block))
        block += b"\0" + varint(len(key)) + varint(len(value)) + key + value
    restarts = restarts or [0]
    return block + struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))


def write(block: bytes, last_key: bytes) -> bytes:
    file = bytearray()

    def add(contents: bytes) -> bytes:
        handle = varint(len(file)) + varint(len(contents))
        file.extend(contents + b"\0" + masked_crc(contents + b"\0"))
        return handle

    index = write_block([(last_key, add(block))])
    handles = add(write_block([])) + add(index)
    return bytes(file) + handles.ljust(FOOTER_SIZE - len(MAGIC), b"\0") + MAGIC


def with_right_crc(entry: bytes, shard: bytes) -> bytes:
    fields = protobuf.read(entry)
    values = {each.number: each.value for each in fields if each.kind == protobuf.VARINT}
    start = values.get(OFFSET_FIELD, 0)
    for field in fields:
        is_crc = (field.number, field.kind) == (CRC_FIELD, protobuf.FIXED32)
        if is_crc and values.get(TYPE_FIELD) != STRING_TYPE:
            field.value = masked_crc(shard[start : start + values.get(SIZE_FIELD, 0)])
    return protobuf.write(fields)


def change(rng: Random, data: bytes, shard: bytes) -> tuple[bytes, str]:
    if not data.endswith(MAGIC):
        raise Inapplicable
    entries = read(data)
    at = pick(rng, range(len(entries)))
    (key, value), (other_key, other_value) = entries[at], rng.choice(entries)
    how = rng.choice(["entry"] * 5 + ["rival", "order", "drop", "bound", "block", "block"])
    if how == "entry":
        value, how = protobuf.change(rng, value)
        entries[at] = (key, with_right_crc(value, shard) if key else value)
    elif how == "rival":
        entries.insert(at + 1, (rng.choice([key, key + b"\0", key + b"/a"]), other_value))
    elif how == "order":
        entries.insert(rng.randrange(len(entries)), entries.pop(at))
    elif how == "drop":
        del entries[at]
    block = write_block(entries)
    return write(
        mutate(rng, block) if how == "block" else block, other_key if how == "bound" else b"\xff"
    ), how
