"""A repository that holds a model in every format passes, and can be locked and verified."""

import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from safetensors.numpy import save_file

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

from real_loaders.frameworks import writers  # noqa: E402

SEEDS = {
    "pytorch_model.bin": "torch/ok.views.pt",
    "model.gguf": "gguf/ok.small.gguf",
    "onnx/model.onnx": "onnx/ok.raw.onnx",
    "weights.npy": "npy/ok.plain.npy",
    "weights.npz": "npz/ok.compressed.npz",
}
# The file that opens each model.
MODELS = [
    *SEEDS,
    *("model.safetensors", "flax_model.msgpack", "model.h5", "model.keras", "saved_model.pb"),
    *("model.tflite", "model.xml", "model.mlpackage/Data/com.apple.CoreML/model.mlmodel"),
]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    layers = writers.dense_layers(2, 16)
    for source in writers.WRITERS:
        writers.write(source, folder, layers)
    save_file({"kernel": layers[0][0]}, folder / "model.safetensors")
    for name, seed in SEEDS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(ROOT / "corpus" / seed, folder / name)
    (folder / "README.md").write_text("# A model\n")
    (folder / "config.json").write_text('{"model_type": "bert"}\n')
    return folder


@pytest.fixture(scope="module")
def snapshot(plain, tmp_path_factory):
    """The same files as links to blobs, which are named by their SHA-256 or by their Git hash."""
    repository = tmp_path_factory.mktemp("hub") / "models--owner--name"
    folder = repository / "snapshots" / ("1" * 40)
    for name in ("blobs", "refs"):
        (repository / name).mkdir(parents=True)
    (repository / "refs/main").write_text(folder.name)
    for path in filter(Path.is_file, plain.rglob("*")):
        data = path.read_bytes()
        is_text = path.suffix in (".md", ".json", ".xml")
        digest = hashlib.sha1(b"blob %d\0" % len(data) + data) if is_text else hashlib.sha256(data)
        blob, link = repository / "blobs" / digest.hexdigest(), folder / path.relative_to(plain)
        blob.write_bytes(data)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(blob, link.parent))
    return folder


@pytest.fixture(params=["plain", "snapshot"])
def folder(request):
    return request.getfixturevalue(request.param)


def assert_passes(done):
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_model_is_found_and_ok(tensorgate, folder):
    assert_passes(tensorgate.run("check", "--strict", folder))
    files = json.loads(tensorgate.run("check", "--strict", "--json", folder).stdout)["files"]
    assert {file["verdict"] for file in files} == {"ok"}
    assert {file["path"] for file in files} >= {str(folder / name) for name in MODELS}


def test_the_whole_cache_is_ok(tensorgate, snapshot):
    assert_passes(tensorgate.run("check", "--strict", snapshot.parents[2]))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_has_the_same_tensors_through_the_links(tensorgate, plain, snapshot, name):
    assert json.loads(tensorgate.run("inspect", "--json", snapshot / name).stdout)["tensors"]
    assert_passes(tensorgate.run("diff", plain / name, snapshot / name))


def test_the_lock_of_either_layout_verifies_both(tensorgate, folder, plain, snapshot, tmp_path):
    assert_passes(tensorgate.run("lock", folder, "-o", tmp_path / "lock"))
    for each in (plain, snapshot):
        assert_passes(tensorgate.run("verify", each, "--lock", tmp_path / "lock"))


@pytest.mark.parametrize("pattern", ["model.bin", "variables.data-*", "weight.bin"])
def test_a_changed_side_file_fails(tensorgate, plain, tmp_path, pattern):
    assert_passes(tensorgate.run("lock", plain, "-o", tmp_path / "lock"))
    copy = shutil.copytree(plain, tmp_path / "copy")
    (path,) = copy.rglob(pattern)
    data = path.read_bytes()
    path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    assert tensorgate.run("verify", copy, "--lock", tmp_path / "lock").returncode == 1
