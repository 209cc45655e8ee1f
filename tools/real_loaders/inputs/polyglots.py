"""Makes one file out of two: a host that tensorgate should recognize, and a guest in its bytes."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import replace

from real_loaders.inputs import arrays, checkpoints, codecs, flat, tars, zips
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.opcodes import counted
from real_loaders.inputs.payload import DTYPES, Payload, Weight

Writer = Callable[[Choices, Payload], bytes]
Carrier = Callable[[Choices, Payload, bytes, bytes], bytes]
WRITERS: dict[str, Writer] = {
    "pickle": arrays.bare_pickle,
    "legacy": checkpoints.legacy_checkpoint,
    "zip": checkpoints.zip_checkpoint,
    "tar": checkpoints.tar_checkpoint,
    "joblib": arrays.compressed_pickle,
    "npy": arrays.npy,
    "npz": arrays.npz,
    "safetensors": flat.safetensors,
    "onnx": flat.onnx,
    "gguf": flat.gguf,
}
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        \0\0"
STREAMS = ("pickle", "legacy")


def as_bytes(data: bytes) -> Weight:
    return Weight("cargo", DTYPES["I8"], (len(data),), data)


CARRIERS: dict[str, Carrier] = {
    "safetensors": flat.safetensors,
    "gguf": flat.gguf,
    "onnx": flat.onnx,
    "npy": lambda c, _, note, cargo: arrays.npy(c, Payload((as_bytes(note + cargo),) * 2)),
    "pickle": lambda c, _, note, cargo: b"\x80\x03" + counted(b"B", 4, note + cargo) + b".",
    "text": lambda c, _, note, cargo: c.any("start", [b"# ", b"/", b'{"a":"']) + note + cargo,
    "sidecar": lambda c, _, note, cargo: APPLE_DOUBLE + note + cargo,
}


def stream_in_safetensors(c: Choices, host: Payload, guest: bytes) -> bytes:
    """The header's length reads as opcodes that skip to the tensors' data."""
    lead = c.odd("lead", b"V", [b"(V", b"NV", b"U\x08", b"C\x08", b"B\x14", b"T\x14"], 0.4)
    if lead.endswith(b"V"):
        return flat.safetensors(c, host, b"", b"\n0" + guest, lead)
    # A counted string ends within the header, where a line then starts.
    note = b"V" * 8
    lead = lead[:1] + bytes([28 if lead[:1] in b"UC" else 25])
    return flat.safetensors(c, host, note, b"\n00" + guest, lead)


def stream_in_onnx(c: Choices, host: Payload, guest: bytes) -> bytes:
    """A varint field reads as opcodes that skip into the doc string."""
    model = flat.onnx(c, host)
    tag = c.odd("lead", b"(", [b"\x80\x02", b"\x88\x30", b"\x80\x04"], 0.3)
    if c.flag("ends_at_once", 0.25):
        # The doc string's tag is DUP, and its length is STOP.
        return tag + c.any("value", [b"]", b"N", b"}"]) + flat.field(6, bytes(ord("."))) + model
    return tag + b"V" + flat.field(6, b"\n0" + guest) + model


def compressed_in_onnx(c: Choices, host: Payload, guest: bytes) -> bytes:
    """A compressor's magic reads as a field that ONNX does not define."""
    model = flat.onnx(c, host)
    if c.flag("zfile", 0.5):
        return codecs.as_zfile(c, guest).ljust(2 + ord("F"), b"\0") + model
    # The header of a stored block starts a fixed64 field, and the checksum ends the doc string.
    data = b"NNNV" + flat.field(6, b"\n" + guest[:60_000] + bytes(4))[:-4]
    block = b"\x79" + struct.pack("<HH", len(data), len(data) ^ 0xFFFF) + data
    return b"\x78\x01" + block + struct.pack(">I", zlib.adler32(data)) + model


def tar_in(carrier: Carrier, c: Choices, host: Payload, guest: bytes) -> bytes:
    """The host's first block becomes the header of a member that reaches up to the guest."""
    space = b"\xa5" * (len(guest) + tars.BLOCK)
    data = bytearray(carrier(c, host, b"0" * tars.BLOCK, space))
    start = -(-data.find(space) // tars.BLOCK) * tars.BLOCK
    data[start : start + len(guest)] = guest
    data[124:136] = c.odd("size_field", b"%012o", [b"%11o ", b"0o%010o", b"+%011o"]) % max(
        0, start - tars.BLOCK
    )
    form = c.odd("checksum_field", b"%06o", tars.CHECKSUM_FORMS, 0.4)
    data[: tars.BLOCK] = tars.with_checksum(bytes(data[: tars.BLOCK]), c.flag("signed_sum"), form)
    return bytes(data)


def file_in_storage(c: Choices, host: Payload, guest: bytes) -> bytes:
    """A checkpoint's storage is a file to any other reader of ZIP archives."""
    weights = (replace(as_bytes(guest), name="w"), host.weights[1])
    return checkpoints.zip_checkpoint(c, Payload(weights))


def shared_archive(c: Choices, host: Payload, guest: Payload) -> bytes:
    """One ZIP archive with the members of a checkpoint and those of an `.npz`."""
    torch = {f"a/{name}": data for name, data in checkpoints.zip_members(c, host).items()}
    root = c.any("arrays_in", ["", "a/", "a/data/"])
    numpy = {root + n: data for n, data in arrays.npz_members(c.within("guest"), guest).items()}
    files = torch | numpy if c.any("checkpoint_first", [True, False]) else numpy | torch
    return zips.plain([zips.Member(name.encode(), data) for name, data in files.items()])


def polyglot(c: Choices, host: Payload, guest: Payload) -> tuple[bytes, str, str]:
    """The file, and the formats of its host and its guest."""

    def write(*formats: str) -> tuple[bytes, str]:
        name = c.trait("guest", formats)
        return WRITERS[name](c.within("guest"), guest), name

    method = c.trait("method", METHODS)
    if method == "shared_archive":
        return shared_archive(c, host, guest), "zip", "npz"
    if method == "tar":
        name = c.any("host", list(CARRIERS))
        return tar_in(CARRIERS[name], c, host, write("tar")[0]), name, "tar"
    if method == "appended":
        name, (data, inner) = c.any("host", list(WRITERS)), write(*WRITERS)
        return WRITERS[name](c, host) + data, name, inner
    embed, name, formats = EMBEDDINGS[method]
    data, inner = write(*formats)
    return embed(c, host, data), name, "joblib" if embed is compressed_in_onnx else inner


EMBEDDINGS = {
    "in_safetensors": (stream_in_safetensors, "safetensors", STREAMS),
    "in_onnx": (stream_in_onnx, "onnx", STREAMS),
    "compressed_in_onnx": (compressed_in_onnx, "onnx", ("pickle",)),
    "in_storage": (file_in_storage, "zip", ("npy",)),
}
METHODS = (*EMBEDDINGS, "in_safetensors", "in_safetensors", "tar", "shared_archive", "appended")
