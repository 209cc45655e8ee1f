"""A real Hugging Face cache, and SARIF against its schema."""

import json
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
SMALL_FILES = ["*.json", "*.txt", "*.md"]
MODELS = {
    "HuggingFaceTB/SmolLM2-135M": "model.safetensors",
    "Xenova/all-MiniLM-L6-v2": "onnx/model.onnx",
    "openai-community/gpt2": "model.safetensors",
    "sentence-transformers/all-MiniLM-L6-v2": "model.safetensors",
    "timm/resnet18.a1_in1k": "model.safetensors",
}


def check(tensorgate, *arguments):
    done = subprocess.run([tensorgate.binary, "check", *arguments], capture_output=True)
    return done.returncode, json.loads(done.stdout)


@pytest.fixture
def cache(tmp_path):
    """A copy of five repositories, which the test may damage."""
    from huggingface_hub import snapshot_download

    for name, weights in MODELS.items():
        repository = Path(snapshot_download(name, allow_patterns=[weights, *SMALL_FILES])).parents[
            1
        ]
        shutil.copytree(repository, tmp_path / "hub" / repository.name, symlinks=True)
    yield tmp_path / "hub"
    shutil.rmtree(tmp_path / "hub")


def flip_one_bit(path):
    with path.open("r+b") as file:
        middle = path.stat().st_size // 2
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, middle)[0] ^ 1]), middle)


def test_a_cache_passes_until_one_bit_is_flipped(tensorgate, cache):
    exit_code, report = check(tensorgate, "--json", cache)
    assert (exit_code, len(report["files"])) == (0, len(MODELS))
    for entry in report["files"]:
        assert "sha256-verified" in [finding["rule"] for finding in entry["findings"]]

    victim = report["files"][-1]["path"]
    flip_one_bit(Path(victim))
    exit_code, report = check(tensorgate, "--json", cache)
    (failed,) = [entry for entry in report["files"] if entry["verdict"] != "ok"]
    assert (exit_code, failed["path"]) == (1, victim)
    assert [finding["rule"] for finding in failed["findings"]] == ["sha256-mismatch"]


@pytest.mark.parametrize("flags", [[], ["--quick"], ["--include", "nothing"]])
def test_sarif_is_valid(tensorgate, flags):
    """The schema comes from the address in the log, or from the file $SARIF_SCHEMA."""
    import jsonschema

    _, log = check(tensorgate, "--sarif", CORPUS, *flags)
    local = os.environ.get("SARIF_SCHEMA")
    with urllib.request.urlopen(
        Path(local).resolve().as_uri() if local else log["$schema"]
    ) as schema:
        jsonschema.validate(log, json.load(schema), format_checker=jsonschema.FormatChecker())
    assert bool(log["runs"][0]["results"]) == ("--include" not in flags)
