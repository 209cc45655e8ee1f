"""Seeded random objects for torch.save, and the tensors that a reader must find in them."""

import argparse
import collections
import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

DTYPES = {
    torch.float32: "F32",
    torch.float64: "F64",
    torch.float16: "F16",
    torch.bfloat16: "BF16",
    torch.int8: "I8",
    torch.int16: "I16",
    torch.int32: "I32",
    torch.int64: "I64",
    torch.uint8: "U8",
    torch.bool: "BOOL",
    torch.complex64: "C64",
    torch.complex128: "C128",
    torch.uint16: "U16",
    torch.uint32: "U32",
    torch.uint64: "U64",
    torch.float8_e4m3fn: "F8_E4M3",
    torch.float8_e5m2: "F8_E5M2",
    torch.float8_e8m0fnu: "F8_E8M0",
    torch.float8_e4m3fnuz: "F8_E4M3FNUZ",
    torch.float8_e5m2fnuz: "F8_E5M2FNUZ",
}
# torch.load cannot read the later ones back from the legacy container.
TYPED_STORAGES = list(DTYPES)[:12]
NEGATABLE = {torch.float32, torch.float64, torch.int32, torch.int64, torch.complex64}
KEYS = ["weight", "bias", "model", "layer_1", "état", "层", "a b", "x/y", "Q", "q", 0, 7, -3]
VALUES = [
    None,
    True,
    3,
    -70_000,
    2**63,
    -(2**80),
    0.5,
    math.inf,
    "text",
    "é\n",
    b"\xff\0",
    1j,
    bytearray(b"ab"),
    {1, 2},
    frozenset("a"),
    range(3),
    slice(1, 2),
    torch.Size([2, 3]),
    torch.float16,
    torch.device("cpu"),
    np.float32(2),
    np.int64(-1),
    np.dtype("<i2"),
]


