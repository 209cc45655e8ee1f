"""What Keras 3 and tf-keras write is ok and converts to their values, unless it runs code."""

import inspect
import json
import os
import zipfile

import h5py
import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras

OK = ("ok", set())
BOTH = pytest.mark.parametrize("k", [keras, tf_keras], ids=["keras", "tf_keras"])


def datasets(file):
    found = {}
    with h5py.File(file) as opened:
        opened.visititems(
            lambda name, item: found.update({name: item[()]} if hasattr(item, "shape") else {})
        )
    return found


def assert_same(got, want):
    assert got.keys() == want.keys()
    for name, array in want.items():
        assert got[name].shape == array.shape and got[name].tobytes() == array.tobytes(), name


def dense(k, **settings):
    return k.Sequential([k.Input((4,)), k.layers.Dense(3, "relu", **settings), k.layers.Dense(1)])


def trained(k):
    model = dense(k, kernel_regularizer="l2", kernel_constraint=k.constraints.MaxNorm(2))
    rate = k.optimizers.schedules.ExponentialDecay(0.1, 10, 0.9)
    metrics = ["accuracy", "mae", k.metrics.AUC(), k.metrics.binary_accuracy]
    model.compile(k.optimizers.Adam(rate), k.losses.mean_squared_error, metrics=metrics)
    model.layers[-1].activation = k.activations.sigmoid
    model.train_on_batch(np.ones((2, 4)), np.ones((2, 1)))
    return model


def shared_and_nested(k):
    a, b = k.Input((4,), name="class_name"), k.Input((4,), name="vocabulary")
    inner = dense(k)
    outputs = {"activation": k.layers.Add(name="get")([inner(a), inner(b)])}
    model = k.Model([a, b], outputs)
    model.compile("sgd", {"activation": "mse"})
    return model


def recurrent(k):
    x = k.Input((3,), dtype="int32")
    y = k.layers.Embedding(5, 2, mask_zero=True)(x)
    y = k.layers.Bidirectional(k.layers.LSTM(2, return_sequences=True))(y)
    y = k.layers.MultiHeadAttention(1, 2)(y, y, use_causal_mask=True)
    return k.Model(x, k.layers.TimeDistributed(k.layers.Dense(1, k.layers.LeakyReLU()))(y))


def operations(k):
    ops = keras.ops if k is keras else tf
    x = k.Input((4, 2))
    y = ops.reshape(ops.exp(x[:, 1:, ::-1] * 2.0 + 1), (-1, 6))
    return k.Model(x, k.layers.Dense(1)(ops.cast(y > 0, "float32")))


def mixed_precision(k):
    model = dense(k, dtype="mixed_float16")
    model.compile(k.mixed_precision.LossScaleOptimizer(k.optimizers.SGD()), "mse")
    return model


def text(k):
    words = k.layers.TextVectorization(output_sequence_length=2, vocabulary=["cos", "get", "c"])
    return k.Sequential([k.Input((1,), dtype="string"), words, k.layers.Embedding(6, 2)])


MODELS = [trained, shared_and_nested, recurrent, operations, mixed_precision, text]


@BOTH
@pytest.mark.parametrize("make", MODELS)
def test_an_archive_is_ok_and_converts(tensorgate, tmp_path, k, make):
    make(k).save(path := tmp_path / "model.keras")
    assert tensorgate.check(path, "--strict") == OK
    zipfile.ZipFile(path).extractall(tmp_path / "folder")
    assert tensorgate.check(tmp_path / "folder", "--strict") == OK
    assert_same(tensorgate.arrays(path), datasets(tmp_path / "folder/model.weights.h5"))


@BOTH
@pytest.mark.parametrize("make", MODELS[:-1])
def test_a_whole_model_in_hdf5_is_ok(tensorgate, tmp_path, k, make):
    make(k).save(path := tmp_path / "model.h5")
    assert tensorgate.check(path, "--strict") == OK


def test_functions_and_quantized_layers_are_ok(tensorgate, tmp_path):
    model = dense(keras)
    model.add(keras.layers.Lambda(keras.ops.sin))
    model.add(keras.layers.Lambda(keras.applications.mobilenet.preprocess_input))
    model.quantize("int8")
    model.save(path := tmp_path / "model.keras")
    assert tensorgate.check(path, "--strict") == OK


