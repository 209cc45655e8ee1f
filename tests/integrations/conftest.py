"""Tries the command in $TENSORGATE with the GitHub Action, pre-commit and model-signing."""

import os
import sys
from pathlib import Path

import pytest


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def binary():
    return Path(os.environ["TENSORGATE"]).resolve()


@pytest.fixture(autouse=True)
def tools_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def project(tmp_path, root):
    """A user's checkout, with one sound model."""
    folder = tmp_path / "project"
    (folder / "models").mkdir(parents=True)
    (folder / "models/sound.pt").write_bytes((root / "corpus/torch/ok.views.pt").read_bytes())
    return folder


@pytest.fixture
def example(root):
    """The YAML under a heading of the manual."""
    page = (root / "docs/ci.md").read_text()
    return lambda heading: page.split(f"## {heading}\n\n```yaml\n")[1].split("```")[0]
