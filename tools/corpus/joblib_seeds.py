"""Writes corpus/joblib: pickles with arrays between their opcodes, and NumPy's records."""

import struct
import zlib

from seeds import write_seeds

WRAPPER = b"cjoblib.numpy_pickle\nNumpyArrayWrapper\n"
NDARRAY = b"cnumpy\nndarray\n"
GETCWD = b"cos\ngetcwd\n)R"
ONE_TWO = struct.pack("<2f", 1, 2)


def text(value: str) -> bytes:
    return b"X" + struct.pack("<I", len(value)) + value.encode()


def integer(value: int) -> bytes:
    return b"J" + struct.pack("<i", value)


def dtype(code: str, size: int = -1, flags: int = 0, parts: bytes = b"NNN") -> bytes:
    """`parts` are the subarray, the names and the fields."""
    sizes = integer(size) + integer(-1 if size < 0 else 1) + integer(flags)
    state = b"(K\3" + text("<" if code[0] in "fiu" else "|") + parts + sizes + b"t"
    return b"cnumpy\ndtype\n" + text(code) + b"\x89\x88\x87R" + state + b"b"


def record(size: int, **fields: tuple[bytes, int]) -> bytes:
    names = b"(" + b"".join(map(text, fields)) + b"t"
    entries = b"".join(
        text(name) + kind + integer(at) + b"\x86" for name, (kind, at) in fields.items()
    )
    return dtype(f"V{size}", size, 16, b"N" + names + b"}(" + entries + b"u")


F4 = dtype("f4")
OBJECTS = dtype("O8", flags=63)
FIELDS = {
    "subclass": NDARRAY,
    "shape": b"K\2\x85",
    "order": text("C"),
    "dtype": F4,
    "allow_mmap": b"\x88",
    "numpy_array_alignment_bytes": b"K\x10",
}


def described(make: bytes = WRAPPER + b")\x81", **changes: bytes | None) -> bytes:
    entries = (text(key) + value for key, value in (FIELDS | changes).items() if value is not None)
    return make + b"}(" + b"".join(entries) + b"ub"


def numbers(data: bytes = ONE_TWO, **changes: bytes | None) -> bytes:
    return described(WRAPPER + b")\x81", **changes) + b"\2\xff\xff" + data


def unpadded(data: bytes) -> bytes:
    """As before joblib 1.2, with `data` as an array of bytes."""
    shape = integer(len(data)) + b"\x85"
    return described(dtype=dtype("u1"), shape=shape, numpy_array_alignment_bytes=None) + data


def objects(inner: bytes, make: bytes = WRAPPER + b")\x81") -> bytes:
    return described(make, dtype=OBJECTS, allow_mmap=b"\x89") + inner + b"."


def array(kind: bytes, data: bytes, shape: bytes = b"K\1\x85") -> bytes:
    make = b"cnumpy._core.multiarray\n_reconstruct\n" + NDARRAY + b"K\0\x85C\1b\x87R"
    return make + b"(K\1" + shape + kind + b"\x89" + data + b"tb"


def raw(data: bytes) -> bytes:
    return b"B" + struct.pack("<I", len(data)) + data


def masked(kind: bytes, data: bytes, mask: bytes, is_fortran: bytes = b"\x89") -> bytes:
    make = b"cnumpy.ma.core\n_mareconstruct\n(cnumpy.ma\nMaskedArray\n" + NDARRAY + b"K\0\x85"
    state = b"(K\1K\2\x85" + kind + is_fortran + raw(data) + raw(mask) + b"Nt"
    return make + text("b") + b"tR" + state + b"b"


def saved(*values: bytes) -> bytes:
    return b"\x80\2(" + b"".join(values) + b"l."


# Under joblib this imports numpy.dtype, and under pickle whatever the outer memo has first.
FROM_MEMO = (
    text("numpy") + b"\x94" + b"0h\0" + text("dtype") + b"\x93" + F4[len(b"cnumpy\ndtype\n") :]
)
CLASS_NAME = text("joblib.numpy_pickle") + text("NumpyArrayWrapper") + b"\x94\x93)\x81"
FRAMED = described() + b"N0"
PAIR = dtype("V8", 8, parts=F4 + b"K\2\x85\x86NN")

