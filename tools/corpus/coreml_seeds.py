"""Writes corpus/coreml."""

import gzip
import io
import json
import lzma
import struct
import zipfile

from onnx_seeds import nested, number, packed, tag
from seeds import bundle, write_seeds

BOOL, STRING, F16, F32, F64, I8, I16, I32, I64, I4, U3 = 1, 2, 10, 11, 12, 21, 22, 23, 24, 25, 39
WEIGHTS = "weights/weight.bin"
FOLDER = "Data/com.apple.CoreML/"


def floats(field: int, count: int) -> bytes:
    return nested(field, struct.pack(f"<{count}f", *range(count)))


def doubles(field: int, count: int) -> bytes:
    return nested(field, struct.pack(f"<{count}d", *range(count)))


def entry(field: int, key: str, *value: bytes | str) -> bytes:
    return nested(field, nested(1, key), nested(2, *value))


def model(kind: int, *body: bytes, description: bytes = b"", version: int = 7) -> bytes:
    return number(1, version) + nested(2, description) + nested(kind, *body)


def typed(code: int, shape: list[int]) -> bytes:
    sizes = b"".join(nested(3, nested(1, number(1, size))) for size in shape)
    return nested(2, nested(1, number(1, code), number(2, len(shape)), sizes))


def immediate(code: int, shape: list[int], field: int, *values: bytes) -> bytes:
    return typed(code, shape) + nested(3, nested(1, nested(field, *values)))


def text(string: str) -> bytes:
    return immediate(STRING, [], 4, nested(1, string))


def blob(code: int, shape: list[int], offset: int = 64, path: str = "") -> bytes:
    name = path or "@model_path/" + WEIGHTS
    return typed(code, shape) + nested(5, nested(1, name), number(2, offset))


def operation(kind: str, output: str, *more: bytes) -> bytes:
    return nested(3, nested(1, kind), nested(3, nested(1, output)), *more)


def const(output: str, value: bytes) -> bytes:
    return operation("const", output, entry(5, "name", text(output)), entry(5, "val", value))


def argument(name: str, *values: bytes) -> bytes:
    return entry(2, name, *(nested(1, nested(2, value)) for value in values))


def function(name: str, *operations: bytes) -> bytes:
    return entry(2, name, nested(2, "CoreML6"), entry(3, "CoreML6", *operations))


def program(*operations: bytes, description: bytes = b"") -> bytes:
    return model(502, number(1, 1), function("main", *operations), description=description)


def weight_file(*records: tuple[int, bytes, int], version: int = 2) -> bytes:
    """Each record has a type, its data and its bits of padding."""
    out = struct.pack("<II56x", len(records), version)
    for kind, data, padding in records:
        out += bytes(-len(out) % 64)
        out += struct.pack("<IIQQQ32x", 0xDEADBEEF, kind, len(data), len(out) + 64, padding) + data
    return out


def like_tar() -> bytes:
    """With this count, the signed bytes of the first block add up to a blank TAR checksum."""
    return struct.pack("<I", 66) + weight_file((2, bytes(512), 0))[4:]


def beside(value: bytes, weights: bytes) -> bytes:
    return bundle(program(const("w", value)), {WEIGHTS: weights})


def layer(name: str, kind: int, *params: bytes) -> bytes:
    return nested(1, nested(1, name), nested(3, name + "_out"), nested(kind, *params))


def weights(field: int, count: int) -> bytes:
    return nested(field, floats(1, count))


def dense(*stored: bytes) -> bytes:
    """A network with one matrix of 2 by 3."""
    return model(500, layer("dense", 140, number(1, 3), number(2, 2), nested(20, *stored)))


def quantized(bits: int, *how: bytes) -> bytes:
    return nested(40, number(1, bits), *how)


def linked(name: str, folders: str) -> bytes:
    return model(556, nested(1, nested(1, nested(1, name)), nested(2, nested(1, folders))))


def item(name: str, path: str = "", author: str = "com.apple.CoreML") -> dict[str, str]:
    return {"author": author, "description": "", "name": name, "path": path or f"{author}/{name}"}


def manifest(version: str = "1.0.0", root: str = "m", **items: dict[str, str]) -> bytes:
    entries = {"m": item("model.mlmodel"), "w": item("weights")} | items
    return json.dumps(
        {"fileFormatVersion": version, "itemInfoEntries": entries, "rootModelIdentifier": root}
    ).encode()


