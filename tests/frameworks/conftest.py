"""Comparisons with the frameworks whose formats we read. See docs/development.md."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# OpenVINO takes a stub in place of its telemetry if this import fails.
sys.modules["openvino_telemetry"] = None
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")


class Tensorgate:
    """The command in $TENSORGATE."""

    def __init__(self, scratch):
        self.binary, self.scratch = Path(os.environ["TENSORGATE"]).resolve(), scratch

    def run(self, *arguments):
        return subprocess.run([self.binary, *map(str, arguments)], capture_output=True, text=True)

    def check(self, path, *flags):
        """The verdict, and the rules of the findings that are more than notes."""
        report = json.loads(self.run("check", "--json", path, *flags).stdout)
        findings = [finding for file in report["files"] for finding in file["findings"]]
        return report["verdict"], {f["rule"] for f in findings if f["severity"] != "note"}

    def arrays(self, path, *flags):
        """What `convert` gives, by name."""
        import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16)
        from safetensors.numpy import load_file

        done = self.run("convert", path, self.scratch / "out.safetensors", "--no-sync", *flags)
        assert done.returncode == 0, done.stderr
        return load_file(self.scratch / "out.safetensors")


@pytest.fixture
def tensorgate(tmp_path_factory):
    return Tensorgate(tmp_path_factory.mktemp("converted"))
