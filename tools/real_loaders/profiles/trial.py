"""Gives a file that passed to the libraries that own it, which also use what they load."""

import signal
from pathlib import Path

from real_loaders import records
from real_loaders.trial import Handed, Trial
from real_loaders.worker.client import Worker

TORCH = ("torch.load", "torch.load(weights_only)")
JOBLIB = ("joblib.load", "pickle.load")
LOADERS = {
    "pkl": (*JOBLIB, "pickle.load(python)"),
    "joblib": JOBLIB,
    "skops": ("skops",),
    "npy": ("np.load",),
    "npz": ("np.load",),
    "pt2": ("torch.export.load", "torch.load"),
    "ot": ("torch.jit.load", "torch.load"),
    "metadata": ("torch.distributed",),
    "distcp": ("torch.load",),
}
# These hold the families whose states are checked. `ok` does not vouch for PyTorch's kernels.
MUST_NOT_CRASH = ("pkl", "joblib", "skops")


def kind_of(file: Handed) -> str:
    return file.path.name.rpartition(".")[2]


class ProfileTrial(Trial):
    def worker(self, loader: str, file: Handed) -> Worker:
        """There are two, so that memory which a kernel corrupts crashes no checked file."""
        return self.workers["use.checked" if kind_of(file) in MUST_NOT_CRASH else "use.others"]

    def hand(self, file: Handed, folder: Path) -> None:
        kind = kind_of(file)
        for loader in LOADERS.get(kind, TORCH):
            reading = self.load(loader, file, folder)
            self.result.used |= reading.used
            if reading.signal == signal.SIGALRM:
                self.result.counts["hung", loader] += 1
                return
            if reading.signal and kind in MUST_NOT_CRASH:
                detail = f"dies of {signal.Signals(reading.signal).name}"
                if not self.worker(loader, file).load(loader, file.path, folder).crashed:
                    detail += ", but not in a fresh worker: an earlier input may be the cause"
                self.record(records.LOADER_CRASH, loader, file, detail)
                return
