"""Nothing is dropped, overwritten or ignored without a word."""

import pickle

import numpy as np
import pytest
import tensorgate
import tensorgate.numpy

ONES = np.ones(2, np.float32)


def dump(path, value):
    path.write_bytes(pickle.dumps(value))
    return path


def test_an_unnamed_array_fails_whatever_promises_every_array(tmp_path):
    source = dump(tmp_path / "a.pkl", {"w": np.zeros(2, [("x", "U1")]), "b": ONES})
    out = tmp_path / "out.safetensors"
    with tensorgate.open(source) as model:
        for call in [
            lambda: tensorgate.numpy.load_file(source),
            lambda: tensorgate.numpy.load(source.read_bytes()),
            lambda: tensorgate.diff(source, source),
            lambda: tensorgate.convert(source, out),
            lambda: tensorgate.save_safetensors(model, out),
        ]:
            with pytest.raises(tensorgate.UncheckedError, match=r'"w".*unnamed-array'):
                call()
        assert model["b"].numpy().tolist() == [1, 1]
    assert not out.exists()
    with pytest.warns(tensorgate.ModelWarning, match="metadata-shortened"):
        skipped = tensorgate.convert(source, out, skip_unreadable=True)
    assert {name: error.rule for name, error in skipped.items()} == {"w": "unnamed-array"}
    assert list(tensorgate.numpy.load_file(source, key="b")) == ["tensor"]


def test_convert_warns_of_metadata_that_it_cuts(tmp_path):
    source = dump(tmp_path / "a.pkl", {"vocabulary": bytes(100_000)})
    with pytest.warns(tensorgate.ModelWarning, match='a.pkl: .*"vocabulary"'):
        assert tensorgate.convert(source, tmp_path / "out.safetensors") == {}


def test_convert_warns_of_strings_that_it_leaves_out(corpus, tmp_path):
    source = corpus / "tensorflow/tensorflow-strings.vocabulary.pb"
    with pytest.warns(tensorgate.ModelWarning, match='"words".*tensorflow-strings'):
        tensorgate.convert(source, tmp_path / "out.safetensors")


def test_loading_warns_of_strings_that_it_leaves_out(corpus):
    with pytest.warns(tensorgate.ModelWarning, match='"words".*tensorflow-strings'):
        tensorgate.numpy.load_file(corpus / "tensorflow/tensorflow-strings.vocabulary.pb")


def test_a_shard_of_the_source_is_not_replaced(tmp_path):
    tensorgate.save_safetensors(
        {"a": ONES, "b": ONES}, tmp_path / "m.safetensors", max_shard_size=8
    )
    shard = tmp_path / "m-00001-of-00002.safetensors"
    before = shard.read_bytes()
    with tensorgate.open(tmp_path / "m.safetensors.index.json") as model:
        for write in [tensorgate.convert, tensorgate.save_safetensors]:
            with pytest.raises(tensorgate.Error, match="destination-in-source"):
                write(model, shard)
    assert shard.read_bytes() == before


def test_a_key_works_or_says_why_not(tmp_path):
    source = dump(tmp_path / "a.pkl", {"state": {"w": ONES}, "other": ONES})
    out = tmp_path / "out.safetensors"
    tensorgate.convert(source, out, key="state")
    assert tensorgate.diff(source, out, key="state").equal
    for call in [tensorgate.open, lambda path, key: tensorgate.diff(path, path, key=key)]:
        with pytest.raises(tensorgate.UncheckedError, match="key-unsupported"):
            call(out, key="state")
    with tensorgate.open(out) as converted:
        assert tensorgate.diff(converted, source, key="state").equal
    with tensorgate.open(source) as model, pytest.raises(tensorgate.UsageError, match="key="):
        tensorgate.convert(model, out, key="state")


@pytest.mark.parametrize(("name", "problem"), [("torch.*", "wildcard"), ("torch", "MODULE.NAME")])
def test_a_global_that_could_never_match_is_refused(path, name, problem):
    for call in [tensorgate.open, tensorgate.check]:
        with pytest.raises(tensorgate.UsageError, match=problem):
            call(path, allow_globals=name)
