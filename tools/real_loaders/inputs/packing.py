"""Packs a folder's files as ZIP, as TAR or as a compressed stream, for a user to unpack."""

import bz2
import gzip
import lzma
import struct
import tarfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import lz4.frame

from real_loaders.inputs import tars, zips
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.tars import BLOCK, long_name, member, pax

LINK_MODE = 0o120777


@dataclass(frozen=True)
class Item:
    name: str
    data: bytes  # For a link, its target.
    is_link: bool = False
    is_odd: bool = False  # Whether it may be stored in an unusual way.


def prefixed(magic: bytes, name: str, data: bytes) -> bytes:
    folder, _, leaf = name.rpartition("/")
    block = member(leaf, data)
    prefix = (folder or ".").encode(errors="surrogateescape").ljust(155, b"\0")[:155]
    header = block[:257] + magic + block[265:345] + prefix + block[500:BLOCK]
    return tars.with_checksum(header) + block[BLOCK:]


def global_pax(key: str, value: str) -> bytes:
    return pax(key, value, tarfile.XGLTYPE)


# Headers before a member that may give it the name "notes", for some readers.
RENAMINGS = {
    "pax_time": pax("mtime", "1.5"),
    "pax_other": pax("path", "notes"),
    "pax_empty": pax("path", ""),
    "pax_dot": pax("path", "."),
    "long_empty": long_name(""),
    "global_comment": global_pax("comment", "0123abc"),
    "global_twice": global_pax("path", "notes") + global_pax("comment", "0123abc"),
}
TAR_ROUTES: dict[str, Callable[[str, bytes], bytes]] = {
    **tars.ROUTES,
    **{key: partial(lambda h, n, d: h + member(n, d), head) for key, head in RENAMINGS.items()},
    "prefix": partial(prefixed, tarfile.POSIX_MAGIC),
    "gnu_prefix": partial(prefixed, tarfile.GNU_MAGIC),
    "pax_twice": lambda name, data: pax("path", "notes") + pax("path", name) + member("x", data),
    "pax_and_long": lambda name, data: long_name("notes") + pax("path", name) + member("x", data),
    "global_and_long": lambda n, data: (
        global_pax("path", n) + long_name("notes") + member("x", data)
    ),
    "in_slashed": lambda name, data: member("x/", member(name, data)),
    "in_dump_folder": lambda name, data: member("x", member(name, data), b"D"),
    "in_label": lambda name, data: member("x", member(name, data), b"V"),
    "after_padding": lambda name, data: bytes(20 * BLOCK) + member(name, data),
}


def as_tar(c: Choices, items: Sequence[Item]) -> bytes:
    # As `tar -C FOLDER .` does, or else with the files' names alone.
    data = member("./", b"", tarfile.DIRTYPE) if c.any("dot_first", [True, False]) else b""
    for item in items:
        if item.is_link:
            data += member(item.name, b"", tarfile.SYMTYPE, item.data.decode())
        else:
            route = c.variant("route", TAR_ROUTES, 0.4) if item.is_odd else member
            data += route(item.name, item.data)
    data += bytes(BLOCK * c.odd("end_blocks", 2, [0, 1, 20]))
    return data + c.odd("after", b"", [b"x", zips.SURPLUS], 0.03)


def with_mode_field(entry: zips.Member) -> zips.Member:
    """ASi's Unix field, from which unzip takes the mode if the attributes have none."""
    body = struct.pack("<HIHH", entry.attributes >> 16, 0, 0, 0)
    field = zips.extra_field(0x756E, struct.pack("<I", zlib.crc32(body)) + body)
    return replace(entry, attributes=0, extra=field)


ZIP_ROUTES: dict[str, Callable[[zips.Member], zips.Member]] = {
    "plain": lambda entry: entry,
    "mode_field": with_mode_field,
    "by_alias": lambda entry: replace(entry, name=b"notes", alias=entry.name),
    "other_alias": lambda entry: replace(entry, alias="é".encode()),
    "empty_alias": lambda entry: replace(entry, alias=b""),
}


def as_zip(c: Choices, items: Sequence[Item], prefix: bytes = b"") -> bytes:
    method = c.any("usual_method", [zips.STORED, zips.DEFLATED])
    entries = []
    for item in items:
        mode = LINK_MODE if item.is_link else 0o100644
        name = item.name.encode(errors="surrogateescape")
        entry = zips.Member(name, item.data, method, attributes=mode << 16)
        is_odd = item.is_odd or item.is_link
        entries.append(c.variant("route", ZIP_ROUTES, 0.3)(entry) if is_odd else entry)
    if c.flag("odd_members", 0.15):
        entries = zips.with_oddities(c, entries)
    return zips.one_directory(c, entries, prefix)


COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, mtime=0),
    ".bz2": partial(bz2.compress, compresslevel=1),
    ".xz": partial(lzma.compress, preset=0),
    ".lzma": partial(lzma.compress, format=lzma.FORMAT_ALONE, preset=0),
    ".lz4": lambda data: bytes(lz4.frame.compress(data)),
}
# The last two are frames that LZ4 skips.
PADDINGS = (b"\0", bytes(4), bytes(BLOCK), b"x", b"P*M\x18\0\0\0\0", b"Q*M\x18\0\0\0\0")


def as_stream(c: Choices, suffix: str, data: bytes) -> bytes:
    cut = c.odd("cut", None, [0, 1, BLOCK, len(data) // 2, len(data)], 0.2)
    parts = [data] if cut is None else [data[:cut], data[cut:]]
    streams = c.odd("between", b"", PADDINGS, 0.3).join(map(COMPRESSORS[suffix], parts))
    return c.odd("before", b"", PADDINGS, 0.03) + streams + c.odd("after", b"", PADDINGS)