@BOTH
@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
@pytest.mark.parametrize("activation", ["relu", "gelu", "silu", "softmax", "tanh"])
def test_tensorflows_functions_and_initializers_are_ok(tensorgate, tmp_path, k, name, activation):
    start = tf.random_normal_initializer()
    layer = k.layers.Dense(1, getattr(tf.nn, activation), kernel_initializer=start)
    k.Sequential([k.Input((4,)), layer]).save(path := tmp_path / name)
    assert tensorgate.check(path, "--strict") == OK


def test_several_optimizers_are_ok(tensorgate, tmp_path):
    optimizers, model = keras.optimizers, dense(keras)
    by_path = optimizers.OptimizerMap(optimizers.SGD(), {".*bias": optimizers.Adam()})
    model.compile(optimizers.MultiOptimizer(by_path), "mse")
    model.save(path := tmp_path / "model.keras")
    assert tensorgate.check(path, "--strict") == OK


def test_keras_calls_a_registered_name_that_is_an_argument(tensorgate, tmp_path):
    x, calls = keras.Input((4,)), []
    configuration = keras.saving.serialize_keras_object(keras.Model(x, keras.ops.sin(x)))
    layer = configuration["config"]["layers"][1]
    layer.update(module="keras.src.ops.core", class_name="Switch", registered_name="Switch")
    node = layer["inbound_nodes"][0]
    node["args"] = [0, ["keras_hub>record"], node["args"][0], "notes"]
    assert check_configuration(tensorgate, tmp_path, configuration) == ("unsafe", {"keras-code"})
    registered = {"keras_hub>record": lambda tensor, path: calls.append(path) or tensor}
    with keras.saving.custom_object_scope(registered):
        keras.saving.deserialize_keras_object(configuration, safe_mode=True)
    assert calls == ["notes"]


def test_every_operation_layer_is_ok(tensorgate, tmp_path):
    x, layers = keras.Input((4, 4)), []
    for function in filter(inspect.isfunction, vars(keras.ops).values()):
        for arguments in ((x,), (x, x)):
            try:
                layer = function(*arguments)._keras_history.operation
                layers.append(keras.saving.serialize_keras_object(layer))
                break
            except Exception:
                continue
    assert len(layers) > 150
    assert check_configuration(tensorgate, tmp_path, layers) == OK


def test_shards_convert(tensorgate, tmp_path):
    model = keras.Sequential([keras.Input((8,)), *(keras.layers.Dense(8) for _ in range(3))])
    model.save_weights(path := tmp_path / "model.weights.json", max_shard_size=300 / 2**30)
    shards = sorted(tmp_path.glob("*.h5"))
    assert len(shards) > 1
    assert tensorgate.check(tmp_path, "--strict") == OK
    assert_same(tensorgate.arrays(path), {k: v for s in shards for k, v in datasets(s).items()})
    shards[-1].unlink()
    assert tensorgate.check(tmp_path) == ("invalid", {"missing-file"})


def check_configuration(tensorgate, folder, configuration, *flags):
    (folder / "config.json").write_text(json.dumps(configuration, default=str))
    with h5py.File(folder / "model.weights.h5", "w") as weights:
        weights["w"] = np.ones(1)
    return tensorgate.check(folder, "--strict", *flags)


@BOTH
def test_every_exported_class_and_function_is_ok(tensorgate, tmp_path, k):
    names = "activations constraints initializers layers losses metrics optimizers regularizers"
    modules = [getattr(k, name) for name in names.split()] + [k.optimizers.schedules]
    not_listed = {"TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"}
    not_listed |= {"get", "serialize", "deserialize"}
    with_functions = (k.activations, k.losses, k.metrics)
    objects = []
    for module in modules:
        for name, value in vars(module).items():
            if inspect.isclass(value) and hasattr(value, "get_config") and name not in not_listed:
                for arguments in ((), (2,), (2, 2), (0.5,), (0.1, 10, 0.9)):
                    try:
                        objects.append(k.saving.serialize_keras_object(value(*arguments)))
                        break
                    except Exception:
                        continue
            elif inspect.isfunction(value) and module in with_functions and name not in not_listed:
                objects.append(k.saving.serialize_keras_object(value))
    assert len(objects) > 250
    assert check_configuration(tensorgate, tmp_path, objects) == OK