SEEDS = {
    "ok.numbers": saved(numbers(), numbers(order=text("F"), shape=b"K\1K\2\x86")),
    "ok.long": saved(numbers(bytes(65540), shape=integer(16385) + b"\x85")),
    "ok.text": saved(numbers(b"ab", dtype=dtype("S1", 1))),
    "ok.protocol_0": b"("
    + described(b"ccopy_reg\n_reconstructor\n(" + WRAPPER + b"c__builtin__\nobject\nNtR")
    + b"\1\xff"
    + ONE_TWO
    + b"l.",
    "unnamed-array.twice": saved(numbers()) + saved(numbers()),
    "ok.compressed": zlib.compress(saved(numbers())),
    "ok.objects": saved(objects(array(OBJECTS, b"]" + text("a") + b"a"))),
    "ok.objects_after_numbers": saved(numbers(), objects(array(F4, raw(ONE_TWO[:4])))),
    "ok.stray_class_name": saved(objects(FROM_MEMO, CLASS_NAME)),
    "ok.stray_instance": saved(objects(FROM_MEMO, WRAPPER + b")\x81\x94")),
    "ok.stray_class": saved(objects(FROM_MEMO, WRAPPER + b"\x94)\x81")),
    "ok.stray_call": saved(b"ccollections\nOrderedDict\n)R\x94", objects(FROM_MEMO)),
    "ok.stray_number": saved(b"K\1\x94", objects(FROM_MEMO)),
    "ok.unpadded": saved(unpadded(b"\0\1")),
    "ok.unpadded_call": saved(text("w"), unpadded(b"R" + GETCWD)),
    "ok.unpadded_append": saved(text("w"), unpadded(b"a" + GETCWD)),
    "ok.records": saved(numbers(bytes(32), dtype=record(16, a=(dtype("i8"), 0), b=(PAIR, 8)))),
    "ok.fortran_records": saved(
        numbers(bytes(16), dtype=record(4, a=(F4, 0)), shape=b"K\2K\2\x86", order=text("F"))
    ),
    "pickle-profile.masked": saved(masked(F4, ONE_TWO, b"\0\1")),
    "byte-length.masked": saved(masked(F4, ONE_TWO, b"\0")),
    "byte-length.records": saved(array(record(4, a=(F4, 0)), raw(b"abc"))),
    "unnamed-array.packed_records": saved(
        numbers(bytes(10), dtype=record(5, a=(F4, 0), b=(dtype("u1"), 4)))
    ),
    "unnamed-array.text_records": saved(
        numbers(bytes(16), dtype=record(8, a=(F4, 0), b=(dtype("S4", 4), 4)))
    ),
    "joblib-as-pickle.stray_key": saved(text("labels") + b"\x94", objects(FROM_MEMO)),
    "joblib-as-pickle.stray_capital": saved(text("Labels") + b"\x94", objects(FROM_MEMO)),
    "joblib-as-pickle.other_tensors": saved(objects(array(F4, raw(ONE_TWO[:4])))),
    "joblib-as-pickle.misuse": saved(unpadded(b"Nb\0")),
    "pickle-dangerous-global.in_numbers": saved(unpadded(GETCWD + b".")),
    "pickle-dangerous-global.after_stop": saved(unpadded(b"." + GETCWD + b".")),
    "pickle-dangerous-global.in_objects": saved(numbers(), objects(GETCWD)),
    "pickle-dangerous-global.after_array": saved(numbers(), GETCWD),
    "pickle-dangerous-global.stray_os": saved(text("os") + b"\x94", objects(FROM_MEMO)),
    "pickle-global.in_numbers": saved(unpadded(b"cmy\nModel\n.")),
    "pickle-global.subclass": saved(numbers(subclass=b"cmy\nArray\n")),
    "pickle-misuse.other_field": saved(numbers(allow_mmap=None, read=b"N")),
    "pickle-misuse.state_as_value": saved(described()[:-1] + b"q\1b\2\xff\xff" + ONE_TWO, b"h\1"),
    "pickle-syntax.objects": saved(objects(b"\xff")),
    "pickle-syntax.odd_number_in_objects": saved(numbers(), objects(b"I1_0\n")),
    "truncated.padding": saved(described())[:-2],
    "truncated.numbers": saved(numbers())[:-5],
    "truncated.long": saved(numbers(shape=integer(1 << 20) + b"\x85")),
    "over-limit.memo": saved(unpadded(b"p%d\n" % 2**64)),
    "unsupported-format.mapped_objects": saved(described(dtype=OBJECTS) + b"N."),
    "unsupported-format.nested": saved(numbers(), objects(numbers())),
    "unsupported-format.inside_frame": b"\x80\4\x95"
    + struct.pack("<Q", len(FRAMED))
    + FRAMED
    + b".",
    "unsupported-format.old": saved(WRAPPER.replace(b"NumpyArray", b"NDArray") + b")\x81}b"),
    "unsupported-format.order": saved(numbers(order=text("K"))),
    "unsupported-format.list_shape": saved(numbers(shape=b"]")),
    "unsupported-format.negative": saved(numbers(shape=integer(-1) + b"\x85")),
    "unsupported-format.many_axes": saved(numbers(shape=b"(" + b"K\1" * 65 + b"t")),
    "unsupported-format.many_fields": saved(numbers(shape=b"K\2\x85" + text("shape") + b"K\2\x85")),
    "unsupported-format.no_dtype": saved(numbers(dtype=None)),
    "pickle-misuse.bare_dtype": saved(numbers(dtype=F4[: F4.index(b"(K\3")])),
    "pickle-misuse.dtype_without_code": saved(numbers(dtype=b"cnumpy\ndtype\n)R")),
    "pickle-misuse.unknown_dtype": saved(numbers(dtype=dtype("f3"))),
    "pickle-misuse.tuple_state": saved(WRAPPER + b")\x81)b"),
}

if __name__ == "__main__":
    write_seeds("joblib", {f"{name}.joblib": data for name, data in SEEDS.items()})
