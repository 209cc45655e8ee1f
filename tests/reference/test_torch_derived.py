"""Sparse and quantized tensors against torch's to_dense() and dequantize()."""

import itertools
import math
import random

import pytest
import safetensors.torch
import torch

pytestmark = pytest.mark.filterwarnings("ignore")

DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64"


def values(rng, *shape, whole=False):
    dtype = getattr(torch, rng.choice(DTYPES.split()))
    return ((torch.randn(shape) * 3).round() if whole else torch.randn(shape) * 50).to(dtype)


def random_coo(rng):
    axes = [rng.choice([1, 2, 5]) for _ in range(rng.randrange(4))]
    cell = [rng.choice([0, 1, 3, 3]) for _ in range(rng.randrange(3))]
    count = rng.choice([0, 1, 9])
    indices = torch.empty(count, len(axes), dtype=torch.long).t()
    for row, extent in zip(indices, axes, strict=True):
        row.random_(extent)
    tensor = torch.sparse_coo_tensor(indices, values(rng, count, *cell), axes + cell)
    return tensor.coalesce() if rng.random() < 0.3 else tensor


def random_compressed(rng):
    layout = rng.choice(["csr", "csc", "bsr", "bsc"])
    batch = [rng.choice([1, 2, 3]) for _ in range(rng.randrange(3))]
    cell = [rng.choice([1, 3]) for _ in range(rng.randrange(2))]
    block = [rng.randint(1, 3), rng.randint(1, 3)] if layout[0] == "b" else []
    lines, places, count = rng.randint(1, 4), rng.randint(1, 4), rng.choice([0, 1, 7])
    kind = rng.choice([torch.int32, torch.int64])
    pointers = torch.randint(count + 1, (*batch, lines + 1)).sort().values.to(kind)
    pointers[..., 0], pointers[..., -1] = 0, count
    grid = [lines, places] if layout[2] == "r" else [places, lines]
    return torch.sparse_compressed_tensor(
        pointers,
        torch.randint(places, (*batch, count), dtype=kind),
        # torch sums repeats in these layouts in no defined order, so the sums must be exact.
        values(rng, *batch, count, *block, *cell, whole=True),
        batch + [math.prod(pair) for pair in zip(grid, block or [1, 1], strict=True)] + cell,
        layout=getattr(torch, f"sparse_{layout}"),
    )


def quantized_tensors():
    data = torch.randn(3, 5, 71, 67) * 4
    for dtype in (torch.qint8, torch.quint8, torch.qint32, torch.quint4x2, torch.quint2x4):
        is_packed = dtype in (torch.quint4x2, torch.quint2x4)
        wide = dtype == torch.qint32
        whole = torch.quantize_per_tensor(
            data, 3.3e-9 if wide else 0.37, 10**8 if wide else 2, dtype
        )
        yield whole
        if not is_packed:
            yield from (whole[1:, ::2].transpose(0, 3), whole[3:], whole[0, 0, 0, 0])
        for axis, channels in enumerate(data.shape):
            scales = torch.rand(channels, dtype=torch.double) * (1e-8 if wide else 1)
            zero_points = torch.rand(channels) * 3
            if not wide:
                yield torch.quantize_per_channel(data, scales.float(), zero_points, axis, dtype)
            if not is_packed:
                yield torch.quantize_per_channel(data, scales, zero_points.long(), axis, dtype)


def samples():
    torch.manual_seed(0)
    rng = random.Random(0)
    sparse = (make(rng) for make in (random_coo, random_compressed) for _ in range(300))
    return {str(i): each for i, each in enumerate(itertools.chain(sparse, quantized_tensors()))}


def plain(tensor):
    return tensor.dequantize() if tensor.is_quantized else tensor.to_dense()


def assert_same_bits(got, want, name):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), name
    got, want = (x.new_empty(x.numel()).copy_(x.flatten()) for x in (got, want))
    assert got.numel() == 0 or torch.equal(got.view(torch.uint8), want.view(torch.uint8)), name


@pytest.mark.parametrize("zipped", [True, False])
def test_conversion_gives_the_dense_values(tensorgate, tmp_path, zipped):
    saved = samples()
    torch.save(saved, tmp_path / "a.pt", _use_new_zipfile_serialization=zipped)
    assert tensorgate.check(tmp_path / "a.pt")["findings"] == []
    tensorgate.run("convert", tmp_path / "a.pt", tmp_path / "a.safetensors")
    converted = safetensors.torch.load_file(tmp_path / "a.safetensors")
    assert converted.keys() == saved.keys()
    for name, tensor in saved.items():
        assert_same_bits(converted[name], plain(tensor), name)


def test_a_large_sparse_tensor_converts_in_bounded_memory(tensorgate, tmp_path):
    indices = torch.randint(8000, (2, 200_000))
    coo = torch.sparse_coo_tensor(indices, torch.randn(200_000), (8000, 8000))
    saved = {"coo": coo, "csc": coo.coalesce().to_sparse_csc()}
    torch.save(saved, tmp_path / "a.pt")
    assert tensorgate.peak_mib("convert", tmp_path / "a.pt", tmp_path / "a.safetensors") < 64
    for name, tensor in safetensors.torch.load_file(tmp_path / "a.safetensors").items():
        assert torch.equal(tensor, saved[name].to_dense()), name