@BOTH
@pytest.mark.parametrize("name", ["ConvNeXtTiny", "EfficientNetV2B0", "MobileNetV3Small"])
def test_applications_are_ok(tensorgate, tmp_path, k, name):
    model = getattr(k.applications, name)(weights=None, include_top=False, input_shape=(32, 32, 3))
    assert check_configuration(tensorgate, tmp_path, k.saving.serialize_keras_object(model)) == OK
    assert check_configuration(tensorgate, tmp_path, json.loads(model.to_json())) == OK


@BOTH
@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_a_lambda_is_unsafe_and_still_converts(tensorgate, tmp_path, k, name):
    model = dense(k)
    model.add(k.layers.Lambda(lambda x: x + 1))
    model.save(path := tmp_path / name)
    assert tensorgate.check(path) == ("unsafe", {"keras-code"})
    assert len(tensorgate.arrays(path)) == 4


def test_a_folder_with_a_lambda_is_unsafe(tensorgate, tmp_path):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Lambda(lambda x: x + 1)])
    model.save(tmp_path / "folder", zipped=False)
    assert tensorgate.check(tmp_path / "folder") == ("unsafe", {"keras-code"})


def test_tf_keras_imports_what_we_refuse(tensorgate, tmp_path):
    named = {"module": "os", "class_name": "function", "config": "getcwd"}
    assert tf_keras.saving.deserialize_keras_object({"any": [named]}) == {"any": [os.getcwd]}
    assert check_configuration(tensorgate, tmp_path, {"any": [named]}) == ("unsafe", {"keras-code"})
    assert tensorgate.run("check", "--print-globals", tmp_path).stdout.split() == ["os.getcwd"]
    assert check_configuration(tensorgate, tmp_path, named, "--allow-global", "os.getcwd") == OK


def test_a_vocabulary_file_is_unsafe(tensorgate, tmp_path):
    (tmp_path / "words.txt").write_text("a\nb\n")
    lookup = tf_keras.layers.StringLookup(vocabulary=str(tmp_path / "words.txt"))
    model = tf_keras.Sequential([tf_keras.Input((1,), dtype="string"), lookup])
    model.save(path := tmp_path / "model.keras")
    assert tensorgate.check(path) == ("unsafe", {"keras-path"})


def test_a_custom_layer_passes_once_admitted(tensorgate, tmp_path):
    class Twice(tf_keras.layers.Layer):
        def call(self, x):
            return 2 * x

    tf_keras.Sequential([tf_keras.Input((1,)), Twice()]).save(path := tmp_path / "model.h5")
    assert tensorgate.check(path) == ("unchecked", {"keras-custom-object"})
    assert tensorgate.check(path, "--allow-global", "keras.custom.Twice") == OK


def test_keras_cv(tensorgate, tmp_path):
    """KerasCV needs an earlier Keras than the other tests, such as 3.6."""
    cv = pytest.importorskip("keras_cv")
    stacks = {f"stackwise_{key}": [2, 2] for key in ("filters", "blocks", "strides")}
    backbone = cv.models.ResNetBackbone(**stacks, include_rescaling=True)
    cv.models.ImageClassifier(backbone, 3).save(tmp_path / "classifier.keras")
    preset = tmp_path / "preset"
    cv.src.utils.preset_utils.save_to_preset(backbone, preset)
    assert tensorgate.check(tmp_path) == OK
    (preset / "model.weights.h5").rename(tmp_path / "other.weights.h5")
    settings = json.loads((preset / "config.json").read_text())
    (preset / "config.json").write_text(json.dumps(settings | {"weights": "../other.weights.h5"}))
    cv.models.ResNetBackbone.from_preset(str(preset))
    assert tensorgate.check(tmp_path) == ("unsafe", {"keras-path"})
