"""load_model of Keras 3 and of Keras 2, with safe mode off, and a call of what it returns."""

import functools
import importlib
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import keras
import numpy as np
import tf_keras

from real_loaders import records
from real_loaders.frameworks.keras_json import UNLISTED
from real_loaders.records import Reading, Tensor
from real_loaders.worker.frameworks import Readers, hdf5, trying
from real_loaders.worker.guard import Guard


def watch_lookups(guard: Guard, library: Any) -> None:
    """The pinned versions refuse most foreign names, which older ones import. So asking counts."""
    module: Any = importlib.import_module(f"{library.__name__}.src.saving.serialization_lib")
    retrieve = module._retrieve_class_or_fn

    def watched(name: Any, registered_name: Any, home: Any, *rest: Any, **options: Any) -> Any:
        if home in ("os", records.MARKER_MODULE):
            guard.stop(records.IMPORT, f"looks for {name!r:.60} in {home}")
        found = retrieve(name, registered_name, home, *rest, **options)
        if any(getattr(found, "__name__", None) == member for _, member in UNLISTED):
            guard.stop(records.MARKER, f"resolves {home}.{name}")
        return found

    module._retrieve_class_or_fn = watched


def plant_markers(guard: Guard) -> None:
    from keras.src.utils import python_utils
    from tf_keras.src.utils import generic_utils

    for module in (python_utils, generic_utils):
        module.marshal = types.SimpleNamespace(loads=guard.marker("marshal.loads on bytecode"))
    keras.layers.TFSMLayer.__init__ = guard.marker("TFSMLayer, which loads any path")
    keras.layers.TorchModuleWrapper.from_config = guard.marker("torch.load on a module")
    for library in (keras, tf_keras):
        watch_lookups(guard, library)


class Loader:
    """Keras casts weights and makes up those that a file lacks, so what it reads is compared."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self.tensors: list[Tensor] = []
        self.is_recording = False
        for method in ("__array__", "__getitem__"):
            setattr(h5py.Dataset, method, self.recorded(getattr(h5py.Dataset, method)))

    def recorded(self, read: Callable[..., Any]) -> Callable[..., Any]:
        def method(dataset: Any, *arguments: Any, **options: Any) -> Any:
            if self.is_recording:
                self.is_recording = False
                try:
                    self.tensors += hdf5.of_dataset(None, dataset)
                finally:
                    self.is_recording = True
            return read(dataset, *arguments, **options)

        return method

    def load(self, library: Any, path: Path) -> Reading:
        self.tensors, self.is_recording = [], True
        target = path if path.suffix in (".keras", ".h5", ".hdf5") else path.parent
        model = library.models.load_model(str(target), safe_mode=False)
        reading = Reading(loaded=True, tensors=self.tensors)
        with trying(self.guard):
            shapes = [[extent or 1 for extent in each.shape] for each in model.inputs]
            inputs = [np.zeros(shape, np.float32) for shape in shapes]
            model(inputs[0] if len(inputs) == 1 else inputs)
            reading.used = True
        return reading


def readers(guard: Guard) -> Readers:
    plant_markers(guard)
    loader = Loader(guard)
    return {each.__name__: functools.partial(loader.load, each) for each in (keras, tf_keras)}
