"""Compresses a stream in each way that joblib.load undoes."""

import bz2
import gzip
import lzma
import struct
import zlib
from collections.abc import Callable

import lz4.frame

from real_loaders.inputs.choices import Choices

EMPTY_BLOCK = b"\0\0\0\xff\xff"


def as_zlib(c: Choices, data: bytes) -> bytes:
    packed = zlib.compress(data, c.any("level", [0, 1, 3, 6, 9]))
    # Empty blocks put off the first byte of output for as long as we like.
    delay = EMPTY_BLOCK * (c.size("delay") // 5) if c.flag("delayed", 0.3) else b""
    return packed[:2] + delay + packed[2:]


def as_gzip(c: Choices, data: bytes) -> bytes:
    packed = gzip.compress(data, mtime=0)
    if c.flag("delayed", 0.3):
        return packed[:3] + b"\x08" + packed[4:10] + b"a" * c.size("delay") + b"\0" + packed[10:]
    if c.flag("two_members", 0.3):
        cut = c.any("cut", [0, 1, 2])
        return gzip.compress(data[:cut], mtime=0) + gzip.compress(data[cut:], mtime=0)
    return packed


def as_zfile(c: Choices, data: bytes) -> bytes:
    """joblib's format before 0.10, whose length is whatever `int(text, 16)` takes."""
    length = c.odd("length", "0x%x", ["%x", "0X%X", " %x", "+%x", "%019x", "0_%x"], 0.5) % len(data)
    return b"ZF" + length.ljust(19).encode() + zlib.compress(data, 9)


def as_lzma(c: Choices, data: bytes) -> bytes:
    filters = [{"id": lzma.FILTER_LZMA1, "dict_size": 1 << 16}]
    packed = lzma.compress(data, lzma.FORMAT_ALONE, filters=filters)
    # The size of the dictionary is part of what looks like a magic number.
    size = c.odd("dictionary", 1 << 16, [1 << 12, 1 << 15, 3 << 12, 1 << 23], 0.5)
    return packed[:1] + struct.pack("<I", size) + packed[5:]


CODECS: dict[str, Callable[[Choices, bytes], bytes]] = {
    "zlib": as_zlib,
    "gzip": as_gzip,
    "zfile": as_zfile,
    "lzma": as_lzma,
    "bzip2": lambda c, data: bz2.compress(data, c.any("level", [1, 3, 9])),
    "xz": lambda c, data: lzma.compress(data, preset=0),
    "lz4": lambda c, data: bytes(lz4.frame.compress(data)),
}


def compress(c: Choices, data: bytes) -> bytes:
    return c.variant("codec", CODECS, 0.8)(c.within("codec"), data)
