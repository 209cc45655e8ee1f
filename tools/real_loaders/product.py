"""Asks tensorgate through its command line alone, so that any release can be tested."""

import hashlib
import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from real_loaders.records import LARGEST_HASHED, Tensor

SECONDS_PER_CALL = 120


class Crash(Exception):
    """tensorgate died, hung or printed no report."""


@dataclass(frozen=True)
class Entry:
    """One model in the report of `check`."""

    path: Path
    format: str
    verdict: str
    rules: frozenset[str]
    parts: tuple[Path, ...]


@dataclass(frozen=True)
class Product:
    binary: Path
    admitted: tuple[str, ...] = ()

    def run(self, command: str, *arguments: str | Path) -> "subprocess.CompletedProcess[bytes]":
        flags = ["--threads=1", *(f"--allow-global={name}" for name in self.admitted)]
        try:
            done = subprocess.run(
                [self.binary, command, *flags, *arguments],
                capture_output=True,
                timeout=SECONDS_PER_CALL,
            )
        except subprocess.TimeoutExpired:
            raise Crash(f"{command} hangs") from None
        if done.returncode not in (0, 1, 2):
            raise Crash(f"{command} ends with status {done.returncode}: {done.stderr[-200:]!r}")
        return done

    def check(self, paths: Sequence[Path]) -> list[Entry]:
        done = self.run("check", "--json", *paths)
        try:
            files = json.loads(done.stdout)["files"]
        except ValueError:
            raise Crash(f"check prints no report: {done.stderr[-200:]!r}") from None
        return [
            Entry(
                Path(file["path"]),
                file["format"],
                file["verdict"],
                frozenset(finding["rule"] for finding in file["findings"]),
                tuple(Path(file["path"]).parent / part for part in file.get("parts", [])),
            )
            for file in files
        ]

    def tensors(self, path: Path) -> list[Tensor]:
        """Empty for a file that tensorgate does not open."""
        done = self.run("inspect", "--json", path)
        listed = json.loads(done.stdout)["tensors"] if done.returncode == 0 else []
        return [
            Tensor(each["name"], each["dtype"], each["shape"], self.digest(path, each))
            if each.get("readable", True)
            else Tensor(each["name"])
            for each in listed
        ]

    def digest(self, path: Path, listed: dict[str, object]) -> str | None:
        name, size = str(listed["name"]), listed.get("bytes")
        # A name that is not plain text cannot be passed back as an argument.
        if not name.isprintable() or "\ufffd" in name or len(name) > 4096:
            return None
        if not isinstance(size, int) or size > LARGEST_HASHED:
            return None
        done = self.run("extract", "--", path, name)
        return hashlib.sha256(done.stdout).hexdigest() if done.returncode == 0 else "unreadable"
