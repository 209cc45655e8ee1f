"""Fills tensors on a GPU through a ring of pinned buffers.

The library's threads read and verify the next chunks while the GPU copies the last one. The
copies go to torch's current stream, so they are ordered as the caller's own would be.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tensorgate import _native

if TYPE_CHECKING:
    import torch

# Long enough to hide the cost of a call into Python, and of starting a copy.
_BUFFER_BYTES = 32 << 20
_SMALLEST_BUFFER_BYTES = 1 << 20
_BUFFERS = 4
# The next copy is queued before we wait for one, so that the bus never idles.
_HELD_CHUNKS = 1


def serves(device: torch.device) -> bool:
    return bool(device.type == "cuda")


def place_of(tensor: torch.Tensor) -> tuple[int, int]:
    """The address and the length of a contiguous tensor."""
    return tensor.data_ptr(), tensor.numel() * tensor.element_size()


def fill(
    targets: list[torch.Tensor],
    tensors: Sequence[_native.Tensor],
    dtypes: list[str],
    device: torch.device,
) -> None:
    """The targets are contiguous, and have the tensors' sizes. No copy outlasts the call."""
    import torch

    flat = [
        target.detach().as_strided([target.numel()], [1]).view(torch.uint8) for target in targets
    ]
    size = min(max(sum(map(len, flat)) // _BUFFERS, _SMALLEST_BUFFER_BYTES), _BUFFER_BYTES)
    # torch keeps pinned memory for the next call.
    ring = [
        torch.empty(size, dtype=torch.uint8, device="cpu", pin_memory=True) for _ in range(_BUFFERS)
    ]
    stream = torch.cuda.current_stream(device)
    copying: list[Any] = []

    def take(buffer: int, pieces: list[tuple[int, int, int, int]]) -> None:
        for index, offset, start, length in pieces:
            source = ring[buffer][start : start + length]
            flat[index][offset : offset + length].copy_(source, non_blocking=True)
        copying.append(stream.record_event())
        if len(copying) > _HELD_CHUNKS:
            copying.pop(0).synchronize()

    try:
        _native.stream(tensors, dtypes, list(map(place_of, ring)), _HELD_CHUNKS, take)
    finally:
        stream.synchronize()
