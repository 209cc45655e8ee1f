"""Loads a file with the libraries that the profiles describe, and then uses what it holds."""

import contextlib
import importlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
import torch
import torch.distributed.checkpoint as dcp
from omegaconf import OmegaConf
from skops.io import _general, _utils
from torch.distributed.checkpoint.format_utils import _EmptyStateDictLoadPlanner
from torch.distributed.checkpoint.state_dict_loader import _load_state_dict

from real_loaders import ROOT, tables
from real_loaders.records import Reading
from real_loaders.worker import describe, using
from real_loaders.worker.guard import Guard
from real_loaders.worker.unpicklers import UNPICKLERS

# skops names these where a pickle has one of the listed functions that make them.
SKOPS_NAMES = {
    ("numpy.random.mtrand", "RandomState"),
    ("numpy.random._generator", "Generator"),
    *(("numpy.random", name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")),
}
# A project's own resolver, and those of OmegaConf that import or evaluate their argument.
RESOLVERS = ("marker", "oc.coerce", "oc.create", "oc.decode")


class Libraries:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.loaders: dict[str, Callable[[str], Any]] = UNPICKLERS | {
            "np.load": load_numpy,
            "skops": load_skops,
            "torch.export.load": torch.export.load,
            "torch.jit.load": torch.jit.load,
            "torch.distributed": load_distributed,
        }
        logging.disable(logging.CRITICAL)
        import_listed_modules()
        # A traceback reads the harness's own source.
        guard.own_folders.append(ROOT / "tools")
        guard.plant_marker_function()
        for name in RESOLVERS:
            OmegaConf.register_new_resolver(
                name, guard.marker(f"the resolver {name}"), replace=True
            )
        self.import_object = _utils._import_obj
        _utils._import_obj = _general._import_obj = self.import_for_skops

    def import_for_skops(self, module: str, name: str) -> Any:
        if (module, name) not in SKOPS_NAMES:
            self.guard.check_import(module, name)
        return self.import_object(module, name)

    def load(self, loader: str, path: str) -> Reading:
        value = self.loaders[loader](path)
        weights = value
        if loader == "torch.export.load":
            weights = {**value.state_dict, **value.constants}
        try:
            tensors = describe.tensors_in(weights, by_skops=loader == "skops")
            reading = Reading(loaded=True, tensors=tensors)
        except Exception as error:
            # An object that cannot show its arrays may still be used.
            reading = Reading(detail=f"{type(error).__name__}: {error}"[:200])
        # Each of the other variants gives the same objects as its plain form.
        reading.used = "(" not in loader and using.use(value)
        return reading


def load_skops(path: str) -> Any:
    return skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))


def load_numpy(path: str) -> Any:
    loaded = np.load(path, allow_pickle=True)
    return dict(loaded) if isinstance(loaded, np.lib.npyio.NpzFile) else loaded


def load_distributed(path: str) -> Any:
    """What dcp_to_torch_save() does, which reads a checkpoint without knowing its model."""

    class FlatPlanner(_EmptyStateDictLoadPlanner):  # type: ignore[misc]
        def set_up_planner(self, state: Any, metadata: Any = None, *rest: Any) -> None:
            # The items keep the names that they are stored under.
            metadata.planner_data = None
            super().set_up_planner(state, metadata, *rest)

    state: dict[str, Any] = {}
    reader = dcp.FileSystemReader(Path(path).parent)
    _load_state_dict(state, storage_reader=reader, planner=FlatPlanner(), no_dist=True)
    return state


def import_listed_modules() -> None:
    """Once, so that a worker that replaces a crashed one starts at no cost."""
    modules = {row.modules[0] for profile in tables.profiles() for row in profile.rows}
    modules |= {"torch.export.pt2_archive._package", "torch.export._unlift"}
    for module in sorted(modules):
        # Some are known only to older versions.
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
