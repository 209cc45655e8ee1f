"""Describes a NumPy array as tensorgate would."""

from typing import Any

from real_loaders.records import LARGEST_HASHED, Tensor, digest

DTYPES = {
    "bool": "BOOL",
    "bfloat16": "BF16",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    "complex64": "C64",
    "complex128": "C128",
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"I{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"U{bits}" for bits in (8, 16, 32, 64)},
}


def of_array(name: str | None, array: Any) -> Tensor:
    dtype = DTYPES.get(array.dtype.name)
    if dtype is None:
        return Tensor(name)
    if array.nbytes > LARGEST_HASHED:
        return Tensor(name, dtype, list(array.shape))
    little = array.byteswap() if array.dtype.byteorder == ">" else array
    return Tensor(name, dtype, list(array.shape), digest(little.tobytes(), dtype))
