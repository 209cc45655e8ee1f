"""Gives a file that passed to the libraries that own it, which also use what they load."""

import signal
from pathlib import Path

from real_loaders import records
from real_loaders.product import Product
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


class ProfileTrial(Trial):
    def __init__(self, checked: Worker, others: Worker, product: Product) -> None:
        """There are two workers, so that memory which a kernel corrupts crashes no checked file."""
        super().__init__(checked, others, product)
        self.checked, self.others = checked, others

    def hand(self, file: Handed, folder: Path) -> None:
        kind = file.path.name.rpartition(".")[2]
        self.loaders = self.checked if kind in MUST_NOT_CRASH else self.others
        for loader in LOADERS.get(kind, TORCH):
            reading = self.load(loader, file, folder)
            self.result.used |= reading.used
            if reading.signal == signal.SIGALRM:
                self.result.counts["hung", loader] += 1
                return
            if reading.signal and kind in MUST_NOT_CRASH:
                detail = f"dies of {signal.Signals(reading.signal).name}"
                if not self.loaders.load(loader, file.path, folder).crashed:
                    detail += ", but not in a fresh worker: an earlier input may be the cause"
                self.record(records.LOADER_CRASH, loader, file, detail)
                return
