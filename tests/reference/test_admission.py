"""A real snapshot is locked, and then tampered with."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 5\n"


@pytest.fixture(scope="module")
def snapshot():
    from huggingface_hub import snapshot_download

    patterns = ["*.json", "*.txt", "*.md", "model.safetensors"]
    return Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=patterns))


@pytest.mark.parametrize(
    ("name", "change", "rules"),
    [
        ("tokenizer.json", lambda data: data[:-100], {"file-differs", "json-syntax"}),
        ("tokenizer.model", lambda _: POINTER, {"file-added", "lfs-pointer"}),
        ("config.json", lambda _: b"<!DOCTYPE html><html>", {"file-differs", "html-page"}),
        ("adapter_config.json", lambda _: b"{}", {"file-added"}),
        ("model.safetensors", lambda data: data[:-1] + bytes([data[-1] ^ 1]), {"file-differs"}),
        ("README.md", lambda data: data + b"\n", {"file-differs"}),
        ("merges.txt", None, {"file-removed"}),
    ],
)
def test_tampering_fails_by_name(tensorgate, snapshot, tmp_path, name, change, rules):
    lock, copy = tmp_path / "lock", shutil.copytree(snapshot, tmp_path / "copy")
    tensorgate.run("lock", snapshot, "--strict", "-o", lock)
    for folder in (snapshot, copy):
        tensorgate.run("verify", folder, "--lock", lock)
    path = copy / name
    data = path.read_bytes() if path.exists() else b""
    path.unlink(missing_ok=True)
    if change:
        path.write_bytes(change(data))
    command = [tensorgate.binary, "verify", copy, "--lock", lock, "--json"]
    done = subprocess.run(command, capture_output=True)
    (failed,) = [file for file in json.loads(done.stdout)["files"] if file["verdict"] != "ok"]
    assert (done.returncode, failed["path"]) == (1, str(path))
    assert {finding["rule"] for finding in failed["findings"]} == rules
    shutil.rmtree(copy)
