"""Has each framework save the same stack of dense layers. bench/ and tests/frameworks use it too.

Each writer imports its own framework, since that takes seconds.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Layers = list[tuple[Any, Any]]  # A square kernel and a bias for each.


def dense_layers(count: int = 2, width: int = 4) -> Layers:
    normal = np.random.default_rng(0).standard_normal
    return [(normal((width, width), np.float32), normal(width, np.float32)) for _ in range(count)]


def width_of(layers: Layers) -> int:
    return len(layers[0][1])


def flax(path: Path, layers: Layers) -> None:
    from flax import serialization

    tree = {f"dense_{n}": {"kernel": w, "bias": b} for n, (w, b) in enumerate(layers)}
    path.write_bytes(serialization.to_bytes(tree))


def hdf5(path: Path, layers: Layers, **options: Any) -> None:
    import h5py

    with h5py.File(path, "w") as file:
        for n, (kernel, bias) in enumerate(layers):
            file.create_dataset(f"dense_{n}/kernel", data=kernel, **options)
            file.create_dataset(f"dense_{n}/bias", data=bias, **options)


def keras_model(keras: Any, layers: Layers) -> Any:
    """`keras` is that module or tf_keras."""
    value = start = keras.Input([width_of(layers)])
    for _ in layers:
        value = keras.layers.Dense(width_of(layers), "relu", kernel_initializer="zeros")(value)
    model = keras.Model(start, value)
    model.set_weights([array for layer in layers for array in layer])
    return model


def keras(path: Path, layers: Layers) -> None:
    import keras

    keras_model(keras, layers).save(path)


def tensorflow_module(layers: Layers, effect: Callable[[], Any] = lambda: 0) -> Any:
    """Its function `serve` also returns what `effect` gives."""
    import tensorflow as tf

    def serve(value: Any) -> Any:
        for kernel, bias in module.layers:
            value = tf.nn.relu(value @ kernel + bias)
        return {"value": value, "effect": effect()}

    module = tf.Module()
    module.layers = [[tf.Variable(array) for array in layer] for layer in layers]
    signature = [tf.TensorSpec([1, width_of(layers)])]
    module.serve = tf.function(serve, input_signature=signature, autograph=False)
    return module


def save_module(path: Path, module: Any) -> None:
    import tensorflow as tf

    tf.saved_model.save(module, str(path.parent), module.serve)


def saved_model(path: Path, layers: Layers) -> None:
    save_module(path, tensorflow_module(layers))


def convert_to_tflite(path: Path, module: Any, **settings: Any) -> None:
    import tensorflow as tf

    functions = [module.serve.get_concrete_function()]
    converter = tf.lite.TFLiteConverter.from_concrete_functions(functions, module)
    vars(converter).update(settings)
    path.write_bytes(converter.convert())


def tflite(path: Path, layers: Layers) -> None:
    convert_to_tflite(path, tensorflow_module(layers))


def openvino(path: Path, layers: Layers, compress: bool = False) -> None:
    import openvino as ov
    from openvino import opset13 as ops

    value = start = ops.parameter([1, width_of(layers)], np.float32, name="input")
    for n, (kernel, bias) in enumerate(layers):
        value = ops.matmul(value, ops.constant(kernel, name=f"dense_{n}.kernel"), False, False)
        value = ops.relu(ops.add(value, ops.constant(bias, name=f"dense_{n}.bias")))
    ov.save_model(ov.Model([value], [start]), path, compress_to_fp16=compress)


def coreml(path: Path, layers: Layers, kind: str = "mlprogram") -> None:
    import coremltools as ct
    from coremltools.converters.mil import Builder

    def program(value: Any) -> Any:
        for n, (kernel, bias) in enumerate(layers):
            value = Builder.linear(x=value, weight=kernel, bias=bias, name=f"dense_{n}")
        return value

    traced = Builder.program([Builder.TensorSpec((1, width_of(layers)))])(program)
    options = {"compute_precision": ct.precision.FLOAT32} if kind == "mlprogram" else {}
    ct.convert(traced, convert_to=kind, skip_model_load=True, **options).save(str(path))


# For each source, the name that the model is saved under and its writer.
WRITERS: dict[str, tuple[str, Callable[[Path, Layers], None]]] = {
    "flax": ("flax_model.msgpack", flax),
    "hdf5": ("model.h5", hdf5),
    "keras": ("model.keras", keras),
    "tensorflow": ("saved_model.pb", saved_model),
    "tflite": ("model.tflite", tflite),
    "openvino": ("model.xml", openvino),
    "coreml": ("model.mlpackage", coreml),
}


def write(source: str, folder: Path, layers: Layers) -> Path:
    name, writer = WRITERS[source]
    folder.mkdir(parents=True, exist_ok=True)
    writer(folder / name, layers)
    return folder / name
