"""Asks tensorgate through its command line alone, so that any release can be tested."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from real_loaders.records import LARGEST_HASHED, Tensor, digest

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
    # The members of a checkpoint that tensorgate warns of as models which it does not list.
    unlisted: tuple[str, ...] = ()
    # The arrays that it warns of, by name, as ones which it does not list.
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class Product:
    binary: Path
    scratch: Path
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
                tuple(each["member"] for each in file["findings"] if is_unlisted_model(each)),
                tuple(each["tensor"] for each in file["findings"] if is_left_out(each)),
            )
            for file in files
        ]

    def tensors(self, path: Path, convertible: bool) -> list[Tensor]:
        """Empty for a file that tensorgate does not open.

        Starting a process is most of a run's cost, so one `convert` is tried before an `extract`
        for each tensor. A format is not `convertible` if that would dequantize it.
        """
        copy = self.scratch / "converted.safetensors"
        copy.unlink(missing_ok=True)
        if convertible and self.run("convert", "--no-sync", path, copy).returncode == 0:
            return converted_tensors(copy)
        done = self.run("inspect", "--json", path)
        listed = json.loads(done.stdout)["tensors"] if done.returncode == 0 else []
        return [
            Tensor(each["name"], each["dtype"], each["shape"], self.extract(path, each))
            if each.get("readable", True)
            else Tensor(each["name"])
            for each in listed
        ]

    def extract(self, path: Path, listed: dict[str, Any]) -> str | None:
        name = listed["name"]
        # A name that is not plain text cannot be passed back as an argument.
        if not name.isprintable() or "\ufffd" in name or len(name) > 4096:
            return None
        if listed.get("bytes", 0) > LARGEST_HASHED:
            return None
        done = self.run("extract", "--", path, name)
        return digest(done.stdout, listed["dtype"]) if done.returncode == 0 else "unreadable"


def is_unlisted_model(finding: dict[str, Any]) -> bool:
    return "member" in finding and "holds a model of its own" in finding.get("message", "")


def is_left_out(finding: dict[str, Any]) -> bool:
    return finding["rule"] == "unnamed-array" and "tensor" in finding


def converted_tensors(path: Path) -> list[Tensor]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        start = file.tell()
        tensors = []
        for name, each in header.items():
            begin, end = each["data_offsets"]
            tensors.append(Tensor(name, each["dtype"], each["shape"]))
            if end - begin <= LARGEST_HASHED:
                file.seek(start + begin)
                tensors[-1].sha256 = digest(file.read(end - begin), each["dtype"])
        return tensors
