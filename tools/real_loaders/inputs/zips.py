"""Writes ZIP archives, including those in which two readers could find different members.

    [prefix] [members] [directory] [ZIP64 record] [ZIP64 locator] [end record] [comment] [trailing]

An archive may have a rival set of members. It joins the first set under other spellings of the
same names, or gets a directory of its own that one of the end records points to.
"""

import bz2
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from real_loaders.inputs.choices import Choices

STORED, DEFLATED, BZIP2 = 0, 8, 12
SURPLUS = b"cos\ngetcwd\n)R."
SPELLINGS: dict[str, Callable[[bytes], bytes]] = {
    "same": lambda name: name,
    "upper": bytes.upper,
    "unrelated": lambda name: b"x" + name.hex().encode(),
    "slashes": lambda name: name.replace(b"\\", b"/"),
    "backslashes": lambda name: name.replace(b"/", b"\\"),
    "first_step": lambda name: name.replace(b"\\", b"/").partition(b"/")[0],
    "dotted": lambda name: b"./" + name,
    "doubled_slash": lambda name: b"/" + name,
    "after_nul": lambda name: name + b"\0x",
    "spaced": lambda name: name + b" ",
}


@dataclass(frozen=True)
class Member:
    name: bytes
    data: bytes
    method: int = STORED
    alias: bytes | None = None  # For a Unicode Path field.
    local_name: bytes | None = None
    flags: int = 0
    attributes: int = 0
    padding: int = 0
    wide: bool = False  # Whether the sizes are in a ZIP64 field.
    surplus: bool = False  # Whether more follows than the size and the checksum cover.
    local_method: int | None = None
    extra: bytes = b""


def compress(member: Member) -> bytes:
    if member.method == DEFLATED:
        return zlib.compress(member.data)[2:-4]
    return bz2.compress(member.data) if member.method == BZIP2 else member.data


def extra_field(tag: int, data: bytes) -> bytes:
    return struct.pack("<HH", tag, len(data)) + data


def lay_out(members: Sequence[Member], start: int, comment: bytes = b"") -> tuple[bytes, bytes]:
    """The members as they lie from offset `start`, and their directory, which ends in `comment`."""
    body = directory = b""
    for index, member in enumerate(members, 1):
        data, crc, extra = compress(member), zlib.crc32(member.data), member.extra
        sizes = (len(data), len(member.data))
        if member.surplus:
            data = compress(replace(member, data=member.data + SURPLUS))
            sizes = (len(data), sizes[1])
        descriptor = struct.pack("<4sIII", b"PK\7\x08", crc, *sizes) if member.flags & 8 else b""
        if member.wide:
            extra += extra_field(1, struct.pack("<QQ", *sizes[::-1]))
            sizes = (0xFFFFFFFF,) * 2
        if member.alias is not None:
            check = struct.pack("<BI", 1, zlib.crc32(member.name))
            extra += extra_field(0x7075, check + member.alias)
        shared = struct.pack("<5HIII", 20, member.flags, member.method, 0, 33, crc, *sizes)
        remark = comment if index == len(members) else b""
        lengths = (len(member.name), len(extra), len(remark))
        place = struct.pack("<5HII", *lengths, 0, 0, member.attributes, start + len(body))
        directory += b"PK\1\2\x14\3" + shared + place + member.name + extra + remark
        name = member.local_name or member.name
        extra += extra_field(0x4246, b"Z" * member.padding) if member.padding else b""
        if member.local_method is not None:
            shared = shared[:4] + struct.pack("<H", member.local_method) + shared[6:]
        body += b"PK\3\4" + shared + struct.pack("<HH", len(name), len(extra)) + name + extra
        body += data + descriptor
    return body, directory


@dataclass(frozen=True)
class Directory:
    count: int
    size: int
    offset: int

    def end_record(self, comment_length: int = 0) -> bytes:
        fields = (self.count, self.count, self.size, self.offset, comment_length)
        return struct.pack("<4s4xHHIIH", b"PK\5\6", *fields)

    def zip64_record(self) -> bytes:
        fields = (self.count, self.count, self.size, self.offset)
        return struct.pack("<4sQHH8xQQQQ", b"PK\6\6", 44, 45, 45, *fields)


def locator(offset: int) -> bytes:
    return struct.pack("<4s4xQI", b"PK\6\7", offset, 1)


def block(members: Sequence[Member], start: int, comment: bytes = b"") -> tuple[bytes, Directory]:
    body, directory = lay_out(members, start, comment)
    return body + directory, Directory(len(members), len(directory), start + len(body))


def plain(members: Sequence[Member]) -> bytes:
    data, directory = block(members, 0)
    return data + directory.end_record()


