"""Element types, under our names and those of NumPy, torch and DLPack."""

from typing import Any, NamedTuple

from tensorgate import _native
from tensorgate._errors import UsageError


class Plain(NamedTuple):
    """A type of whole bytes. NumPy (with ml_dtypes) and torch agree on its name."""

    name: str
    dlpack_code: int
    bits: int


PLAIN = {
    "BOOL": Plain("bool", 6, 8),
    **{f"I{bits}": Plain(f"int{bits}", 0, bits) for bits in (8, 16, 32, 64)},
    **{f"U{bits}": Plain(f"uint{bits}", 1, bits) for bits in (8, 16, 32, 64)},
    **{f"F{bits}": Plain(f"float{bits}", 2, bits) for bits in (16, 32, 64)},
    **{f"C{bits}": Plain(f"complex{bits}", 5, bits) for bits in (64, 128)},
    "BF16": Plain("bfloat16", 4, 16),
    "F8_E4M3": Plain("float8_e4m3fn", 10, 8),
    "F8_E4M3FNUZ": Plain("float8_e4m3fnuz", 11, 8),
    "F8_E5M2": Plain("float8_e5m2", 12, 8),
    "F8_E5M2FNUZ": Plain("float8_e5m2fnuz", 13, 8),
    "F8_E8M0": Plain("float8_e8m0fnu", 14, 8),
}
# torch's name for two F4 elements in a byte.
PACKED_F4 = "float4_e2m1fn_x2"

_BY_FOREIGN_NAME = {plain.name: dtype for dtype, plain in PLAIN.items()}
_WIDER = {"I2": "I8", "I4": "I8", "U2": "U8", "U4": "U8"}


def widened(dtype: str) -> str:
    """What a type is read as where it does not exist. Every value survives."""
    return _WIDER.get(dtype, "F32")


def parse(dtype: Any) -> str:
    """Our name for "BF16", "bfloat16", torch.bfloat16, np.float32 or a NumPy dtype."""
    if isinstance(dtype, type) and dtype.__module__ != "builtins":
        text = dtype.__name__.rstrip("_")
    else:
        text = str(getattr(dtype, "name", dtype)).removeprefix("torch.")
    name = _BY_FOREIGN_NAME.get(text, text.upper())
    if name not in _native.DTYPES:
        raise UsageError(f"{dtype!r} is not a dtype such as 'F32', 'BF16' or torch.float16")
    return name


def parse_optional(dtype: Any) -> str | None:
    return None if dtype is None else parse(dtype)
