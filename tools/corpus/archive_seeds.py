"""Writes corpus/zip, tar, npy and npz. ZIP seeds hold arrays, so that they are models too."""

import io
import math
import struct
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Sequence

from seeds import write_seeds

CALLS_OS = b"\x80\x02cos\ngetcwd\n)R."


def npy_text(header: str, data: bytes = b"", version: int = 1) -> bytes:
    text = header.encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    return b"\x93NUMPY" + bytes([version, 0]) + length + text + data


def npy(
    descr: object, shape: tuple[int, ...], data: bytes, *, fortran: bool = False, version: int = 1
) -> bytes:
    header = {"descr": descr, "fortran_order": fortran, "shape": shape}
    return npy_text(repr(header), data, version)


def numbers(
    descr: str, shape: tuple[int, ...], *, fortran: bool = False, version: int = 1
) -> bytes:
    data = bytes(i % 256 for i in range(math.prod(shape) * int(descr[2:])))
    return npy(descr, shape, data, fortran=fortran, version=version)


class Pipe(io.BytesIO):
    """zipfile writes data descriptors where it cannot seek."""

    def seek(self, offset: int, whence: int = 0, /) -> int:
        raise OSError(offset, whence)


def archive(
    members: Sequence[tuple[str, bytes]],
    *,
    method: int = zipfile.ZIP_STORED,
    zip64: bool = False,
    stream: bool = False,
    comment: bytes = b"",
    extra: bytes = b"",
) -> bytes:
    out = Pipe() if stream else io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(out, "w") as file:
        file.comment = comment
        for name, data in members:
            info = zipfile.ZipInfo(name)
            info.compress_type, info.extra = method, extra
            with file.open(info, "w", force_zip64=zip64) as member:
                member.write(data)
    return out.getvalue()


def patch(data: bytes, offset: int, new: bytes) -> bytes:
    return data[:offset] + new + data[offset + len(new) :]


def with_zip64_end(data: bytes) -> bytes:
    count, size, offset = struct.unpack("<HII", data[-12:-2])
    record = struct.pack("<4sQHHQQQQQ", b"PK\6\6", 44, 45, 45, 0, count, count, size, offset)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, offset + size, 1)
    return data[:-22] + record + locator + data[-22:-14] + b"\xff" * 12 + bytes(2)


def tar(
    members: Sequence[tuple[str, bytes]],
    *,
    dialect: int = tarfile.PAX_FORMAT,
    kind: bytes = tarfile.REGTYPE,
    pax: dict[str, str] | None = None,
    shared: dict[str, str] | None = None,
) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=dialect, pax_headers=shared) as file:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.size, info.type, info.pax_headers = len(data), kind, pax or {}
            file.addfile(info, io.BytesIO(data))
        end = out.tell()
    return out.getvalue()[: end + 1024]


def with_size_field(data: bytes, size: bytes) -> bytes:
    blank = patch(patch(data, 124, size), 148, b" " * 8)
    return patch(blank, 148, b"%06o\0" % sum(blank[:512]))


def unicode_path(header_name: bytes, name: bytes) -> bytes:
    return struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(header_name)) + name


MATRIX = numbers("<f4", (2, 3))
OBJECTS = npy("|O", (1,), CALLS_OS)
ARRAY_IN_OBJECTS = npy(
    "|O",
    (),
    b"\x80\5}Vw\ncnumpy._core.numeric\n_frombuffer\n(C\2abcnumpy\ndtype\n(Vu1\n\x89\x88tR"
    b"(K\3V|\nNNNI-1\nI-1\nI0\ntbK\2\x85VC\ntRs.",
)
TWO = [("a.npy", MATRIX), ("b.npy", numbers("|b1", (4,)))]
PLAIN = archive(TWO)
DEFLATED = archive(TWO, method=zipfile.ZIP_DEFLATED)
ZIP64 = with_zip64_end(archive(TWO, stream=True, zip64=True))
FIRST = PLAIN.index(b"PK\1\2")
SECOND = PLAIN.rindex(b"PK\1\2")

NPY = {
    "ok.plain": MATRIX,
    "ok.scalar": numbers("<i8", ()),
    "ok.empty": numbers("<f2", (0, 3), fortran=True),
    "ok.fortran_big_endian": numbers(">c8", (2, 3, 2), fortran=True),
    "ok.version2": numbers("|u1", (5,), version=2),
    "ok.version3": numbers("|b1", (5,), version=3),
    "ok.python2": npy_text(
        "{u'shape':(2L,),\"descr\":'\\x3ci2','fortran_order':False} # x", b"abcd"
    ),
    "name-collision.two_arrays": MATRIX + MATRIX,
    "unaccounted-bytes.trailing": MATRIX + b"extra",
    "ok.text": npy("<U2", (1,), bytes(8)),
    "unsupported-dtype.dates": npy("<M8[ns]", (1,), bytes(8)),
    "ok.records": npy([("é", "<f4", (2,)), ("n", [("m", "|u1")])], (1,), bytes(9), version=3),
    "unsupported-version.four": numbers("|u1", (1,), version=4),
    "ok.array_in_objects": ARRAY_IN_OBJECTS,
    "ok.objects": npy("|O", (), b"\x80\x02]."),
    "pickle-dangerous-global.objects": OBJECTS,
    "pickle-dangerous-global.nested_objects": npy([("a", [("b", "|O", (2,))])], (1,), CALLS_OS),
    "pickle-dangerous-global.second_array": MATRIX + OBJECTS,
    "npy-header-size.padded": npy_text(
        "{'descr':'<f4','fortran_order':False,'shape':(0,)}".ljust(10_000)
    ),
    "npy-header.expression": npy_text("{'descr':'<f4','fortran_order':False,'shape':(1+1,)}"),
    "npy-header.duplicate_key": npy_text("{'descr':'<f4','descr':'<f4','shape':()}"),
    "npy-header.not_a_dictionary": npy_text("('<f4', False, ())"),
    "npy-header.order": npy_text("{'descr':'<f4','fortran_order':0,'shape':(0,)}"),
    "unsupported-dtype.subarray": npy(("<f4", (2,)), (1,), bytes(8)),
    "npy-header.negative": npy("<f4", (-1,), bytes(4)),
    "npy-header.deep": npy_text("[" * 300),
    "shape-overflow.wraps": npy("<f4", (2**62, 4), b""),
    "truncated.data": MATRIX[:-1],
    "truncated.header_length": b"\x93NUMPY\2\0\xff\xff\xff\xff{",
}

