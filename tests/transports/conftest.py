"""Needs third_party/remote-environment.yml, PYTHONPATH with the package, and TENSORGATE."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from server import Server

HUB, CDN = Server("."), Server(".")
HUB.cdn = CDN
TOKEN = "hf_not_a_real_token"
# The libraries read these when they are imported. None may look beyond loopback.
os.environ.update(
    HF_ENDPOINT=HUB.url,
    HF_TOKEN=TOKEN,
    HF_HUB_DISABLE_TELEMETRY="1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    FSSPEC_GS_TOKEN="anon",
    GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT="false",
    NO_GCE_CHECK="true",
    NO_PROXY="127.0.0.1",
    TENSORGATE_TIMEOUT="2",
)
os.environ.pop("HF_HUB_OFFLINE", None)

import tensorgate  # noqa: E402

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
WEIGHTS = {f"w{i}": np.arange(100_000, dtype="f4") + i for i in range(8)}


def rules(report):
    return {finding.rule for finding in report.findings}


@pytest.fixture
def hub(tmp_path):
    """Serves the repository owner/name, with a sharded model."""
    for server in (HUB, CDN):
        server.reset(tmp_path / "served")
    HUB.folder = HUB.root / "owner/name"
    HUB.folder.mkdir(parents=True)
    tensorgate.save_safetensors(WEIGHTS, HUB.folder / "model.safetensors", max_shard_size="2MB")
    (HUB.folder / "config.json").write_text("{}")
    HUB.web = f"{HUB.url}/files/owner/name/"
    return HUB


class Command:
    def __init__(self, site):
        self.line = [sys.executable, "-m", "tensorgate"]
        self.site = str(site)

    def start(self, *arguments, **keywords):
        environment = os.environ | {"PYTHONPATH": self.site}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*self.line, *map(str, arguments)], env=environment, **pipes | keywords
        )

    def __call__(self, *arguments, status=0, input=None, **keywords):
        if input is not None:
            keywords["stdin"] = subprocess.PIPE
        process = self.start(*arguments, **keywords)
        out, self.errors = process.communicate(input, timeout=120)
        assert process.returncode == status, (out, self.errors)
        return out

    def json(self, *arguments, **keywords):
        return json.loads(self(*arguments, "--json", **keywords))


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    """The package as the wheel lays it out."""
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(tensorgate.__path__[0], site / "tensorgate", copy_function=shutil.copyfile)
    (site / "tensorgate/bin").mkdir(exist_ok=True)
    shutil.copy(os.environ["TENSORGATE"], site / "tensorgate/bin/tensorgate")
    return Command(site)
