"""Writes corpus/wrapped, members and unpack: models in archives and compressed streams.

Run it after the generators of the models that it packs.
"""

import bz2
import gzip
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable

from archive_seeds import CALLS_OS, MATRIX, OBJECTS, archive, patch, tar
from seeds import CORPUS, bundle, write_seeds


def seed(path: str) -> bytes:
    return (CORPUS / path).read_bytes()


def files(path: str) -> dict[str, bytes]:
    """The files of a seed that is a bundle."""
    first, *siblings = seed(path).split(b"\n@@file ")
    named = (sibling.partition(b"@@\n") for sibling in siblings)
    return {path.partition("/")[2]: first} | {name.decode(): data for name, _, data in named}


def zipped(members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    return archive(list(members.items()), method=method)


def tarred(members: dict[str, bytes]) -> bytes:
    return tar([(f"./{name}", data) for name, data in members.items()])


def gzipped(data: bytes) -> bytes:
    return gzip.compress(data, mtime=0)


def lz4(data: bytes) -> bytes:
    """A frame of one block that is stored as it is."""
    return (
        b"\x04\x22\x4d\x18\x60\x40\x82" + struct.pack("<I", len(data) | 1 << 31) + data + bytes(4)
    )


def zstd(data: bytes, window: int = 0x38) -> bytes:
    """The same. `window` is the frame's Window_Descriptor."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\0" + bytes([window]) + block + data


def nested(data: bytes, levels: int) -> bytes:
    return nested(zipped({"inner": data}), levels - 1) if levels else data


CODECS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzipped,
    "zlib": zlib.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0),
    "lz4": lz4,
    "zstd": zstd,
}
PICKLE = b"\x80\x02}X\x01\0\0\0aK\x01s."
WEIGHTS = {"model.safetensors": seed("safetensors/ok.small.safetensors")}
CHECKPOINT = seed("torch/ok.views.pt")
STORED = zipped(WEIGHTS, zipfile.ZIP_STORED)
NEMO = {"model_config.yaml": b"target: a.B\n", "model_weights.ckpt": CHECKPOINT}

WRAPPED = {f"ok.{name}.joblib": compress(PICKLE) for name, compress in CODECS.items()} | {
    "ok.stored.zip": STORED,
    "ok.folder_entry.zip": zipped({"model/": b""} | WEIGHTS),
    "ok.checkpoint.tar.gz": gzipped(tarred({"m.pt": CHECKPOINT, "README.md": b"A model.\n"})),
    "ok.two_models.tar": tarred(WEIGHTS | {"b/w.npy": MATRIX}),
    "ok.shards.zip": zipped(files("index/ok.two_shards.index.json")),
    "ok.two_streams.pkl.gz": gzipped(PICKLE[:4]) + gzipped(PICKLE[4:]) + bytes(9),
    "bad-compression.checksum.gz": gzipped(PICKLE)[:-8] + bytes(8),
    "bad-compression.trailing.xz": CODECS["xz"](PICKLE) + b"\xff" * 16,
    "bad-crc.member.zip": patch(STORED, STORED.index(b"PK\1\2") - 1, b"\xff"),
    "duplicate-name.spelling.zip": zipped(WEIGHTS | {"a/b": b"1", "a//b": b"2"}),
    "truncated.stream.bz2": bz2.compress(PICKLE)[:-5],
    "over-limit.window.zst": zstd(PICKLE, window=0xA8),
    "nested-archive.seven_levels.zip": nested(PICKLE, 7),
    "ok.skippable_frame.pkl.zst": b"P*M\x18\1\0\0\0x" + zstd(PICKLE),
    "bad-compression.after_zeros.bz2": bz2.compress(PICKLE) + bytes(4) + bz2.compress(CALLS_OS),
    "zip-link.member.zip": patch(STORED, STORED.index(b"PK\1\2") + 40, b"\xff\xa1"),
    "zip-ambiguous.version.zip": zipped(WEIGHTS | {"config.json;1": b"{}"}),
    "tar-structure.joined.tar": tarred(WEIGHTS) + tarred({"m.pkl": CALLS_OS}),
    "tar-structure.slash.tar": tarred(WEIGHTS | {"notes/": b"x"}),
    "unscanned-bytes.ends_in_zip.pth": tarred(WEIGHTS | {"n": b"\xff" + zipped({"m": PICKLE})}),
    "nested-archive.after_array.npy": MATRIX + STORED,
    "tar-first-name.config.tar": tar([("config.json", b"{\n}\n"), *WEIGHTS.items()]),
    "pickle-dangerous-global.member.zip": zipped(WEIGHTS | {"notes.txt": CALLS_OS}),
    "unchecked-configuration.plain.nemo": tarred(NEMO),
    "unchecked-configuration.compressed.nemo": gzipped(tarred(NEMO)),
    "unchecked-configuration.baselines.zip": zipped({"data": b"{}", "policy.pth": CHECKPOINT}),
    "unknown-archive.schema.skops": zipped({"schema.json": b"{}"}),
    "missing-file.shard.zip": zipped({"m.index.json": b'{"weight_map": {"w": "a.bin"}}'}),
    "unknown-archive.data.xlsx": zipped({"[Content_Types].xml": b"<a/>", "xl/p.bin": b"\1\2"}),
}

MEMBERS = {
    "repository": WEIGHTS
    | {
        "config.json": b'{"auto_map": {}}',
        "labels.txt": b"cat\ndog\n",
        "._model.safetensors": b"\0\5\26\7\0\2\0\0",
        "a.pth": b"/srv/src\nimport os\n",
    },
    "models": WEIGHTS | {"m.pt": CHECKPOINT, "o.npy": OBJECTS, "bad.gguf": b"GGUF"},
    "shards": files("index/ok.two_shards.index.json"),
    "split": files("gguf/ok.split-00001-of-00002.gguf"),
    "external": files("onnx/ok.external.onnx"),
    "nemo": NEMO,
}


def reads(offsets: Iterable[int]) -> bytes:
    return b"".join(struct.pack("<HB", offset, 200) for offset in offsets)


ORDERS = {
    "backwards": reads([*range(65000, 30000, -2100)] * 6),
    "two_passes": reads([30000, 0, 10000, 40000, 20000, 50000, 41000, 60000]),
}
# A recipe is a codec, a size of budget and a length; then an offset and a length for each read.
UNPACK = {f"raw.{name}": compress(b"abc" * 999) for name, compress in CODECS.items()} | {
    f"raw.{name}_{codec}_{memory}": struct.pack("<BBH", codec, memory, 65535) + order
    for name, order in ORDERS.items()
    for codec, memory in [(0, 2), (0, 9), (2, 7), (3, 0), (4, 5), (5, 9), (6, 4), (6, 5)]
}

if __name__ == "__main__":
    write_seeds("wrapped", WRAPPED)
    write_seeds(
        "members",
        {
            f"raw.{name}_{wrapper}.bundle": bundle(bytes([wrapper]), members)
            for index, (name, members) in enumerate(MEMBERS.items())
            for wrapper in (index % 2, 2 + index % 3)
        },
    )
    write_seeds("unpack", UNPACK)
