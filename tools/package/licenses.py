"""Collects the licences of what a package carries, from the environment's own records."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from checkout import ROOT, environment, install


def _texts_of(package: dict[str, Any]) -> Path:
    """The texts are only in the package cache, which may be cleaned, so a copy is kept."""
    kept = environment() / "share/tensorgate/licenses" / package["name"]
    cached = Path(package["extracted_package_dir"], "info/licenses")
    if cached.is_dir():
        shutil.copytree(cached, kept, dirs_exist_ok=True)
    if not kept.is_dir():
        raise SystemExit(
            f"tensorgate: the licence of {package['name']} is no longer in conda's package cache. "
            f"Delete {environment()} and try again, which installs it anew."
        )
    return Path(kept)


def collect(folder: Path, libraries: Iterable[str], compiled_in: Iterable[str]) -> None:
    """Writes our licence, and those of the packages named and of those that own `libraries`."""
    files, names = {f"lib/{library}" for library in libraries}, set(compiled_in)
    lines = []
    for record in sorted((environment() / "conda-meta").glob("*.json")):
        package = json.loads(record.read_bytes())
        if package["name"] in names or files.intersection(package["files"]):
            names.discard(package["name"])
            files.difference_update(package["files"])
            shutil.copytree(_texts_of(package), folder / package["name"])
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
    if files or names:
        raise SystemExit(f"tensorgate: no licence is known for {sorted(files | names)}")
    install(ROOT / "LICENSE", folder / "LICENSE")
    (folder / "THIRD_PARTY.txt").write_text("".join(lines), encoding="utf-8")
