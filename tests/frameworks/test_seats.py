"""Each reader of `tools/readings --frameworks` can fail a tensorgate that says `ok` wrongly."""

import json
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import tensorflow as tf  # noqa: E402
from real_loaders import frameworks, records  # noqa: E402
from real_loaders.frameworks import bundles, samples  # noqa: E402
from real_loaders.frameworks.stream import Mutants, files_of  # noqa: E402
from real_loaders.inputs.case import Case  # noqa: E402
from real_loaders.judge import open_judge  # noqa: E402
from real_loaders.trial import Subject  # noqa: E402

SAVED_MODEL = {"tf.saved_model.load", "tf.saved_model.load(session)"}


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    binary, stand_in = (
        tmp_path_factory.mktemp("bin") / "tensorgate",
        "tests/real_loaders/stand_in.py",
    )
    binary.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{ROOT / stand_in}" "$@"\n')
    binary.chmod(0o755)
    with open_judge(binary, records.FRAMEWORKS) as judge:
        yield judge


def failing(judge, path, kind):
    (result,) = judge.judge([Subject(path)])
    return {failure.loader for failure in result.failures if failure.kind == kind}


@pytest.mark.parametrize(
    ("sample", "kind", "loaders"),
    [
        ("flax/dense", "other-tensors", {"flax"}),
        ("hdf5/dense", "other-tensors", {"h5py"}),
        ("hdf5/hostile_link", "outside-file", {"h5py"}),
        ("hdf5/hostile_storage", "outside-file", {"h5py"}),
        ("hdf5/hostile_virtual", "outside-file", {"h5py"}),
        ("hdf5/hostile_filter", "marker", {"h5py"}),
        ("keras/dense", "other-tensors", {"h5py", "keras"}),
        ("keras/keras2_whole", "other-tensors", {"h5py", "tf_keras"}),
        ("keras/hostile_keras3_bytecode", "marker", {"keras"}),
        ("keras/hostile_keras3_archive", "marker", {"keras"}),
        ("keras/hostile_keras2_bytecode", "marker", {"tf_keras"}),
        ("keras/hostile_keras2_archive", "marker", {"tf_keras"}),
        ("tensorflow/checkpoint", "other-tensors", {"tf.train.load_checkpoint"}),
        ("tensorflow/frozen", "other-tensors", {"tf.import_graph_def"}),
        ("tensorflow/session", "other-tensors", {"tf.train.import_meta_graph"}),
        ("tensorflow/hostile_frozen", "outside-file", {"tf.import_graph_def"}),
        ("tensorflow/hostile_python", "marker", {"tf.import_graph_def"}),
        ("tensorflow/hostile_read", "outside-file", SAVED_MODEL),
        ("tensorflow/hostile_write", "outside-file", SAVED_MODEL),
        ("tensorflow/hostile_restore", "outside-file", SAVED_MODEL),
        ("tensorflow/hostile_save", "outside-file", SAVED_MODEL),
        ("tflite/dense", "other-tensors", {"litert"}),
        ("tflite/hostile_flex", "marker", {"litert"}),
        ("openvino/dense", "other-tensors", {"openvino"}),
        ("openvino/branch", "other-tensors", {"openvino"}),
        ("coreml/dense", "other-tensors", {"coremltools"}),
        ("coreml/network", "other-tensors", {"coremltools"}),
        ("coreml/hostile_blob", "outside-file", {"coremltools"}),
    ],
)
def test_a_sample_fails_a_stand_in_that_reads_nothing(judge, tmp_path, sample, kind, loaders):
    source, name = sample.split("/")
    folder = Case(files_of(source, samples.cached(source) / name)).write(tmp_path / "case")
    assert failing(judge, folder, kind) >= loaders


@pytest.mark.parametrize(
    ("listed", "loaders"),
    [
        ({"a/w": [1, 2]}, set()),
        ({"a/w": [1, 3]}, {"h5py"}),
        ({"a.w": [1, 2]}, {"h5py"}),
        ({"a/w": [1, 2], "more": [1]}, {"h5py"}),
    ],
)
def test_names_and_values_are_compared(judge, tmp_path, listed, loaders):
    (tmp_path / "claims.json").write_text(json.dumps({"tensors": listed}))
    (tmp_path / "model").mkdir()
    with h5py.File(path := tmp_path / "model/m.h5", "w") as file:
        file["a/w"] = np.array([1, 2], np.float32)
    assert failing(judge, path, "other-tensors") == loaders


def test_an_index_that_was_written_again_keeps_its_checksums(tmp_path):
    folder = Case(files_of("", samples.cached("tensorflow") / "checkpoint")).write(
        tmp_path / "case"
    )
    shard, index = (folder / "model.data-00000-of-00001").read_bytes(), folder / "model.index"
    header, *entries = bundles.read(index.read_bytes())
    assert [(key, bundles.with_right_crc(entry, shard)) for key, entry in entries] == entries
    index.write_bytes(bundles.write(bundles.write_block([header, *entries]), b"\xff"))
    reader = tf.train.load_checkpoint(str(folder / "model"))
    assert reader.get_tensor("scalar/.ATTRIBUTES/VARIABLE_VALUE") == 7


@pytest.mark.parametrize("source", frameworks.SOURCES)
def test_a_seed_fixes_the_mutants(tmp_path, source):
    first, again, other = (Mutants(seed, tmp_path, source) for seed in (1, 1, 2))
    numbers = range(len(first.plain), len(first.plain) + 300)
    cases = [first.case(number) for number in numbers]
    assert cases == [again.case(number) for number in numbers]
    assert cases != [other.case(number) for number in numbers]
