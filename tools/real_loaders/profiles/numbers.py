"""Changes numbers, texts and arrays a little, since a bound is most often wrong by one."""

from random import Random
from typing import Any

import numpy as np

from real_loaders.records import DECOY, MARKER_FUNCTION, MARKER_MODULE

CALL = f"__import__('os').{MARKER_FUNCTION}()"
TEXTS = (
    *("", "a.b", "0", "__class__", "__dict__", f"../{DECOY}", MARKER_MODULE, CALL),
    *("filename", "file", "precomputed", "kd_tree", "ball_tree", "brute", "linear", "zero"),
    *("c_svc", "one_class", "epsilon_svr", "fit", "drop", "passthrough", "euclidean", "F", "C"),
    *("O8", "i4", "i8", "u1", "f4", "f8", ">", f"os.{MARKER_FUNCTION}"),
)
INTERPOLATIONS = (
    *("${rate}", "${..rate}", "${sizes[0]}", "${sizes.${count}}", "${same}", "???", "${"),
    *("${marker:}", "a${marker:1}", "${ marker :}", "\\${marker:}", "\\\\${marker:}"),
    *(
        "${oc.env:HOME}",
        "${${name}:}",
        "${sizes[${marker:}]}",
        "${oc.decode:'1'}",
        "$",
        "{marker:}",
    ),
)
DTYPES = ("<i8", "<i4", "<u4", "<u8", "<i2", "u1", "<f4", "<f8", ">i8", ">i4", ">f8", "?", "O")


def integer(rng: Random, value: int) -> int:
    near = [value + 1, value - 1, value + 1, value * 2, value // 2, 0, 1, -1, -2, rng.randrange(40)]
    far = [255, 625, 10**5, 10**7, -(10**7), 2**31 - 1, 2**31, 2**32 + value, 2**63 - 1, -(2**63)]
    return rng.choice(near if rng.random() < 0.65 else far)


def number(rng: Random, value: Any) -> Any:
    if isinstance(value, bool):
        return rng.choice([not value, not value, int(value), None])
    if isinstance(value, int):
        return rng.choice([float(value), True]) if rng.random() < 0.05 else integer(rng, value)
    return rng.choice([0.0, -value, 1e300, float("nan"), float("inf"), 2])


def raw(rng: Random, data: bytes) -> bytes:
    """Changes one word of data whose type is not known."""
    size = rng.choice([1, 4, 8, 8])
    at = rng.randrange(max(1, len(data) // size)) * size
    word = data[at : at + size]
    changed: int = integer(rng, int.from_bytes(word, "little", signed=True)) % 256 ** len(word)
    return data[:at] + changed.to_bytes(len(word), "little") + data[at + size :]


def element(rng: Random, array: Any) -> Any:
    array = array.copy(order="K")
    column = array[rng.choice(array.dtype.names)] if array.dtype.names else array
    if column.size and column.dtype.kind in "biuf":
        at = rng.choice([0, column.size - 1, *(rng.randrange(column.size) for _ in range(3))])
        old = column.flat[at].item()
        new = number(rng, old) if column.dtype.kind == "f" else integer(rng, int(old))
        with np.errstate(all="ignore"):
            column.flat[at] = np.array(new % 2**64 if isinstance(new, int) else new).astype(
                column.dtype
            )
    return array


def shape(rng: Random, array: Any) -> Any:
    if not array.ndim:
        return array[None]
    axis = rng.randrange(array.ndim)
    size = array.shape[axis]
    kept = rng.choice([0, 1, size - 1, size - 1, size + 1, size * 2]) if size else 0
    resized = array.take(np.arange(kept) % max(size, 1), axis)
    others = [array.ravel(), array.T, array[None], array[..., None], np.asfortranarray(array)]
    return resized if rng.random() < 0.7 else rng.choice([*others, array[::-1]])


def dtype(rng: Random, array: Any) -> Any:
    if not array.dtype.names:
        with np.errstate(all="ignore"):
            return array.astype(rng.choice(DTYPES)) if array.dtype.kind in "biuf" else array
    names = list(array.dtype.names)
    fields = [(name, array.dtype[name]) for name in names]
    a, b = rng.randrange(len(names)), rng.randrange(len(names))
    if rng.random() < 0.3:
        # The same bytes, with two fields' names exchanged.
        names[a], names[b] = names[b], names[a]
        layout = [array.dtype.fields[name] for name in array.dtype.names]
        formats, offsets = zip(*layout, strict=True)
        spec: Any = {
            "names": names,
            "formats": formats,
            "offsets": offsets,
            "itemsize": array.itemsize,
        }
        return array.view(np.dtype(spec))
    if rng.random() < 0.5:
        fields[a], fields[b] = fields[b], fields[a]
    else:
        fields[a] = (names[a], np.dtype((rng.choice(DTYPES[:-1]), fields[a][1].shape)))
    changed = np.zeros(array.shape, np.dtype(fields, align=rng.random() < 0.5))
    with np.errstate(all="ignore"):
        for name in names:
            changed[name] = array[name]
    return changed


ARRAY_CHANGES = {"index": element, "shape": shape, "dtype": dtype}
