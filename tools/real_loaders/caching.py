"""Keeps the samples that real libraries save, since saving them takes minutes."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from hardening.targets import CACHE

from real_loaders import ROOT
from real_loaders.product import Product


def samples(package: str, writers: Iterable[str], *arguments: str) -> Path:
    """The folder that `package`'s samples.py fills, anew when a writer or a library changes."""
    sources = [Path(__file__).parent / package / name for name in writers]
    sources.append(ROOT / f"third_party/{package}-environment.yml")
    key = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    folder = CACHE / "-".join(["samples", key, *arguments])
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            command = [sys.executable, "-P", "-m", f"real_loaders.{package}.samples", "samples"]
            environment = os.environ | {"PYTHONPATH": str(ROOT / "tools"), "OMP_NUM_THREADS": "1"}
            subprocess.run([*command, *arguments], cwd=work, env=environment, check=True)
            if not folder.exists():
                Path(work, "samples").rename(folder)
    return folder


def refused(binary: Path, paths: Sequence[Path]) -> list[Path]:
    """The samples that tensorgate does not call `ok`."""
    entries = Product(binary, CACHE).check(paths)
    return [
        path
        for path in paths
        if {entry.verdict for entry in entries if entry.path.is_relative_to(path)} != {"ok"}
    ]