NPZ = {
    "ok.empty": archive([]),
    "ok.compressed": archive(
        [("l/k.npy", numbers(">f8", (3, 2), fortran=True)), *TWO],
        method=zipfile.ZIP_DEFLATED,
        zip64=True,
    ),
    "ok.folder_first": archive([("d/", b""), ("d/a.npy", MATRIX)]),
    "ok.objects": archive([("o.npy", ARRAY_IN_OBJECTS)], method=zipfile.ZIP_DEFLATED),
    "duplicate-name.suffix": archive([("a.npy", MATRIX), ("a", MATRIX)]),
    "npz-short-array.member": archive([*TWO, ("c.npy", MATRIX[:-4])]),
    "npz-checkpoint.harmless": archive([("m/a.npy", MATRIX), ("m/data.pkl", b"\x80\x02}.")]),
    "npy-header.no_magic": archive([*TWO, ("c.npy", b"plain text")]),
    "pickle-dangerous-global.objects": archive([*TWO, ("o", OBJECTS)], method=zipfile.ZIP_DEFLATED),
    "pickle-dangerous-global.checkpoint": archive([("m/a.npy", MATRIX), ("m/data.pkl", CALLS_OS)]),
}

ZIP = {
    "ok.stored": PLAIN,
    "ok.deflated": DEFLATED,
    "ok.descriptors": archive(TWO, stream=True, comment=b"note"),
    "ok.zip64": ZIP64,
    "ok.unicode_path": archive(TWO[:1], extra=unicode_path(b"a.npy", b"a.npy")),
    "zip-ambiguous.two_paths": archive(TWO[:1], extra=unicode_path(b"a.npy", b"b.npy") * 2),
    "zip-header-mismatch.name": patch(PLAIN, 30, b"c"),
    "zip-encrypted.flag": patch(patch(PLAIN, 6, b"\1"), FIRST + 8, b"\1"),
    "zip-ambiguous.joined": PLAIN + PLAIN,
    "zip-ambiguous.comment": archive(
        TWO, comment=patch(archive([]), 16, struct.pack("<I", len(PLAIN)))
    ),
    "zip-structure.signature": patch(PLAIN, SECOND, b"XX"),
    "zip-unsupported.two_disks": patch(ZIP64, len(ZIP64) - 26, b"\2"),
    "zip-unsupported.method": patch(patch(PLAIN, 8, b"\x0c"), FIRST + 10, b"\x0c"),
    "overlap.shared_header": patch(PLAIN, SECOND + 42, bytes(4)),
    "duplicate-name.member": archive([*TWO, TWO[0]]),
    "bad-crc.payload": patch(PLAIN, FIRST - 1, b"\xff"),
    "bad-deflate.block_type": patch(DEFLATED, 35, b"\xff"),
    "unaccounted-bytes.trailing": PLAIN + b"\n",
    "truncated.directory": PLAIN[:-30],
}

FILES = [("pickle", b"\x80\x02}."), ("./storages", b"x" * 513)]
LONG = [("d" * 90 + "/" + "n" * 90, b"data")]

TAR = {
    "raw.plain": tar(FILES),
    "raw.prefix": tar(LONG, dialect=tarfile.USTAR_FORMAT),
    "raw.gnu_long_name": tar(LONG, dialect=tarfile.GNU_FORMAT),
    "raw.pax": tar(LONG, pax={"size": "4"}, shared={"comment": "x"}),
    "raw.global_path": tar(FILES, shared={"path": "pickle"}),
    "tar-link.symbolic": tar([("storages", b"")], kind=tarfile.SYMTYPE),
    "tar-structure.negative_size": tar(FILES, pax={"size": "-512"}),
    "tar-structure.size_not_octal": with_size_field(tar(FILES), b"00000000009"),
    "tar-structure.size_below_zero": with_size_field(tar(FILES), b"-0000000001"),
    "tar-sparse.pax": tar(FILES, pax={"GNU.sparse.name": "pickle"}),
}

if __name__ == "__main__":
    write_seeds("npy", {f"{name}.npy": data for name, data in NPY.items()})
    write_seeds("npz", {f"{name}.npz": data for name, data in NPZ.items()})
    write_seeds("zip", {f"{name}.npz": data for name, data in ZIP.items()})
    write_seeds("tar", {f"{name}.pth": data for name, data in TAR.items()})
