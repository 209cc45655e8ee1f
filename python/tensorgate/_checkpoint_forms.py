"""Rebuilds sparse and quantized tensors from their parts."""

from typing import Any, NamedTuple

from tensorgate import _native
from tensorgate._errors import from_status
from tensorgate._torch_tensors import read_torch


class Sparse(NamedTuple):
    """A TorchTensor::Sparse of tensorgate/torch.h."""

    layout: str
    parts: list[_native.Tensor]
    is_coalesced: bool


class Quantized(NamedTuple):
    """A TorchTensor::Quantized of tensorgate/torch.h. The tables are bytes of float64."""

    dtype: str
    integers: _native.Tensor
    scales: bytes
    zero_points: bytes
    axis: int | None
    has_float_zero_points: bool


def _within(indices: Any, extent: int) -> bool:
    return indices.numel() == 0 or (int(indices.min()) >= 0 and int(indices.max()) < extent)


def _compressed_is_within(layout: str, parts: list[Any], shape: tuple[int, ...]) -> bool:
    pointers, indices, values = parts
    batch_rank = indices.dim() - 1
    plain_axis = 1 if layout.endswith("r") else 0
    block = values.shape[batch_rank + 1 + plain_axis] if layout.startswith("sparse_b") else 1
    entries = indices.shape[-1]
    return (
        _within(indices, shape[batch_rank + plain_axis] // block)
        and _within(pointers, entries + 1)
        and bool((pointers[..., 0] == 0).all())
        and bool((pointers[..., -1] == entries).all())
        and bool((pointers.diff() >= 0).all())
    )


def _coo(indices: Any, values: Any, shape: tuple[int, ...], is_coalesced: bool) -> Any:
    import torch

    if is_coalesced:
        try:
            return torch.sparse_coo_tensor(
                indices, values, shape, check_invariants=True, is_coalesced=True
            )
        except RuntimeError:
            # The claim was false, and torch's kernels would rely on it.
            pass
    return torch.sparse_coo_tensor(indices, values, shape, check_invariants=True)


def build_sparse(sparse: Sparse, shape: tuple[int, ...], name: str) -> Any:
    """torch trusts the indices, so they are copied and checked again: the file may have changed."""
    import torch

    parts = read_torch(sparse.parts, None, False)
    if sparse.layout == "sparse_coo":
        indices, values = parts
        if all(_within(row, extent) for row, extent in zip(indices, shape, strict=False)):
            return _coo(indices, values, shape, sparse.is_coalesced)
    elif _compressed_is_within(sparse.layout, parts, shape):
        pointers, indices, values = parts
        if pointers.dtype != indices.dtype:
            pointers, indices = pointers.long(), indices.long()
        # torch's own check refuses unsorted indices, which its own products have.
        layout = getattr(torch, sparse.layout)
        return torch.sparse_compressed_tensor(
            pointers, indices, values, shape, layout=layout, check_invariants=False
        )
    message = f"tensor {name!r}: a sparse index lies outside its axis [index-bounds]"
    raise from_status("", message, "index-bounds", "invalid")


def build_quantized(quantized: Quantized, shape: tuple[int, ...]) -> Any:
    import torch

    def table(data: bytes) -> Any:
        if not data:
            return torch.empty(0, dtype=torch.float64)
        return torch.frombuffer(bytearray(data), dtype=torch.float64)

    dtype = getattr(torch, quantized.dtype)
    scales, zero_points = table(quantized.scales), table(quantized.zero_points)
    if quantized.axis is None:
        tensor = torch._empty_affine_quantized(
            shape, scale=float(scales[0]), zero_point=int(zero_points[0]), dtype=dtype
        )
    else:
        zero_points = zero_points.float() if quantized.has_float_zero_points else zero_points.long()
        tensor = torch._empty_per_channel_affine_quantized(
            shape, scales=scales, zero_points=zero_points, axis=quantized.axis, dtype=dtype
        )
    [integers] = read_torch([quantized.integers], None, False)
    # A sub-byte storage has room to spare, which must not keep old memory.
    stored = torch.empty(0, dtype=integers.dtype).set_(tensor.untyped_storage()).zero_()
    stored[: integers.numel()] = integers.reshape(-1)
    return tensor
