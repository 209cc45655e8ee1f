"""Gives the files of an input that passed to the frameworks' readers, going by their names."""

import re
import signal
import zipfile
from pathlib import Path
from typing import NamedTuple

from real_loaders import compare, unpacking
from real_loaders.records import Reading, Tensor
from real_loaders.trial import Handed, Trial
from real_loaders.worker.client import Worker


class Seat(NamedTuple):
    role: str  # The module in worker/frameworks.
    names: str  # The ends of the paths that the reader is handed.
    is_whole: bool = False  # Whether it must return every tensor that tensorgate lists.


WEIGHTS = "model.weights.h5"
NARROW = ("I2", "I4", "U4")
KERAS = r"\.keras|(?<!\.weights)\.h(df)?5"
SEATS = {
    "flax": Seat("flax", r"\.msgpack", is_whole=True),
    "h5py": Seat("hdf5", r"\.keras|\.h(df)?5", is_whole=True),
    "keras": Seat("keras", rf"{KERAS}|/metadata\.json"),
    "tf_keras": Seat("keras", rf"{KERAS}|/keras_metadata\.pb"),
    "tf.train.load_checkpoint": Seat("tensorflow", r"\.index", is_whole=True),
    "tf.import_graph_def": Seat(
        "tensorflow", r"/(?!saved_model\.|keras_metadata\.|fingerprint\.)[^/]*\.pb"
    ),
    "tf.train.import_meta_graph": Seat("tensorflow", r"\.meta"),
    "tf.saved_model.load": Seat("tensorflow", r"/saved_model\.pb(txt)?"),
    "tf.saved_model.load(session)": Seat("tensorflow", r"/saved_model\.pb(txt)?"),
    "litert": Seat("tflite", r"\.tflite", is_whole=True),
    # It drops the constants that no result needs.
    "openvino": Seat("openvino", r"\.xml"),
    "coremltools": Seat("coreml", r"\.mlmodel|/Manifest\.json"),
}


def is_plain_hdf5(path: Path) -> bool:
    """Keras refuses a file without this attribute at once, so it need not be imported for one."""
    return (
        path.suffix in (".h5", ".hdf5")
        and b"model_config" not in path.read_bytes()
        and not zipfile.is_zipfile(path)
    )


class FrameworkTrial(Trial):
    def worker(self, loader: str, file: Handed) -> Worker:
        return self.workers[SEATS[loader].role]

    def difference(self, loader: str, reading: Reading, file: Handed) -> str | None:
        entry = file.entry
        if file.path.name == "Manifest.json" and not entry:
            # The package's model has the entry, and the manifest leads to it.
            models = sorted(file.path.parent.rglob("*.mlmodel"))
            ours = [each for model in models for each in self.tensors_of(model, True)]
        else:
            ours = self.listed(file, convertible=True)
        is_all = entry is not None and entry.path == file.path
        if file.path.suffix == ".keras":
            # Where an archive holds other models too, each name starts with its member's.
            own = [each for each in ours if (each.name or "").startswith(f"{WEIGHTS}/")]
            ours = unpacking.of_member(own, Path(WEIGHTS)) or ours
        if loader == "litert":
            # It widens the narrow integers, and leaves the buffers in other files to its host.
            ours = [
                Tensor(each.name, shape=each.shape) if each.dtype in NARROW else each
                for each in ours
            ]
            is_all &= not (entry and entry.parts)
        return compare.difference(ours, reading.tensors, SEATS[loader].is_whole and is_all)

    def hand(self, file: Handed, folder: Path) -> None:
        for loader, seat in SEATS.items():
            if seat.role == "keras" and is_plain_hdf5(file.path):
                continue
            if re.search(rf"({seat.names})\Z", str(file.path)):
                reading = self.load(loader, file, folder)
                self.result.used |= reading.used
                self.result.counts["hung", loader] += reading.signal == signal.SIGALRM
