"""Compares the tensors that a loader returned with those that tensorgate reads."""

import re
from collections.abc import Sequence

from real_loaders.records import REFUSED, Tensor

DISTRIBUTED = "pytorch-distributed"
# The formats that each loader is the reference for. There it must return all that we list.
OWN_FORMATS = {
    "pickle.load": ("pickle",),
    "joblib.load": ("pickle",),
    "torch.load": ("pytorch", "pytorch-legacy", "pytorch-tar"),
    "torch.hub": ("pytorch", "pytorch-legacy", "pytorch-tar"),
    "np.load": ("npy", "npz"),
    "safetensors": ("safetensors",),
    "onnx": ("onnx",),
    "ggml": ("gguf",),
    "skops": ("skops",),
    "torch.export.load": ("pt2",),
    "torch.jit.load": ("torchscript",),
    "torch.distributed": (DISTRIBUTED,),
}


def is_reference(loader: str, format_name: str) -> bool:
    return format_name in OWN_FORMATS.get(loader.partition("(")[0], ())


def as_ggml_sees(tensor: Tensor) -> Tensor:
    """ggml gives every tensor four extents, and ends a name at a NUL."""
    shape = tensor.shape if tensor.shape is None else [1] * (4 - len(tensor.shape)) + tensor.shape
    name = tensor.name and tensor.name.rstrip("\0")
    return Tensor(name, tensor.dtype and tensor.dtype.upper(), shape, tensor.sha256)


def agree(a: Tensor, b: Tensor) -> bool:
    pairs = [(a.dtype, b.dtype), (a.shape, b.shape), (a.sha256, b.sha256)]
    return all(x is None or y is None or x == y for x, y in pairs)


def stem(name: str | None) -> str:
    """A name without the `#2` that tensorgate gives to a repeat."""
    return re.sub(r"(#\d+)+$", "", name or "")


def is_plain(name: str | None) -> bool:
    """Whether both sides must spell the name alike. They escape other names differently."""
    return bool(name and name.isascii() and name.isprintable())


def is_refused_above(tensor: Tensor, other: Tensor) -> bool:
    above, _, last = (other.name or "").rpartition(".")
    return last == REFUSED and (tensor.name or "").startswith(f"{above}.")


def are_all_refused(tensors: Sequence[Tensor]) -> bool:
    """Whether the loader returned nothing but the marks of members that it refused."""
    names = {tensor.name or "" for tensor in tensors}
    return all(name.endswith(f".{REFUSED}") or f"{name}.{REFUSED}" in names for name in names)


def counterparts(tensor: Tensor, others: Sequence[Tensor]) -> Sequence[Tensor]:
    """Those that could be the same tensor, going by their names."""
    same = [other for other in others if other.name and stem(other.name) == stem(tensor.name)]
    same += [other for other in others if is_refused_above(tensor, other)]
    unnamed = [other for other in others if not is_plain(other.name)]
    return same + unnamed if is_plain(tensor.name) else others


def difference(ours: Sequence[Tensor], theirs: Sequence[Tensor], whole: bool) -> str | None:
    """`whole` says that the loader should have returned every tensor of ours."""
    for tensor in theirs:
        candidates = counterparts(tensor, ours)
        if tensor.dtype and not any(agree(tensor, our) for our in candidates):
            listed = "; ".join(map(str, (candidates or ours)[:3])) or "none"
            return f"returns {tensor}, and tensorgate has {listed}"
    for our in ours if whole else ():
        if our.dtype and not any(agree(our, tensor) for tensor in counterparts(our, theirs)):
            return f"does not return {our}"
    return None
