"""Saves every sample into the folder that is given as the argument."""

import os
import sys
import warnings
from pathlib import Path

from real_loaders import caching

WRITERS = ("arrays.py", "estimators.py", "training.py")


def write(folder: Path) -> None:
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    warnings.simplefilter("ignore")
    import torch

    from real_loaders.profiles import arrays, estimators, training

    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    for part in (estimators, arrays, training):
        part.write(folder)


def cached() -> Path:
    return caching.samples("profiles", WRITERS)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
