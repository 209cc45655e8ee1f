"""h5py, on every link, attribute and dataset of a file, or of the weights in a `.keras` archive."""

import contextlib
import functools
import io
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import h5py
import ml_dtypes
import numpy as np

from real_loaders import records
from real_loaders.records import LARGEST_HASHED, Reading, Tensor
from real_loaders.worker.arrays import DTYPES, of_array
from real_loaders.worker.frameworks import Readers
from real_loaders.worker.guard import Guard


def of_dataset(name: str | None, dataset: Any) -> list[Tensor]:
    if dataset.nbytes > LARGEST_HASHED:
        dataset[(0,) * dataset.ndim]  # It may lie in another file.
        return [Tensor(name, DTYPES.get(dataset.dtype.name), list(dataset.shape))]
    array = np.asarray(dataset[()])
    if array.dtype == "V2" and dataset.attrs.get("dtype") == "bfloat16":
        array = array.view(ml_dtypes.bfloat16)  # As Keras does.
    return [of_array(name, array)]


def check_references(guard: Guard, dataset: Any) -> None:
    """A mutant's path seldom still leads to the watched file, so any that is named counts."""
    settings = dataset.id.get_create_plist()
    if settings.get_external_count() or dataset.is_virtual:
        guard.stop(records.OUTSIDE_FILE, f"takes the data of {dataset.name} from another file")
    for index in range(settings.get_nfilters()):
        if not h5py.h5z.filter_avail(code := settings.get_filter(index)[0]):
            guard.stop(records.MARKER, f"looks for a plugin for the filter {code}")


def walk(guard: Guard, file: Any) -> Reading:
    tensors = []
    visits: Counter[Any] = Counter()
    pending: list[tuple[str, Any]] = [("", file["/"])]
    found: list[tuple[tuple[Any, ...], Tensor]] = []
    lineage: dict[str, tuple[Any, ...]] = {}  # The objects on the way to each path.
    while pending:
        path, node = pending.pop()
        visits[node.id] += 1
        if visits[node.id] > 1:
            continue
        lineage[path] = (*lineage.get(path.rpartition("/")[0], ()), node.id)
        with contextlib.suppress(Exception):
            for key in node.attrs:
                with contextlib.suppress(Exception):
                    node.attrs[key]
        try:
            if isinstance(node, h5py.Dataset):
                check_references(guard, node)
                found += [(lineage[path], each) for each in of_dataset(path, node)]
            for key in node if isinstance(node, h5py.Group) else ():
                step = key if isinstance(key, str) else key.decode(errors="replace")
                name = f"{path}/{step}" if path else step
                try:
                    if isinstance(node.get(key, getlink=True), h5py.ExternalLink):
                        guard.stop(records.OUTSIDE_FILE, f"follows {name!r} to another file")
                    pending.append((name, node[key]))
                except Exception:
                    tensors.append(Tensor(None))
        except Exception:
            # What it refuses could be any of the tensors that tensorgate lists.
            tensors.append(Tensor(None))
    for objects, tensor in found:
        # What several links lead to can go by any of their names.
        if any(visits[each] > 1 for each in objects):
            tensor.name = None
        tensors.append(tensor)
    return Reading(loaded=True, used=True, tensors=tensors)


def read(guard: Guard, path: Path) -> Reading:
    source: Any = path
    if path.suffix == ".keras" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            source = io.BytesIO(archive.read("model.weights.h5"))
    with h5py.File(source, "r") as file:
        return walk(guard, file)


def readers(guard: Guard) -> Readers:
    return {"h5py": functools.partial(read, guard)}
