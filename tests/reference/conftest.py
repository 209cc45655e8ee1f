"""Comparisons with the reference implementations, on real models. See docs/development.md."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Tensorgate:
    """The command line. Every method fails the test unless the command succeeds."""

    def __init__(self, binary):
        self.binary = str(binary)

    def run(self, *arguments):
        done = subprocess.run([self.binary, *map(str, arguments)], capture_output=True)
        assert done.returncode == 0, (done.stdout[:2000], done.stderr[:2000])
        return done.stdout

    def check(self, path):
        (report,) = json.loads(self.run("check", "--json", path))["files"]
        return report

    def tensors(self, path):
        return {
            row["name"]: row for row in json.loads(self.run("inspect", "--json", path))["tensors"]
        }

    def peak_mib(self, *arguments):
        # A child of this process would start from Python's own peak, so GNU time is in between.
        command = ["time", "-f", "%M", self.binary, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, check=True)
        return int(done.stderr.split()[-1]) / 1024


@pytest.fixture(scope="session")
def tensorgate():
    """$TENSORGATE if it is set, or else an optimized build."""
    if "TENSORGATE" in os.environ:
        return Tensorgate(Path(os.environ["TENSORGATE"]).resolve())
    subprocess.run(["tools/bazel", "build", "-c", "opt", "//cli:tensorgate"], cwd=ROOT, check=True)
    return Tensorgate((ROOT / "bazel-bin/cli/tensorgate").resolve())


@pytest.fixture(scope="session")
def gpt2_folder():
    from huggingface_hub import snapshot_download

    patterns = ["model.safetensors", "config.json"]
    return Path(snapshot_download("openai-community/gpt2", allow_patterns=patterns))
