"""What the corpus generators share. Each is run as `python3 tools/corpus/FORMAT.py`."""

from collections.abc import Mapping
from pathlib import Path

CORPUS = Path(__file__).resolve().parents[2] / "corpus"


def bundle(main: bytes, siblings: Mapping[str, bytes]) -> bytes:
    """Several files as one input; see fuzz/bundle.h."""
    return main + b"".join(
        f"\n@@file {name}@@\n".encode() + data for name, data in siblings.items()
    )


def write_seeds(folder: str, seeds: Mapping[str, bytes]) -> None:
    """Replaces the files directly in corpus/FOLDER. What fuzzers found lies deeper, and stays."""
    target = CORPUS / folder
    target.mkdir(exist_ok=True)
    for stale in target.iterdir():
        if stale.is_file():
            stale.unlink()
    for name, data in seeds.items():
        (target / name).write_bytes(data)
