"""Writes corpus/torchlean."""

import math
import struct

from seeds import write_seeds


def u64(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def tensor(shape: list[int], data: bytes) -> bytes:
    return u64(len(shape), *shape, math.prod(shape)) + data


def state(suffix: str, *tensors: bytes) -> bytes:
    tag = f"torchlean_state_{suffix}".encode()
    return b"TLSTATE" + u64(1, len(tag)) + tag + u64(len(tensors)) + b"".join(tensors)


def f32_state(*fields: int) -> bytes:
    return b"TLSF32B" + u64(1, *fields)


BODY = (
    u64(3)
    + tensor([2, 3], struct.pack("<6f", *range(6)))
    + tensor([], struct.pack("<f", 7))
    + tensor([0], b"")
)
PARAMETERS = b"TLPF32B" + u64(2) + BODY

SEEDS = {
    "ok.parameters.tlf32": PARAMETERS,
    "ok.state_f32.tlf32": f32_state() + BODY,
    "ok.no_tensors.tlf32": f32_state(0),
    "ok.state_f64.bin": state("bits_v1", tensor([2], struct.pack("<2d", 1.5, -2))),
    "ok.quiet_nan.bin": state("float32_bits_v1", tensor([1], struct.pack("<I", 0x7FC00000))),
    "ok.bf16.bin": state("binary_8_7_127_ieee_v1", tensor([1], b"\x80\x3f")),
    "ok.complex.bin": state("complex_v1(torchlean_state_float32_bits_v1)", tensor([], bytes(8))),
    "torchlean-nan.payload.bin": state("bits_v1", tensor([1], u64(0x7FF8000000000001))),
    "unsupported-dtype.five_bits.bin": state("binary_2_2_1_finite_v1", tensor([2], b"\1\2")),
    "unsupported-dtype.no_tensors.bin": state("binary_2_2_1_finite_v1"),
    "unsupported-dtype.unknown_tag.bin": state("posit_v1", tensor([1], b"\1")),
    "unsupported-dtype.open_complex.bin": state("complex_v1(torchlean_state_bits_v1"),
    "unsupported-format.adam.bin": b"TLADAMF" + u64(5, 0, 0),
    "unsupported-version.old.tlf32": b"TLPF32B" + u64(1) + BODY,
    "truncated.data.tlf32": PARAMETERS[:60],
    "truncated.tensor_count.tlf32": f32_state(1 << 60),
    "truncated.rank.tlf32": f32_state(1, 1 << 61, 0),
    "trailing-bytes.one.tlf32": PARAMETERS + b"\0",
    "byte-length.count.tlf32": f32_state(1, 1, 2, 1) + bytes(4),
    "shape-overflow.elements.tlf32": f32_state(1, 2, 1 << 32, 1 << 32, 0),
    "shape-overflow.bytes.tlf32": f32_state(1, 1, 1 << 62, 1 << 62),
    "over-limit.rank.tlf32": f32_state(1) + tensor([1] * 65, bytes(4)),
}

if __name__ == "__main__":
    write_seeds("torchlean", SEEDS)
