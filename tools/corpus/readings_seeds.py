"""Writes corpus/readings and corpus/folder: files that loaders read in different ways."""

import io
import json
import struct
import zipfile
import zlib

from onnx_seeds import external, holding, inline
from seeds import bundle, write_seeds

GETCWD = b"cos\ngetcwd\n)R."
MAGIC = b"\x8a\x0a" + (0x1950A86A20F9469CFC6C).to_bytes(10, "little")
LEGACY_REST = b"M\xe9\x03.}.(Vstorage\nctorch\nByteStorage\nV0\nVcpu\nK\x01NtQ.(V0\nl."
LEGACY_DATA = struct.pack("<qB", 1, 7)
EMPTY_BLOCK = b"\0\0\0\xff\xff"
ARRAY = b"\x93NUMPY\1\0\x38\0{'descr': '|u1', 'fortran_order': False, 'shape': (1,)}\n\7"


def safetensors(payload: bytes, header_bytes: int = 72) -> bytes:
    entry = {"dtype": "U8", "shape": [len(payload)], "data_offsets": [0, len(payload)]}
    header = json.dumps({"w": entry}, separators=(",", ":")).encode().ljust(header_bytes)
    return struct.pack("<Q", len(header)) + header + payload


def also_pickle(opcodes: bytes) -> bytes:
    """The header's length is the opcode for a line of text, which ends in the payload."""
    return safetensors(b"\n0" + opcodes, ord("V"))


def archive(members: dict[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as written:
        for name, data in members.items():
            written.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


READINGS = {
    "ok.padded_magic.pt": b"N0\x8a\x0b" + MAGIC[2:] + b"\0." + LEGACY_REST + LEGACY_DATA,
    "ok.zlib_header.safetensors": safetensors(b"a", 0x178),
    "ok.lzma_header.safetensors": safetensors(b"a", 0x5D),
    "two-models.legacy.bin": also_pickle(MAGIC + b"." + LEGACY_REST + LEGACY_DATA),
    "two-models.pickle.onnx": b"(]2\x2e" + bytes(0x2E) + holding(inline("w")),
    "other-reading.archive.keras": safetensors(archive({"config.json": b"{}"})),
    "over-limit.memo.bin": also_pickle(b"Np%d\n" % 2**64 + GETCWD),
    "pickle-computed-global.ids.bin": also_pickle(b"(Vmodule\nVos\nNNtQVgetcwd\n\x93)R."),
    "pickle-dangerous-global.unended.bin": also_pickle(b"(ios\ngetcwd!"),
    "pickle-dangerous-global.array.npz": archive(
        {"m/data.pkl": b"N.", "a": ARRAY.replace(b"|u1'", b"|O' ")[:-1] + GETCWD}
    ),
    "unsupported-format.arrays.joblib": b"cjoblib.numpy_pickle\nNumpyArrayWrapper\n)\x81}b\xff",
    "pickle-dangerous-global.late.z": b"\x78\x9c" + EMPTY_BLOCK * 900 + zlib.compress(GETCWD)[2:],
    "unsupported-format.old.z": b"ZF" + b"+f".ljust(19) + zlib.compress(GETCWD),
    "other-reading.archive.skops": safetensors(archive({"schema.json": b"{}"})),
    "unsupported-format.ncnn.param": b"7767517\n1 1\n",
    "unsupported-format.manifest.ocdbt": b"\x0c\xdb\x3a\x2a" + bytes(8),
}

WEIGHTS = {"model.safetensors": safetensors(b"a")}
NAMES_DATA = holding(external("w", "weights.bin"))
FOLDERS = {
    "data": bundle(NAMES_DATA, {"weights.bin": b"\x80\x02\xff\0\0\0\0\0"}),
    "pickle_as_data": bundle(NAMES_DATA, {"weights.bin": GETCWD}),
    "linked_data": bundle(NAMES_DATA, {"weights.bin": b"->blob", "blob": b"\1" * 8}),
    "link_out": bundle(NAMES_DATA, {"weights.bin": b"->.."}),
    "link_out_with_roots": bundle(NAMES_DATA, {"weights.bin": b"->..", "ab": b""}),
    "dangling_link": bundle(NAMES_DATA, {"weights.bin": b"->gone"}),
    "looping_link": bundle(NAMES_DATA, {"weights.bin": b"->weights.bin"}),
    "folder_as_data": bundle(NAMES_DATA, {"weights.bin": b"/"}),
    "archives": bundle(
        b"", WEIGHTS | {"a.jar": archive({"a": b"1"}), "b.pt": archive({"a": b"1"}), "c.zip": b"\1"}
    ),
    "words": bundle(b"", WEIGHTS | {"labels.txt": b"car\ntruck\ncyclist\nvan\nbus\n"}),
    "sidecar": bundle(b"", WEIGHTS | {"._a.pt": b"\0\5\26\7\0\2\0\0"}),
    "path_file": bundle(b"", WEIGHTS | {"a.pth": b"/srv/src\nimport os\n"}),
    "template": bundle(b"", WEIGHTS | {"tokenizer_config.json": b'{"chat_template": "{{ a }}"}'}),
    "shards": bundle(b"", WEIGHTS | {"i": b'{"weight_map": {"w": "model.safetensors"}}'}),
}

if __name__ == "__main__":
    write_seeds("readings", READINGS)
    write_seeds("folder", {f"raw.{name}.bundle": data for name, data in FOLDERS.items()})