def with_oddities(c: Choices, members: Sequence[Member]) -> list[Member]:
    """Changes how one member is stored, or all of them."""
    chosen = c.any("odd_member", [None, None, *range(len(members))])
    respell = c.variant("local_name", SPELLINGS, 0.02)
    return [
        replace(
            member,
            method=c.odd("method", STORED, [DEFLATED] * 5 + [BZIP2], 0.08),
            local_name=respell(member.name),
            flags=c.odd("flags", 0, [8, 8, 0x800, 0x808, 1, 0x20, 0x2000], 0.06),
            attributes=c.odd("attributes", 0, [0x10, 0o120777 << 16, 0o40755 << 16], 0.03),
            padding=c.odd("padding", 0, [1, 28, 500, 8192], 0.04),
            surplus=c.flag("surplus", 0.02),
            local_method=c.odd("local_method", None, [STORED, DEFLATED], 0.02),
            wide=c.flag("wide_sizes", 0.04),
        )
        if chosen in (None, index)
        else member
        for index, member in enumerate(members)
    ]


def named(c: Choices, root: bytes, files: dict[str, bytes], odds: float) -> list[Member]:
    """A root and a leaf are respelled separately, in the header's name and in an alias."""

    def speller(c: Choices) -> Callable[[str], bytes]:
        folder = c.variant("root", SPELLINGS, odds)(root) + b"/" if root else b""
        respell = c.variant("leaf", SPELLINGS, odds)
        return lambda leaf: folder + respell(leaf.encode())

    raw = speller(c)
    alias = speller(c.within("alias")) if c.flag("alias", odds) else lambda leaf: None
    return [Member(raw(leaf), data, alias=alias(leaf)) for leaf, data in files.items()]


def aliased(c: Choices, root: bytes, files: dict[str, bytes]) -> list[Member]:
    """Members whose own names say nothing, and whose aliases use the root as a reader might."""
    folder = root + b"/" if root else b""
    spelling = c.any("alias_root", ["same", "slashes", "first_step", "upper"])
    other = SPELLINGS[spelling](root) + b"/" if root else b""
    return [
        Member(folder + b"x%d" % index, data, alias=other + leaf.encode())
        for index, (leaf, data) in enumerate(files.items())
    ]


def tail(c: Choices, directory: Directory, used: bytes, odds: float) -> bytes:
    """The end record, then `used` and padding, as its comment or as trailing bytes."""
    if c.flag("far_end", odds):
        used += bytes(max(0, c.size("end_distance") - 22 - len(used)))
    as_comment = len(used) < 1 << 16 and c.any("as_comment", [True, False])
    return directory.end_record(len(used) if as_comment else 0) + used


def one_directory(c: Choices, members: Sequence[Member], prefix: bytes) -> bytes:
    # Readers differ on whether offsets count from the file's start or from the archive's.
    start = 0 if prefix and c.flag("relative_offsets", 0.2) else len(prefix)
    data, directory = block(members, start)
    if c.flag("zip64"):
        data += directory.zip64_record() + locator(start + len(data))
    directory = replace(directory, count=directory.count - c.odd("uncounted", 0, [1], 0.02))
    return prefix + data + tail(c, directory, b"", 0.05)


def two_directories(c: Choices, members: Sequence[Member], rivals: Sequence[Member]) -> bytes:
    route = c.trait("route", ["locator", "locator", "end_record", "concatenated"])
    if route == "concatenated":
        return plain(rivals) + plain(members)
    rivals_first = c.any("rivals_first", [True, False])
    in_directory = route == "locator" and c.any("locator_in_directory", [True, False])

    def ours(start: int, target: int) -> tuple[bytes, Directory]:
        pointer = locator(target) if route == "locator" else b""
        data, directory = block(members, start, pointer if in_directory else b"")
        return data + (b"" if in_directory else pointer), directory

    start = 0 if rivals_first else len(ours(0, 0)[0]) + 22
    theirs, other = block(rivals, start)
    target = start + len(theirs)
    theirs += other.zip64_record() if route == "locator" else other.end_record()
    data, directory = ours(len(theirs) if rivals_first else 0, target)
    if rivals_first:
        return theirs + data + tail(c, directory, b"", 0.6)
    return data + tail(c, directory, theirs, 0.6)


def archive(
    c: Choices, root: bytes, files: dict[str, bytes], rival: Callable[[], dict[str, bytes]]
) -> bytes:
    calm = c.often_calm("members")
    members = with_oddities(calm, named(calm, root, files, 0.04))
    rivalry = c.odd("rivals", "", ["members", "aliases", "directory"], 0.45)
    if rivalry == "directory":
        return two_directories(c, members, named(c.within("rival"), root, rival(), 0))
    if rivalry:
        inner, others = c.within("rival"), rival()
        by_alias = rivalry == "aliases"
        rivals = aliased(inner, root, others) if by_alias else named(inner, root, others, 0.5)
        if c.flag("one_rival", 0.3):
            rivals = [c.random("which_rival").choice(rivals)]
        members = rivals + members if c.any("rivals_first", [True, False]) else members + rivals
    # torch and NumPy look at four bytes, and then find the rest from the end.
    disguises = {
        "none": b"",
        "junk": b"PK\3\4" + bytes(26),
        "safetensors": b'PK\3\4\0\0\0\0{"w":{"dtype":"F32"',
        "empty_archive": b"PK\5\6" + bytes(18),
        "pickle": b"\x80\x02N.",
        **{tag: b"PK\3\4" + tag.encode() + bytes(22) for tag in ("ORTM", "TFL3")},
    }
    return one_directory(c, members, c.variant("prefix", disguises, 0.05 if rivalry else 0.25))
