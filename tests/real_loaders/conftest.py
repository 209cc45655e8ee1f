"""Runs in the loaders' environment and needs no build: see docs/real-loaders.md."""

import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

from real_loaders.judge import open_judge
from real_loaders.trial import Subject

STAND_IN = Path(__file__).with_name("stand_in.py")


@pytest.fixture(scope="session")
def binary(tmp_path_factory):
    path = tmp_path_factory.mktemp("bin") / "tensorgate"
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{STAND_IN}" "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture(scope="session")
def judge(binary):
    with open_judge(binary) as judge:
        yield judge


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "outside.bin").write_bytes(bytes(8))
    (tmp_path / "model").mkdir()
    return tmp_path / "model"


@pytest.fixture
def verdict_on(judge, folder):
    """Judges a path, about which the stand-in says what the keywords give."""

    def run(path, admitted=(), **claims):
        (folder.parent / "claims.json").write_text(json.dumps(claims))
        return judge.judge([Subject(path, admitted)])[0]

    return run
