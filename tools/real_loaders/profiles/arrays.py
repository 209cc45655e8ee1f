"""Arrays of JAX, Flax, dill, ml_dtypes, SciPy and joblib, and PyTorch's composite tensors."""

import collections
import pickle
from pathlib import Path
from typing import Any

import dill
import flax.core
import jax.numpy as jnp
import joblib
import ml_dtypes
import numpy as np
import scipy.sparse
import skops.io
import torch
from torchao import quantization

GRID = np.arange(24, dtype=np.float32).reshape(4, 6) % 5


def write_numpy(folder: Path) -> None:
    kinds = (ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)
    layers = {"kernel": jnp.asarray(GRID), "half": jnp.asarray(GRID, jnp.bfloat16)}
    formats = ("csr_matrix", "csc_matrix", "coo_matrix", "csr_array", "coo_array", "dia_matrix")
    factories: list[Any] = [list, dict, int, float]
    generators = (np.random.MT19937, np.random.PCG64DXSM, np.random.Philox, np.random.SFC64)
    values = {
        "jax": {"dense": layers},
        "flax": flax.core.freeze({"dense": layers}),
        "ml_dtypes": [GRID.astype(kind) for kind in kinds],
        "scipy": {name: getattr(scipy.sparse, name)(GRID) for name in (*formats, "bsr_matrix")},
        "factories": [collections.defaultdict(kind, w=GRID) for kind in factories],
        "random": [np.random.RandomState(0), np.random.default_rng(0), GRID],
        "generators": [np.random.Generator(kind(0)) for kind in generators],
        "masked": {"m": np.ma.masked_less(GRID, 2), "matrix": np.matrix(GRID)},
        "records": {"r": np.array([(1, (2, 3))] * 2, [("a", "<i8"), ("b", "<f8", 2)])},
    }
    for name, value in values.items():
        for protocol in (2, 4, 5):
            (folder / f"{name}_{protocol}.pkl").write_bytes(pickle.dumps(value, protocol))
    (folder / "dill.pkl").write_bytes(dill.dumps({"w": GRID, "t": np.asfortranarray(GRID)}))
    mixed = {"w": GRID, "t": GRID.T, "big": GRID.astype(">i4"), "names": np.array(["a", 1], object)}
    joblib.dump(mixed, folder / "arrays.joblib")
    for codec in ("zlib", "gzip", "bz2", "lzma", "xz", "lz4"):
        joblib.dump(mixed, folder / f"arrays_{codec}.joblib", (codec, 3))
    skops.io.dump(values["scipy"]["csr_matrix"], folder / "scipy.skops")
    skops.io.dump(values["random"], folder / "random.skops")
    np.save(folder / "objects.npy", np.array({"w": GRID, "b": [GRID[0]], "step": 3}))
    np.savez(folder / "strings.npz", w=GRID, labels=np.array(["cat", "dog"]))


def write_torch(folder: Path) -> None:
    grid = torch.from_numpy(GRID)
    repeated = torch.sparse_coo_tensor([[2, 0, 2]], grid[:3], (4, 6))
    sparse = [grid.to_sparse(), repeated, grid.to_sparse_csr(), grid.to_sparse_csc()]
    sparse += [grid.to_sparse_bsr((2, 3)), grid.to_sparse_bsc((2, 2))]
    torch.save(sparse, folder / "sparse.pt")
    scales, zeros = torch.linspace(0.1, 0.4, 4), torch.arange(4)
    quantized = [
        torch.quantize_per_tensor(grid, 0.1, 3, kind)
        for kind in (torch.qint8, torch.quint8, torch.qint32, torch.quint4x2)
    ]
    quantized += [torch.quantize_per_channel(grid, scales, zeros, 0, torch.qint8)]
    quantized += [torch.quantize_per_channel(grid, scales, zeros / 2, 0, torch.quint8)]
    torch.save(quantized, folder / "quantized.pt")
    jagged = torch.nested.nested_tensor([grid[:1], grid[1:]], layout=torch.jagged)
    torch.save({"rows": jagged}, folder / "jagged.pt")
    configurations = {
        "int8": quantization.Int8WeightOnlyConfig(),
        "int8_dynamic": quantization.Int8DynamicActivationInt8WeightConfig(),
        "float8": quantization.Float8WeightOnlyConfig(),
        "intx": quantization.IntxWeightOnlyConfig(),
    }
    for name, configuration in configurations.items():
        layer = torch.nn.Sequential(torch.nn.Linear(32, 4))
        quantization.quantize_(layer, configuration)
        torch.save(layer.state_dict(), folder / f"torchao_{name}.pt")


def write(folder: Path) -> None:
    write_numpy(folder)
    write_torch(folder)
