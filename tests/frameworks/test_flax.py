import json

import jax
import ml_dtypes
import numpy as np
import optax
import pytest
from flax import linen, serialization, traverse_util
from flax.training.train_state import TrainState


def train_state():
    model = linen.Sequential([linen.Dense(3), linen.LayerNorm()])
    params = model.init(jax.random.key(0), np.ones((1, 4)))["params"]
    return TrainState.create(apply_fn=model.apply, params=params, tx=optax.adamw(0.1))


def every_type():
    names = (
        "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64"
    )
    values = np.arange(6).reshape(2, 3)
    tree = {name: values.astype(name) for name in names.split()}
    odd = {"half": values.astype(ml_dtypes.bfloat16), "turned": values.T, "none": values[:0]}
    return tree | odd | {"scalar": np.float32(2), "plain": [1j, None, "text", 0.5]}


def restored(data):
    flat = traverse_util.flatten_dict(serialization.msgpack_restore(data))
    arrays = {path: v for path, v in flat.items() if isinstance(v, np.ndarray | np.generic)}
    return {".".join(map(str, path)): value for path, value in arrays.items()}


def described(arrays):
    return {name: (array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()}


@pytest.mark.parametrize("chunk_bytes", [2**30, 16])
@pytest.mark.parametrize(
    "make",
    [
        lambda: serialization.to_bytes(train_state()),
        lambda: serialization.to_bytes(every_type()),
        lambda: serialization.msgpack_serialize({"layers": {0: every_type(), -1: np.ones(9)}}),
    ],
)
def test_what_flax_saves_converts_to_its_values(
    tensorgate, tmp_path, monkeypatch, make, chunk_bytes
):
    monkeypatch.setattr(serialization, "MAX_CHUNK_SIZE", chunk_bytes)
    data, path = make(), tmp_path / "checkpoint_1"
    path.write_bytes(data)
    assert tensorgate.check(tmp_path) == ("ok", set())
    assert described(tensorgate.arrays(path)) == described(restored(data))


def test_weights_are_not_taken_for_a_pickle(tensorgate, tmp_path):
    """The number of keys at the top is the first byte, which is a pickle's opcode too."""
    random = np.random.default_rng(0)
    for keys in range(1, 18):
        for trial in range(30):
            tree = {f"{'layer_'[: trial % 7]}{i}": random.normal(size=70) for i in range(keys)}
            (tmp_path / f"{keys}-{trial}.msgpack").write_bytes(serialization.to_bytes(tree))
    assert tensorgate.check(tmp_path) == ("ok", set())


def test_shards_as_transformers_wrote_them(tensorgate, tmp_path):
    flat = traverse_util.flatten_dict(train_state().params, sep="/")
    weight_map = {name: f"flax_model-{i:05}-of-00004.msgpack" for i, name in enumerate(flat, 1)}
    for name, shard in weight_map.items():
        tree = traverse_util.unflatten_dict({name: flat[name]}, sep="/")
        (tmp_path / shard).write_bytes(serialization.to_bytes(tree))
    index = tmp_path / "flax_model.msgpack.index.json"
    index.write_text(json.dumps({"weight_map": weight_map}))
    assert tensorgate.check(tmp_path) == ("ok", set())
    expected = {name.replace("/", "."): np.asarray(value) for name, value in flat.items()}
    assert described(tensorgate.arrays(index)) == described(expected)
