import array
import os
import pickle
import threading

import numpy as np
import pytest
import tensorgate
from numpy.testing import assert_array_equal


def test_writes_the_bytes_of_the_format(tmp_path):
    path = tmp_path / "out.safetensors"
    tensorgate.numpy.save_file({"a": np.array([1, 2], np.uint8)}, path)
    header = b'{"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}}   '
    assert path.read_bytes() == len(header).to_bytes(8, "little") + header + b"\1\2"


def test_saves_any_layout_and_any_buffer(tmp_path, path):
    matrix = np.arange(6, dtype=np.int32).reshape(2, 3)
    frozen = matrix.copy()
    frozen.flags.writeable = False
    values = {
        "transposed": matrix.T,
        "stepped": matrix[0, ::2],
        "swapped": matrix.astype(">i4"),
        "frozen": frozen,
        "scalar": np.float64(2),
        "complex": np.array([1j], np.complex64),
        "array": array.array("h", [1, -2]),
        "view": memoryview(b"abcd")[::2],
        "lazy": tensorgate.open(path)["weight"].slice(-1, 1, None, 2),
    }
    tensorgate.save_safetensors(values, tmp_path / "out.safetensors", sync=False)
    loaded = tensorgate.numpy.load_file(tmp_path / "out.safetensors")
    for name, value in values.items():
        want = np.asarray(value)
        assert_array_equal(loaded[name], want.astype(want.dtype.newbyteorder("=")), strict=True)


@pytest.mark.parametrize(
    ("tensors", "options", "error", "words"),
    [
        ({"a": [1]}, {}, tensorgate.UsageError, "'a'.*list"),
        ({"a": np.array(["x"])}, {}, tensorgate.UsageError, "'a'"),
        ({"a": np.array([None])}, {}, tensorgate.UsageError, "'a'"),
        ({1: b"x"}, {}, TypeError, "name"),
        ({}, {"metadata": {"epoch": 1}}, TypeError, "epoch"),
        ({}, {"max_shard_size": "much"}, tensorgate.UsageError, "max_shard_size"),
        ({}, {"dtype": "F7"}, tensorgate.UsageError, "F7"),
        ({}, {"progress": True}, TypeError, "callable"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, tensors, options, error, words):
    with pytest.raises(error, match=words):
        tensorgate.save_safetensors(tensors, tmp_path / "out.safetensors", **options)
    assert not os.listdir(tmp_path)


def test_convert_takes_the_options_of_the_library(tmp_path, path, arrays):
    tensorgate.convert(path, tmp_path / "half.safetensors", dtype="F16", max_shard_size="0.1KB")
    with tensorgate.open(tmp_path / "half.safetensors.index.json") as model:
        assert len(model.report.parts) > 1
        assert (model["weight"].dtype, model["bias"].dtype) == ("F16", "I64")
        assert_array_equal(model["weight"], arrays["weight"])
    with pytest.raises(FileExistsError):
        tensorgate.convert(path, path, overwrite=False)


def test_convert_names_what_it_skips(corpus, tmp_path):
    source, out = corpus / "torch/unreadable-tensor.composites.pt", tmp_path / "out.safetensors"
    with pytest.raises(tensorgate.Error, match="skip_unreadable="):
        tensorgate.convert(source, out)
    with tensorgate.open(source) as model:
        skipped = tensorgate.convert(model, out, skip_unreadable=True)
        assert set(skipped) == {name for name in model if not model[name].readable}
    assert {error.rule for error in skipped.values()} == {"unreadable-tensor"}


def test_progress_comes_on_the_calling_thread(tmp_path, path, arrays):
    seen = []
    tensorgate.convert(
        path,
        tmp_path / "out.safetensors",
        progress=lambda at: seen.append((at, threading.get_ident())),
    )
    assert {thread for _, thread in seen} == {threading.get_ident()}
    assert {at.tensor for at, _ in seen} == set(arrays)
    assert [(at.index, at.count, at.bytes_total) for at, _ in seen] == [
        (i, 4, 497) for i in range(4)
    ]


def test_an_exception_in_progress_undoes_the_write(tmp_path, path, arrays):
    def fail(at):
        if at.index == 2:
            raise LookupError("enough")

    before = path.read_bytes()
    with pytest.raises(LookupError, match="enough"):
        tensorgate.save_safetensors(arrays, path, dtype="F16", progress=fail)
    assert os.listdir(tmp_path) == [path.name]
    assert path.read_bytes() == before


def test_diff(tmp_path, path, arrays):
    other = tmp_path / "other.safetensors"
    arrays["weight"][0, 0, :2] += 0.5
    tensorgate.save_safetensors(arrays, other, sync=False)
    seen = []
    assert tensorgate.diff(path, path, progress=seen.append) == tensorgate.DiffReport(True, 4, ())
    assert seen[-1].bytes_done == seen[-1].bytes_total > 0
    assert tensorgate.diff(path, tensorgate.open(other), atol=0.5).equal

    tensorgate.save_safetensors(arrays | {"more": b"x"}, other, sync=False)
    report = tensorgate.diff(path, other)
    changed, added = report.tensors
    assert not report.equal
    assert (changed.name, changed.max_abs_difference, changed.differing_elements) == (
        "weight",
        0.5,
        2,
    )
    assert (added.name, added.a, added.b) == ("more", None, ("U8", (1,)))
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("kind", ["attribute", "computed", "escapes", "in_list"])
def test_convert_edits_gguf(tmp_path, corpus, kind):
    source = corpus / f"gguf/unsafe-template.{kind}.gguf"
    values = {"general.name": "é", "count": 3, "on": True, "sizes:int8[]": [1, -1]}
    with pytest.warns(tensorgate.ModelWarning, match="unsafe|type-guessed"):
        tensorgate.convert(
            source, tmp_path / "b.gguf", remove_metadata="tokenizer.chat_*", set_metadata=values
        )
    assert tensorgate.check(tmp_path / "b.gguf").ok
    with tensorgate.open(tmp_path / "b.gguf") as model:
        assert list(model.metadata.values())[-4:] == list(values.values())


def test_convert_cleans_a_folder(tmp_path, corpus):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/pytorch_model.bin").write_bytes((corpus / "torch/ok.views.pt").read_bytes())
    (tmp_path / "old/code.py").write_text("pass")
    with pytest.warns(tensorgate.ModelWarning, match="tie-not-restored"):
        left_out = tensorgate.convert(tmp_path / "old", tmp_path / "new", tied="once")
    assert {name: str(why) for name, why in left_out.items()} == {"code.py": "code"}
    assert os.listdir(tmp_path / "new") == ["model.safetensors"]
    with pytest.raises(tensorgate.UsageError, match="once"):
        tensorgate.convert(tmp_path / "old", tmp_path / "other", tied="twice")
