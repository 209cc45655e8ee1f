"""Keras under the guard. It needs the package on PYTHONPATH."""

import numpy as np
import pytest

tensorgate = pytest.importorskip("tensorgate")
INPUTS = np.ones((1, 3), "f4")


@pytest.fixture
def keras():
    import keras

    return keras


def dense(keras, *more):
    return keras.Sequential([keras.Input((3,)), keras.layers.Dense(2), *more])


@pytest.mark.parametrize("name", ["m.keras", "m.h5", "folder"])
def test_a_model_comes_back_the_same(keras, name, tmp_path):
    model = dense(keras)
    model.save(tmp_path / name, zipped=name != "folder")
    if name == "folder":
        (tmp_path / "folder/self").symlink_to(".")
    with tensorgate.guard():
        assert np.array_equal(keras.models.load_model(tmp_path / name)(INPUTS), model(INPUTS))


@pytest.mark.parametrize("name", ["m.weights.h5", "m.weights.json"])
def test_weights_come_back_the_same(keras, name, tmp_path):
    model, fresh = dense(keras), dense(keras)
    model.save_weights(tmp_path / name, max_shard_size=1 if name.endswith("json") else None)
    with tensorgate.guard():
        fresh.load_weights(tmp_path / name)
    assert np.array_equal(fresh(INPUTS), model(INPUTS))


@pytest.mark.parametrize("name", ["m.keras", "m.h5", "folder"])
def test_a_lambda_is_refused_even_without_safe_mode(keras, name, tmp_path):
    dense(keras, keras.layers.Lambda(lambda x: x + 1)).save(
        tmp_path / name, zipped=name != "folder"
    )
    with tensorgate.guard(), pytest.raises(tensorgate.UnsafeError, match="not passed to Keras"):
        keras.saving.load_model(tmp_path / name, safe_mode=False)


def test_a_url_and_a_missing_file(keras, tmp_path):
    with tensorgate.guard():
        with pytest.raises(tensorgate.UncheckedError, match="on disk"):
            keras.saving.load_model("hf://owner/name")
        with pytest.raises(FileNotFoundError):
            keras.saving.load_model(tmp_path / "absent.keras")