FOUR = weight_file((2, struct.pack("<4f", 1, 2, 3, 4), 0))
LIKE_LZMA = struct.pack("<I", 93) + FOUR[4:]
# It fits in the spare bytes of the header, and joblib would unpickle it.
SECOND_STREAM = lzma.compress(b"cos\ngetcwd\n)R.", lzma.FORMAT_ALONE).ljust(46, b"\0")
ONE = const("one", immediate(F32, [], 1, floats(1, 1)))


def package(own: bytes, root: bytes = program(const("w", blob(F32, [2, 2])))) -> bytes:
    return bundle(own, {FOLDER + "model.mlmodel": root, FOLDER + WEIGHTS: FOUR})


def zipped(files: dict[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


def gzip_as_weights(content: bytes) -> bytes:
    """Gzip's time is the version of a weight file, and its extra field holds the record."""
    header = b"\x1f\x8b\x08\x04\2\0\0\0\0\3" + struct.pack("<H", len(FOUR) - 12)
    return header + FOUR[12:] + gzip.compress(content, compresslevel=0)[10:]


def feature(field: int, name: str, *kind: bytes) -> bytes:
    return nested(field, nested(1, name), nested(3, *kind))


def deep(levels: int) -> bytes:
    return deep_stage(deep(levels - 1)) if levels else program(ONE)


def deep_stage(stage: bytes) -> bytes:
    return model(202, nested(1, stage))


ARRAY = packed(1, [1, 4]) + number(2, 0x10020)
DESCRIPTION = (
    feature(1, "x", nested(5, ARRAY))
    + feature(1, "image", nested(4, number(1, 8), number(2, 8)))
    + feature(10, "label", nested(3))
    + feature(13, "cache", nested(8, nested(1, ARRAY)))
    + nested(20, nested(1, "main"), feature(2, "x", nested(5, ARRAY)))
    + nested(100, nested(1, "about"), nested(3, "me"), entry(100, "a", "1"), entry(100, "b", "2"))
)
LABEL = nested(1, immediate(I64, [], 5, packed(1, [7])))
PAIR = immediate(I32, [2], 2, packed(1, [1, -1]))
GATES = weights(1, 6) + weights(20, 4) + weights(40, 2)
SIZES = number(1, 3) + number(2, 2)
KERNEL_3D = (
    number(1, 2) + number(2, 4) + number(10, 2) + number(20, 1) + number(21, 1) + number(22, 1)
)
CUSTOM = [entry(5, "name", text("c")), entry(5, "class_name", text("Mine"))]

MODELS = {
    "ok.immediates": program(
        ONE,
        const("ints", PAIR),
        const("shorts", immediate(I16, [2], 2, number(1, 1), number(1, -2))),
        const("flags", immediate(BOOL, [3], 3, packed(1, [0, 1, 256]))),
        const("halves", immediate(F16, [2], 7, nested(1, b"\0\x3c\0\x40"))),
        const("doubles", immediate(F64, [2], 6, doubles(1, 1), doubles(1, 1))),
        const("tagged", immediate(F32, [1], 1, tag(1, 5), bytes(4))),
        const("nibbles", immediate(I4, [3], 7, nested(1, b"\x8f\x07"))),
        const("empty", immediate(F32, [0], 1)),
        const("mode", text("valid")),
        operation("concat", "both", argument("values", PAIR, PAIR), argument("axis", PAIR)),
        operation("classify", "label", argument("classes", nested(3, nested(3, LABEL, LABEL)))),
        operation("cond", "branch", nested(4, const("inner", PAIR)), nested(4)),
        description=DESCRIPTION,
    ),
    "ok.blobs": bundle(
        program(const("b", blob(U3, [3], 192)), const("a", blob(F16, [2])), ONE),
        {WEIGHTS: weight_file((1, b"\0\x3c\0\x40", 77), (12, b"\xd1\x01", 7))},
    ),
    "ok.odd_places": model(502, entry(4, "val", nested(3, nested(2, nested(1, PAIR))))),
    "ok.listed_float": program(
        const("list", nested(3, nested(3, LABEL, nested(1, immediate(F32, [], 1, floats(1, 1))))))
    ),
    "ok.repeated_fields": number(1, 7) * 4 + model(900),
    "ok.kind_first": nested(900) + number(1, 7),
    "ok.kind_between": model(900) + number(10, 1),
    "ok.functions": model(502, number(1, 1), function("a", ONE), function("b", ONE)),
    "ok.pipeline": model(
        200,
        nested(
            1,
            nested(1, model(604, doubles(1, 2), doubles(2, 2))),
            nested(1, model(400, nested(1, doubles(1, 2)), doubles(2, 1))),
            nested(2, "scale"),
        ),
    ),
    "ok.mapping": model(606, nested(2, nested(1, number(1, 1)), nested(1, number(1, 2)))),
    "ok.network": model(
        500,
        layer("conv", 100, SIZES, packed(20, [1, 1]), weights(90, 6), weights(91, 3)),
        layer("deconv", 100, number(1, 1), number(2, 1), number(60, 1), weights(90, 9), nested(91)),
        layer("conv3d", 1471, KERNEL_3D, weights(60, 4)),
        layer("deconv3d", 1471, KERNEL_3D, number(86, 1), weights(60, 4)),
        layer("dense", 140, SIZES, nested(20, nested(2, bytes(12))), weights(21, 2)),
        layer("norm", 160, number(1, 2), weights(15, 2)),
        layer("prelu", 130, nested(25, weights(1, 2))),
        layer("scale", 245, packed(1, [2]), weights(2, 2), packed(4, [1]), weights(5, 1)),
        layer("rnn", 400, SIZES, weights(30, 6), weights(31, 4)),
        layer("lstm", 430, SIZES, nested(20, GATES), nested(20, GATES)),
        layer("up", 210, floats(7, 2)),
        layer("if", 605, nested(1, layer("constant", 290, packed(1, [1, 2]), weights(2, 2)))),
        nested(2, nested(11, floats(1, 3))),
    ),
    "coreml-compressed.palette": program(
        operation("constexpr_lut_to_dense", "w", argument("lut", PAIR), entry(5, "shape", PAIR)),
        operation("constexpr_cast", "v", entry(5, "val", PAIR)),
    ),
    "coreml-compressed.table": dense(
        nested(30, b"\x1b\xe0"), quantized(2, nested(102, floats(1, 4)))
    ),
    "coreml-compressed.signed": dense(
        nested(31, bytes(6)), quantized(8, nested(101, floats(1, 1)))
    ),
    "coreml-structure.short_table": dense(nested(30, bytes(2)), quantized(2, nested(102))),
    "coreml-structure.bits": dense(nested(30, bytes(6)), quantized(9)),
    "coreml-structure.signed_bits": dense(nested(31, bytes(3)), quantized(4)),
    "coreml-structure.two_types": dense(floats(1, 6), nested(2, bytes(12))),
    "coreml-structure.no_kind": number(1, 4) + nested(2, DESCRIPTION),
    "coreml-structure.rank": program(const("w", PAIR + nested(2, nested(1, number(2, 3))))),
    "coreml-structure.open_shape": program(
        const("w", PAIR + nested(2, nested(1, number(2, 2), nested(3, nested(2)))))
    ),
    "byte-length.values": program(const("w", immediate(I32, [3], 2, packed(1, [1])))),
    "byte-length.strings": program(const("w", immediate(STRING, [], 4))),
    "byte-length.packed": program(const("w", immediate(U3, [9], 7, nested(1, bytes(3))))),
    "byte-length.wraps": program(const("w", immediate(I4, [1 << 62], 7, nested(1)))),
    "byte-length.layer": dense(floats(1, 5)),
    "byte-length.record": beside(blob(F32, [5]), FOUR),
    "coreml-blob.version": beside(blob(F32, [4]), weight_file(version=1) + FOUR[64:]),
    "coreml-blob.offset": beside(blob(F32, [4], 65), FOUR),
    "coreml-blob.type": beside(blob(I32, [4]), FOUR),
    "coreml-blob.padding": beside(blob(I4, [3]), weight_file((8, bytes(2), 0))),
    "truncated.header": beside(blob(F32, [4]), FOUR[:8]),
    "truncated.record": beside(blob(F32, [4], (1 << 64) - 1), FOUR),
    "truncated.data": beside(blob(F32, [4]), FOUR[:-1]),
    "truncated.description": program(description=DESCRIPTION)[:40],
    "truncated.model": program(ONE)[:-3],
    "zero-filled.weights": beside(blob(F32, [4]), bytes(4096)),
    "missing-file.weights": program(const("w", blob(F32, [4]))),
    "unaccounted-bytes.records": beside(blob(I8, [1], 192), weight_file(*[(4, b"a", 0)] * 3)),
    "unsafe-path.parent": program(const("w", blob(F32, [4], path="@model_path/../w.bin"))),
    "unsafe-path.unanchored": program(const("w", blob(F32, [4], path="w.bin"))),
    "unsafe-path.then_damage": program(const("w", blob(F32, [4], path="/w.bin"))) + b"\x07",
    "unsafe-path.search": linked("a.mlmodelc", "/tmp:."),
    "unsafe-path.bundle": linked("a.mlmodelc", ".:$BUNDLE_MAIN"),
    "coreml-linked-model.beside": linked("a.mlmodelc", "."),
    "coreml-custom-class.model": model(555, nested(10, "Mine"), entry(30, "a", nested(60, "b"))),
    "coreml-custom-class.layer": model(
        500, layer("c", 500, nested(10, "Mine"), nested(20, nested(30, "own")))
    ),
    "coreml-custom-class.operation": program(operation("custom_layer", "c", *CUSTOM)),
    "coreml-custom-class.nameless": program(operation("custom_layer", "c")),
    "coreml-operator.builder": program(operation("placeholder", "x")),
    "coreml-unread.trees": model(302, nested(1, nested(1))),
    "coreml-unread.serialized": model(3000),
    "coreml-unread.new_kind": model(4000),
    "coreml-unread.new_layer": model(500, layer("new", 4000)),
    "coreml-unread.wrong_field": program(const("w", immediate(F16, [1], 1, floats(1, 1)))),
    "coreml-unread.flag_bytes": program(const("w", immediate(BOOL, [1], 7, nested(1, "a")))),
    "coreml-unread.digits": program(const("w", immediate(F32, [], 7, nested(1, "1234")))),
    "coreml-unread.flag_blob": program(const("w", blob(BOOL, [1]))),
    "coreml-unread.no_value": program(const("w", typed(F32, [1]))),
    "unsupported-dtype.new": program(const("w", immediate(99, [], 7))),
    "unsupported-dtype.untyped": program(const("w", nested(3, nested(1)))),
    "unsupported-dtype.untyped_blob": program(const("w", nested(5, nested(1, "@model_path/w")))),
    "coreml-unread.wire_type": nested(1) + model(900),
    "unsupported-version.model": model(900, version=99),
    "unsupported-version.program": model(502, number(1, 2)),
    "duplicate-name.function": model(502, function("main", ONE), function("main")),
    "name-collision.outputs": program(ONE, ONE),
    "protobuf-limit.deep": deep(50),
}

MANIFESTS = {
    "ok.package": package(manifest(x=item("weights", author="org.example"))),
    "ok.escaped": package(manifest().replace(b"itemInfo", b"\\u0069te\\u006DInfo")),
    "ok.padded": package(b"\xef\xbb\xbf" + b" " * 17000 + manifest()),
    "ok.no_weights": package(manifest(w=item("other"))),
    "other-reading.weights": package(manifest(w=item("weights", "elsewhere"))),
    "unsafe-path.root": package(manifest(m=item("model.mlmodel", "../../model.mlmodel"))),
    "unsafe-path.weights": package(manifest(w=item("weights", "/etc"))),
    "duplicate-name.weights": package(manifest(x=item("weights", "elsewhere"))),
    "unsupported-version.package": package(manifest("2.0.0")),
    "json-schema.root": package(manifest(root="absent")),
    "json-schema.item": package(manifest(x={})),
    "json-syntax.cut": manifest()[:-1],
    "missing-file.root": manifest(),
    "empty-file.root": package(manifest(), b""),
    "unknown-format.list": b'\xef\xbb\xbf["itemInfoEntries"]',
    "unknown-format.foreign": b'{"name": "item\\u0041", "icons": []}',
}

SEEDS = (
    {name + ".mlmodel": data for name, data in MODELS.items()}
    | {name + ".Manifest.json": data for name, data in MANIFESTS.items()}
    | {
        "ok.package.zip": zipped(
            {
                "a.mlpackage/Manifest.json": manifest(),
                f"a.mlpackage/{FOLDER}model.mlmodel": program(const("w", blob(F32, [4]))),
                f"a.mlpackage/{FOLDER}{WEIGHTS}": FOUR,
            }
        ),
        "ok.empty.weight.bin": weight_file(),
        "pickle-dangerous-global.gzip.zip": zipped(
            {
                "a.mlmodel": program(const("w", blob(F32, [4], path="@model_path/w.gz"))),
                "w.gz": gzip_as_weights(zipped({"a.pkl": b"cos\ngetcwd\n)R."})),
            }
        ),
        "ok.empty_as_lzma.mlmodel": beside(blob(F32, [4]), LIKE_LZMA),
        "other-reading.lzma.weight.bin": LIKE_LZMA[:18] + SECOND_STREAM + LIKE_LZMA[64:],
        "ok.empty_as_tar.zip": zipped(
            {"a.mlmodel": program(const("w", blob(F32, [128]))), WEIGHTS: like_tar()}
        ),
        "unsupported-format.alone.weight.bin": FOUR,
        "unsupported-format.compiled.model.mil": b"program(1.0)\n{\n}\n",
    }
)

if __name__ == "__main__":
    write_seeds("coreml", SEEDS)
