"""Writes corpus/safetensors, corpus/index and corpus/downloads."""

import json
import struct
from typing import Any

from seeds import bundle, write_seeds

BITS = {
    "BOOL": 8, "F4": 4, "F6_E2M3": 6, "F6_E3M2": 6, "U8": 8, "I8": 8, "F8_E5M2": 8, "F8_E4M3": 8,
    "F8_E8M0": 8, "F8_E4M3FNUZ": 8, "F8_E5M2FNUZ": 8, "I16": 16, "U16": 16, "F16": 16, "BF16": 16,
    "I32": 32, "U32": 32, "F32": 32, "C64": 64, "F64": 64, "I64": 64, "U64": 64,
}  # fmt: skip


def entry(dtype: str, shape: list[Any], begin: int, end: int) -> dict[str, Any]:
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def raw(header: bytes, payload: bytes = b"") -> bytes:
    return struct.pack("<Q", len(header)) + header + payload


def file(header: dict[str, Any], payload: bytes | int = b"") -> bytes:
    text = json.dumps(header, separators=(",", ":")).encode()
    data = bytes(range(1, payload + 1)) if isinstance(payload, int) else payload
    return raw(text + b" " * (-len(text) % 8), data)


def every_dtype() -> bytes:
    header, end = {}, 0
    for dtype, bits in BITS.items():
        header[dtype.lower()] = entry(dtype, [2, 2], end, end + bits // 2)
        end += bits // 2
    return file(header, bytes(i * 7 % 256 for i in range(end)))


SMALL = file(
    {
        "__metadata__": {"format": "pt"},
        "weight": entry("F32", [2, 3], 0, 24),
        "bias": entry("F32", [2], 24, 32),
    },
    struct.pack("<8f", 1, 2, 3, 4, 5, 6, 0.5, -0.5),
)
ONE = b'{"dtype":"U8","shape":[1],"data_offsets":[0,1]}'


def u8(begin: int, end: int) -> dict[str, Any]:
    return entry("U8", [end - begin], begin, end)


SAFETENSORS = {
    "ok.small": SMALL,
    "ok.every_dtype": every_dtype(),
    "ok.no_tensors": raw(b"{}"),
    "ok.scalar_and_empty": file(
        {"s": entry("I16", [], 0, 2), "e": entry("F32", [0, 1 << 62], 2, 2)}, 2
    ),
    "ok.largest_number": file({"e": entry("U8", [0, (1 << 64) - 1], 0, 0)}),
    "ok.unordered": file({"b": u8(2, 4), "a": u8(0, 2)}, 4),
    "ok.unaligned": raw(
        json.dumps({"u": u8(0, 1), "f": entry("F32", [1], 1, 5)}).encode(), b"12345"
    ),
    "ok.null_metadata": file({"__metadata__": None, "a": u8(0, 1)}, 1),
    "ok.escapes": file({'é/权😀"\\\n\x1b\0': u8(0, 1), "": u8(1, 2)}, 2),
    "ok.raw_utf8": raw('{"é权😀\\/\\b":'.encode() + ONE + b"}", b"1"),
    "ok.white_space": raw(b' \r\n\t{ "a" :\n' + ONE + b" }\n", b"1"),
    "ok.rank_six": file({"a": entry("U8", [1, 1, 2, 1, 1, 1], 0, 2)}, 2),
    "unknown-field.nested": file(
        {"a": u8(0, 1) | {"x": [{"y": None}, True, False, -1.5e-30, "s"]}}, 1
    ),
    "duplicate-metadata.key": raw(b'{"__metadata__":{"k":"1","k":"2"}}'),
    "truncated.length": b"\x10\0\0",
    "truncated.header": SMALL[:40],
    "truncated.payload": SMALL[:-1],
    "truncated.huge_length": b"\xff" * 8 + SMALL[8:],
    "trailing-bytes.one": SMALL + b"\0",
    "overlap.shared": file({"a": u8(0, 2), "b": u8(1, 3)}, 3),
    "overlap.empty_inside": file({"a": u8(0, 2), "b": u8(1, 1)}, 2),
    "gap.between": file({"a": u8(0, 1), "b": u8(2, 3)}, 3),
    "gap.first": file({"a": u8(1, 2)}, 2),
    "byte-length.short": file({"a": entry("F32", [2], 0, 4)}, 4),
    "byte-length.backwards": file({"a": entry("U8", [1], 1, 0)}),
    "byte-length.wraps_around": file({"a": entry("U8", [2**64 - 1], 1, 0)}),
    "byte-length.half_byte": file({"a": entry("F4", [3], 0, 2)}, 2),
    "shape-overflow.elements": file({"a": entry("U8", [1 << 32, 1 << 32], 0, 0)}),
    "shape-overflow.bytes": file({"a": entry("F32", [1 << 62], 0, 0)}),
    "duplicate-name.twice": raw(b'{"a":' + ONE + b',"a":' + ONE + b"}", b"1"),
    "duplicate-name.escaped": raw(b'{"a":' + ONE + b',"\\u0061":' + ONE + b"}", b"1"),
    "unsupported-dtype.future": file({"a": entry("F3", [8], 0, 3), "b": u8(3, 4)}, 4),
    "invalid-utf8.name": raw(b'{"\xc0\xaf":' + ONE + b"}", b"1"),
    "over-limit.rank": file({"a": entry("U8", [1] * 65, 0, 1)}, 1),
    "json-syntax.empty_header": raw(b"", b"1"),
    "json-syntax.nul_padding": raw(b"{}\0\0"),
    "json-syntax.byte_order_mark": raw(b"\xef\xbb\xbf{}"),
    "json-syntax.lone_surrogate": raw(b'{"\\ud800":' + ONE + b"}", b"1"),
    "json-syntax.trailing_comma": raw(b'{"a":' + ONE + b",}", b"1"),
    "json-syntax.leading_zero": raw(b'{"a":' + ONE.replace(b"[1]", b"[01]") + b"}", b"1"),
    "json-schema.array": raw(b"[]"),
    "json-schema.float_dimension": file({"a": entry("U8", [1.0], 0, 1)}, 1),
    "json-schema.negative_dimension": file({"a": entry("U8", [-1], 0, 1)}, 1),
    "json-schema.huge_dimension": file({"a": entry("U8", [1 << 64], 0, 1)}, 1),
    "json-schema.three_offsets": file({"a": u8(0, 1) | {"data_offsets": [0, 1, 1]}}, 1),
    "json-schema.missing_field": file({"a": {"dtype": "U8", "shape": []}}),
    "json-schema.repeated_field": raw(b'{"a":{"dtype":"I8",' + ONE[1:] + b"}", b"1"),
    "json-schema.repeated_metadata": raw(b'{"__metadata__":{},"__metadata__":{}}'),
    "json-schema.number_in_metadata": file({"__metadata__": {"epoch": 3}}),
    "json-schema.deep": raw(b'{"a":{"x":' + b"[" * 130 + b"]" * 130 + b"}}"),
}

SHARDS = {"1.safetensors": file({"a": u8(0, 2)}, 2), "2.safetensors": file({"b": u8(0, 1)}, 1)}
PLACES = {"a": "1.safetensors", "b": "2.safetensors"}


def index(weight_map: dict[str, Any], total_size: int = 3, **shards: bytes) -> bytes:
    document = {"metadata": {"total_size": total_size}, "weight_map": weight_map}
    return bundle(json.dumps(document, indent=2).encode(), SHARDS | shards)


INDEX = {
    "ok.two_shards": index(PLACES),
    "ok.dot_slash": index(PLACES | {"b": "./2.safetensors"}),
    "byte-order-mark.edited": b"\xef\xbb\xbf" + index(PLACES),
    "total-size.file_sizes": index(PLACES, total_size=131),
    "unlisted-tensor.extra": index({"a": "both"}, 2, both=file({"a": u8(0, 1), "c": u8(1, 2)}, 2)),
    "missing-tensor.absent": index(PLACES | {"c": "1.safetensors"}),
    "missing-tensor.swapped": index({"a": "2.safetensors", "b": "1.safetensors"}),
    "missing-file.shard": index(PLACES | {"c": "3.safetensors"}),
    "missing-file.empty_name": index(PLACES | {"c": ""}),
    "duplicate-name.two_shards": index(
        PLACES | {"c": "c"}, c=file({"a": u8(0, 1), "c": u8(1, 2)}, 2)
    ),
    "duplicate-name.in_index": bundle(
        b'{"weight_map":{"a":"1.safetensors","a":"1.safetensors"}}', SHARDS
    ),
    "truncated.shard": index({"weight": "cut", "bias": "cut"}, cut=SMALL[:-4]),
    "lfs-pointer.shard": index({"a": "p"}, p=b"version https://git-lfs.github.com/spec/v1\n"),
    "unsafe-path.parent": index(PLACES | {"b": "../2.safetensors"}),
    "unsafe-path.absolute": index(PLACES | {"b": "/2.safetensors"}),
    "unsafe-path.hidden": index(PLACES | {"b": ".git/config"}),
    "shard-format.nested_index": index({"a": "i"}, i=b'{"weight_map":{"a":"i"}}'),
    "shard-format.no_shards": index({}),
    "json-schema.no_weight_map": b'{"metadata":null}',
    "json-schema.shard_list": index({"a": ["1.safetensors"]}),
    "json-syntax.cut": index(PLACES)[:70],
    "invalid-utf8.utf16": '{"weight_map":{}}'.encode("utf-16"),
}

DOWNLOADS = {
    "empty-file.nothing.safetensors": b"",
    "lfs-pointer.clone.safetensors": b"version https://git-lfs.github.com/spec/v1\noid sha256:"
    + b"0" * 64
    + b"\nsize 1024\n",
    "html-page.login.bin": b"\xef\xbb\xbf\n<!DOCTYPE html>\n<html><body>Sign in</body></html>\n",
    "error-text.plain.safetensors": b"Entry not found",
    "error-text.json.bin": b'{"error":"Invalid username or password."}',
    "zero-filled.reserved.safetensors": bytes(5000),
    "unknown-format.noise.safetensors": bytes(range(255, 191, -1)),
    "extension-mismatch.renamed.index.json": SMALL,
}

if __name__ == "__main__":
    write_seeds("safetensors", {f"{name}.safetensors": data for name, data in SAFETENSORS.items()})
    write_seeds("index", {f"{name}.index.json": data for name, data in INDEX.items()})
    write_seeds("downloads", DOWNLOADS)
