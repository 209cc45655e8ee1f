"""Saves every sample into the folder that is given as the argument."""

import hashlib
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from hardening.targets import CACHE

from real_loaders import ROOT
from real_loaders.product import Product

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
    """The samples' folder. They are saved again when a writer or a library's version changes."""
    sources = [Path(__file__).with_name(name) for name in WRITERS]
    sources.append(ROOT / "third_party/profiles-environment.yml")
    key = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    folder = CACHE / f"samples-{key}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            command = [sys.executable, "-P", "-m", "real_loaders.profiles.samples", "samples"]
            environment = os.environ | {"PYTHONPATH": str(ROOT / "tools"), "OMP_NUM_THREADS": "1"}
            subprocess.run(command, cwd=work, env=environment, check=True)
            if not folder.exists():
                Path(work, "samples").rename(folder)
    return folder


def refused(binary: Path, folder: Path) -> list[str]:
    """The names of the samples that tensorgate does not call `ok`."""
    paths = sorted(folder.iterdir())
    entries = Product(binary, folder).check(paths)
    return [
        path.name
        for path in paths
        if {entry.verdict for entry in entries if entry.path.is_relative_to(path)} != {"ok"}
    ]


if __name__ == "__main__":
    write(Path(sys.argv[1]))
