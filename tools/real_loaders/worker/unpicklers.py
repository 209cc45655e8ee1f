"""The loaders that unpickle a file, and return its object."""

import contextlib
import functools
import pickle
import types
from collections.abc import Callable
from typing import Any

import joblib
import torch


def load_pickle(load: Callable[[Any], Any], path: str) -> Any:
    with open(path, "rb") as file:
        first = load(file)
        # A program that dumped several objects loads them in turn. Only their imports matter.
        with contextlib.suppress(Exception):
            while True:
                load(file)
    return first


def load_torch(path: str, weights_only: bool = False, mmap: bool = False) -> Any:
    # A failed load leaves its sparse tensors here, and they would fail the next one.
    torch._utils._sparse_tensors_to_validate.clear()
    return torch.load(path, "cpu", weights_only=weights_only, mmap=mmap)


UNPICKLERS: dict[str, Callable[[str], Any]] = {
    "pickle.load": functools.partial(load_pickle, pickle.load),
    "pickle.load(python)": functools.partial(load_pickle, vars(pickle)["_load"]),
    "torch.load": load_torch,
    "torch.load(mmap)": functools.partial(load_torch, mmap=True),
    "torch.load(weights_only)": functools.partial(load_torch, weights_only=True),
    "torch.load(weights_only,mmap)": functools.partial(load_torch, weights_only=True, mmap=True),
    "joblib.load": joblib.load,
}


def prepare() -> None:
    torch.set_num_threads(1)
    # Wording a refusal takes torch quadratic time in the length of the refused name.
    torch.serialization.re = types.SimpleNamespace(search=lambda *_: None)
