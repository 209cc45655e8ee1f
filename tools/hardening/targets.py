"""The fuzz targets, as Bazel declares them, and where their work is kept."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tensorgate"
WORK = Path(os.environ.get("TENSORGATE_FUZZ_WORK", CACHE / "fuzz"))
CONFIGS = {"libfuzzer": "--config=fuzz", "afl": "--config=afl"}


def bazel(*arguments: str, root: Path = ROOT) -> str:
    """What Bazel printed as its result. Exits if it fails, which Bazel has explained."""
    done = subprocess.run(
        [root / "tools/bazel", *arguments], cwd=root, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise SystemExit(done.returncode)
    return done.stdout


def built_path(label: str, root: Path = ROOT) -> Path:
    """Where the last build left a binary."""
    return (root / "bazel-bin").resolve() / label[2:].replace(":", "/")


@dataclass(frozen=True)
class Target:
    label: str
    tags: tuple[str, ...]
    work_root: Path = WORK

    @property
    def name(self) -> str:
        return self.label.rpartition(":")[2].removesuffix("_fuzzer")

    def tagged(self, key: str) -> list[str]:
        return [tag.partition("=")[2] for tag in self.tags if tag.startswith(key + "=")]

    def dictionaries(self) -> list[Path]:
        return [ROOT / name for name in self.tagged("dictionary")]

    def found_folder(self) -> Path:
        return ROOT / "corpus" / self.tagged("found")[0] / "found" / self.name

    def inputs(self) -> list[Path]:
        """What the replay test runs: see fuzz/replay.cc."""
        names = self.tagged("corpus")
        seeds = [*ROOT.glob("corpus/*/*")] if "all" in names else []
        named = [path for name in names for path in (ROOT / "corpus" / name).rglob("*")]
        return sorted({path for path in seeds + named if path.is_file()})

    def copy_inputs(self, folder: Path, leaving_out: Path | None = None) -> Path:
        """Engines take folders, and leave files in them."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for number, path in enumerate(self.inputs()):
            if path.parent != leaving_out:
                shutil.copyfile(path, folder / f"seed-{number}")
        return folder

    def work(self, name: str = "") -> Path:
        folder = self.work_root / self.name / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def binary(self, engine: str) -> Path:
        return self.work() / engine


def all_targets(cached: bool = False) -> dict[str, Target]:
    listing = WORK / "targets.xml"
    if cached and listing.exists():
        text = listing.read_text()
    else:
        text = bazel("query", r"attr(tags, '[\[ ]fuzzer[,\]]', //fuzz/...)", "--output=xml")
        WORK.mkdir(parents=True, exist_ok=True)
        listing.write_text(text)
    return parse_targets(text)


def parse_targets(query_result: str) -> dict[str, Target]:
    targets = [
        Target(
            rule.attrib["name"],
            tuple(tag.attrib["value"] for tag in rule.iterfind("list[@name='tags']/string")),
        )
        for rule in ElementTree.fromstring(query_result).iterfind("rule")
    ]
    return {target.name: target for target in targets}


def build(targets: Sequence[Target], engine: str) -> None:
    """Runs use copies of the binaries, so that other builds can go on meanwhile."""
    bazel("build", CONFIGS[engine], *(target.label for target in targets))
    for target in targets:
        fresh = target.work() / "copying"
        fresh.unlink(missing_ok=True)
        shutil.copy(built_path(target.label), fresh)
        fresh.replace(target.binary(engine))
