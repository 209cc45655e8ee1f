"""Runs in the profiles' environment: see docs/real-loaders.md."""

import os
import sys
from pathlib import Path

import pytest

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", JAX_PLATFORMS="cpu")
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

from real_loaders import ROOT
from real_loaders.profiles import samples


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ.get("TENSORGATE", ROOT / "bazel-bin/cli/tensorgate")).resolve()


@pytest.fixture(scope="session")
def sample_folder():
    return samples.cached()
