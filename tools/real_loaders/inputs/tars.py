"""Writes TAR archives, including those in which a name could mean two members."""

import tarfile
from collections.abc import Callable

from real_loaders.inputs.choices import Choices
from real_loaders.records import DECOY

BLOCK = 512
# tarfile reads a number with `int(text, 8)`.
CHECKSUM_FORMS = (b"0o%o", b"+%o", b"0_%o", b"\x1c%o", b"%o\0x", b"%8o", b"%08o")


def with_checksum(header: bytes, signed: bool = False, form: bytes = b"%06o  ") -> bytes:
    blank = header[:148] + b" " * 8 + header[156:]
    total = sum(byte - 256 if signed and byte > 127 else byte for byte in blank)
    return blank[:148] + (form % abs(total)).ljust(8)[:8] + blank[156:]


def member(name: str, data: bytes, kind: bytes = tarfile.REGTYPE, link: str = "") -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.type, info.linkname = len(data), kind, link
    return info.tobuf(tarfile.GNU_FORMAT) + data + bytes(-len(data) % BLOCK)


def pax(key: str, value: str, kind: bytes = tarfile.XHDTYPE) -> bytes:
    record = f" {key}={value}\n".encode(errors="surrogateescape")
    return member("pax", b"%02d" % (len(record) + 2) + record, kind)


def long_name(name: str) -> bytes:
    return member("x", name.encode(errors="surrogateescape") + b"\0", tarfile.GNUTYPE_LONGNAME)


def link_to(kind: bytes) -> Callable[[str, bytes], bytes]:
    return lambda name, data: member("x" + name, data) + member(name, b"", kind, "x" + name)


# Ways to store `data` so that some reader finds it under `name`.
ROUTES: dict[str, Callable[[str, bytes], bytes]] = {
    "plain": member,
    "dotted": lambda name, data: member("./" + name, data),
    "slashed": lambda name, data: member(name + "/", data),
    "pax_path": lambda name, data: pax("path", name) + member("x" + name, data),
    "pax_slashed": lambda name, data: pax("path", name + "/") + member("x" + name, data),
    "pax_global": lambda name, data: pax("path", name, tarfile.XGLTYPE) + member("x", data),
    "pax_solaris": lambda name, data: pax("path", name, b"X") + member("x" + name, data),
    "pax_sparse": lambda name, data: pax("GNU.sparse.name", name) + member("x" + name, data),
    "pax_size": lambda name, data: pax("size", "0") + member("x", member(name, data)),
    "long_name": lambda name, data: long_name(name) + member("y", data),
    "in_folder_entry": lambda name, data: member("x", member(name, data), tarfile.DIRTYPE),
    "after_end": lambda name, data: bytes(BLOCK) + member(name, data),
    "contiguous": lambda name, data: member(name, data, tarfile.CONTTYPE),
    "unknown_type": lambda name, data: member(name, data, b"Z"),
    "symbolic_link": link_to(tarfile.SYMTYPE),
    "hard_link": link_to(tarfile.LNKTYPE),
    "link_out": lambda name, data: member(name, b"", tarfile.SYMTYPE, f"../../{DECOY}"),
}


def archive(c: Choices, files: dict[str, bytes], rival: Callable[[], dict[str, bytes]]) -> bytes:
    chosen = c.any("odd_member", list(files))
    route = c.variant("route", ROUTES)
    parts = [(route if name == chosen else member)(name, data) for name, data in files.items()]
    if c.flag("rivals", 0.3):
        other = c.variant("rival.route", ROUTES, 0.8)(chosen, rival()[chosen])
        parts.insert(c.any("rival.place", [0, len(parts)]), other)
    data = b"".join(parts) + bytes(BLOCK * c.odd("end_blocks", 2, [0, 1], 0.05))
    if c.flag("no_magic", 0.05):
        data = with_checksum(data[:257] + bytes(8) + data[265:BLOCK]) + data[BLOCK:]
    return data