class Holder:
    """A class that is not on the allow-list."""


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.zipped = self.rng.random() < 0.65
        self.protocol = self.rng.choice([1, 2, 2, 3, 4, 5])
        self.may_be_foreign = self.rng.random() < 0.3
        self.foreign = False
        self.tensors: list[torch.Tensor] = []
        self.containers: list[object] = []

    def shape(self) -> list[int]:
        extents = [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 19]
        return [self.rng.choice(extents) for _ in range(self.rng.randrange(5))]

    def fresh(self) -> torch.Tensor:
        dtype = self.rng.choice(list(DTYPES) if self.zipped else TYPED_STORAGES)
        shape = self.shape()
        count = math.prod(shape)
        if dtype in NEGATABLE or dtype.is_complex:
            # Negating a NaN may or may not change its sign.
            values = torch.tensor([self.rng.uniform(-999, 999) for _ in range(2 * count)])
            real, imaginary = values[:count], values[count:]
            return (real + 1j * imaginary if dtype.is_complex else real).to(dtype).reshape(shape)
        if count == 0:
            return torch.empty(shape, dtype=dtype)
        data = torch.tensor(list(self.rng.randbytes(count * dtype.itemsize)), dtype=torch.uint8)
        return (data > 127 if dtype == torch.bool else data.view(dtype)).reshape(shape)

    def view(self, base: torch.Tensor) -> torch.Tensor:
        rng = self.rng
        kind = rng.choice(["permute", "slice", "select", "expand", "unfold", "diagonal", "lazy"])
        if kind == "lazy" and base.is_complex():
            return base.conj()
        if kind == "lazy" and base.dtype in NEGATABLE:
            return torch._neg_view(base)
        if kind == "permute":
            return base.permute(rng.sample(range(base.dim()), base.dim()))
        if kind == "expand" or base.dim() == 0:
            return base.expand(rng.randint(1, 3), *base.shape)
        if kind == "diagonal" and base.dim() > 1:
            return base.diagonal(rng.randint(-1, 1))
        axis = rng.randrange(base.dim())
        length = base.shape[axis]
        if kind == "select" and length > 0:
            return base.select(axis, rng.randrange(length))
        if kind == "unfold" and length > 1:
            return base.unfold(axis, 2, 1)
        cut = slice(
            rng.randint(0, length // 2), rng.randint(length // 2, length), rng.randint(1, 3)
        )
        return base[(slice(None),) * axis + (cut,)]

    def tensor(self) -> torch.Tensor:
        rng = self.rng
        tensor = rng.choice(self.tensors) if self.tensors and rng.random() < 0.4 else self.fresh()
        for _ in range(rng.choice([0, 0, 1, 2, 3])):
            tensor = self.view(tensor)
        self.tensors.append(tensor)
        wrapper = rng.random()
        if wrapper < 0.15:
            tensor = torch.nn.Parameter(tensor, requires_grad=tensor.dtype == torch.float32)
        elif wrapper < 0.2:
            tensor = tensor.detach()
        if 0.1 < wrapper < 0.2:
            vars(tensor)["note"] = "an attribute"
        return tensor

    def array(self) -> np.ndarray:
        rng = self.rng
        dtype = rng.choice("<>") + rng.choice(["f2", "f4", "f8", "i1", "i4", "u2", "b1", "c8"])
        shape = self.shape()
        values = np.array([rng.randrange(100) for _ in range(math.prod(shape))], dtype)
        return values.reshape(shape, order="F" if rng.random() < 0.5 else "C")

    def module(self) -> torch.nn.Module:
        shared = torch.nn.Linear(2, 3, bias=self.rng.random() < 0.5)
        module = torch.nn.Sequential(shared, torch.nn.BatchNorm1d(2), torch.nn.ModuleList([shared]))
        shared.register_buffer("kept", self.tensor())
        shared.register_buffer("dropped", self.tensor(), persistent=False)
        return module

    def container(self, depth: int) -> object:
        rng = self.rng
        items = {key: self.value(depth + 1) for key in rng.sample(KEYS, rng.randrange(6))}
        kind = rng.choice(
            ["dict", "dict", "ordered", "default", "list", "tuple", "deque", "object"]
        )
        if kind == "object":
            self.foreign |= self.may_be_foreign
            holder = Holder() if self.may_be_foreign else argparse.Namespace()
            vars(holder).update({str(key): value for key, value in items.items()})
            return holder
        return {
            "dict": items,
            "ordered": collections.OrderedDict(items),
            "default": collections.defaultdict(set, items),
            "list": list(items.values()),
            "tuple": tuple(items.values()),
            "deque": collections.deque(items.values()),
        }[kind]

    def value(self, depth: int = 0) -> object:
        rng = self.rng
        draw = rng.random()
        if draw < (0.95, 0.4, 0.3, 0.2, 0)[depth]:
            self.containers.append(self.container(depth))
            return self.containers[-1]
        draw = rng.random()
        if draw < 0.05 and self.containers:
            return rng.choice(self.containers)
        if draw < 0.1 and self.may_be_foreign:
            self.foreign = True
            return self.module()
        if draw < 0.15:
            return self.module().state_dict()
        if draw < 0.25:
            return self.array()
        return rng.choice(VALUES) if draw < 0.45 else self.tensor()


def named_tensors(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, torch.Tensor]]:
    """The tensors of a loaded object, under the names that docs/formats/pytorch.md gives."""
    if isinstance(value, np.ndarray):
        value = torch.from_numpy(value.astype(value.dtype.newbyteorder("=")))
    if isinstance(value, torch.Tensor):
        yield ".".join(path) or "tensor", value
        return
    if isinstance(value, torch.nn.Module):
        value = value.state_dict()
    elif isinstance(value, Holder | argparse.Namespace):
        value = vars(value)
    elif isinstance(value, list | tuple | collections.deque):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from named_tensors(item, (*path, str(key)))


def describe(tensor: torch.Tensor) -> tuple[str, list[int], bytes]:
    dense = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
    data = dense.reshape(-1).view(torch.uint8).numpy().tobytes() if dense.numel() else b""
    return DTYPES[tensor.dtype], list(tensor.shape), data
