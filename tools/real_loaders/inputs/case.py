"""One input: the files of a model's folder, and how they came about."""

from dataclasses import dataclass, field
from pathlib import Path

from real_loaders.records import DECOY

LARGEST_FILE = 256 << 10


@dataclass
class Case:
    files: dict[str, bytes]
    argument: str = ""  # The file that `check` is given. Without one it gets the folder.
    links: dict[str, str] = field(default_factory=dict)
    admitted: tuple[str, ...] = ()
    decoy: bytes = b"\x42" * 64
    source: str = "composed"
    recipe: list[str] = field(default_factory=list)
    oddities: dict[str, str] = field(default_factory=dict)

    def labels(self) -> frozenset[str]:
        return frozenset(f"{name}={value}" for name, value in self.oddities.items())

    def fingerprint(self) -> int:
        contents = (*self.files.items(), *self.links.items())
        return hash((contents, self.argument, self.admitted, self.decoy))

    def write(self, place: Path) -> Path:
        """Makes the folder `place`, and returns the path to check."""
        folder = place / "model"
        folder.mkdir(parents=True)
        (place / DECOY).write_bytes(self.decoy)
        for name, data in self.files.items():
            if "/" in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data[:LARGEST_FILE])
        for name, target in self.links.items():
            (folder / name).symlink_to(target)
        return folder / self.argument
