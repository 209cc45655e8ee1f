"""Saves one source's samples, each in a folder of its own: `samples.py FOLDER SOURCE`.

Those whose names start with `hostile` name the watched file or a marker. They must never be `ok`,
and their mutants look for a spelling that tensorgate overlooks and the reader does not.
"""

import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from real_loaders import caching, frameworks
from real_loaders.frameworks import writers
from real_loaders.frameworks.paths import OUTSIDE

LAYERS = writers.dense_layers()
Place = Callable[[str], Path]


def plain_arrays() -> dict[str, Any]:
    kinds = ["?", "i1", "u1", "i2", "i4", "u4", "i8", "f2", "f8", "c8"]
    arrays = {np.dtype(kind).name: np.arange(6).reshape(2, 3).astype(kind) for kind in kinds}
    return arrays | {"scalar": np.array(7, np.float32), "empty": np.zeros((0, 3), np.float32)}


def flax(place: Place) -> None:
    import ml_dtypes
    from flax import serialization

    tree = {
        "arrays": plain_arrays() | {"brain": np.ones(3, ml_dtypes.bfloat16)},
        "list": [np.float32(2), 1 + 2j, None, "text", 3, {"w": LAYERS[0][1]}],
    }
    place("types/flax_model.msgpack").write_bytes(serialization.msgpack_serialize(tree))
    serialization.MAX_CHUNK_SIZE = 24
    writers.flax(place("chunked/flax_model.msgpack"), LAYERS)


def hdf5(place: Place) -> None:
    import h5py

    writers.hdf5(place("chunked/model.h5"), writers.dense_layers(1, 5), chunks=True)
    with h5py.File(place("filters/model.h5"), "w") as file:
        data = np.arange(35, dtype="i2").reshape(5, 7)
        file.create_dataset("a", data=data, chunks=(2, 3), compression="gzip", shuffle=True)
        file.create_dataset("b", data=data, chunks=(4, 4), fletcher32=True)
        file.create_dataset("c", data=data, chunks=(2, 4), shuffle=True, maxshape=(None, 7))
    with h5py.File(place("types/model.h5"), "w") as file:
        file.update(plain_arrays() | {"group/big": np.arange(3, dtype=">f4")})
        file.attrs.update(text="text", names=["a", "bc"], fixed=np.array([b"a", b"bc"]), count=3)
    with h5py.File(place("hostile_link/model.h5"), "w") as file:
        file.update(w=LAYERS[0][1], link=h5py.ExternalLink(OUTSIDE, "/"))
    with h5py.File(place("hostile_storage/model.h5"), "w") as file:
        file.create_dataset("w", (4,), "u1", external=[(OUTSIDE, 0, 4)])
    with h5py.File(place("hostile_virtual/model.h5"), "w") as file:
        layout = h5py.VirtualLayout((4,), "u1")
        layout[:] = h5py.VirtualSource(OUTSIDE, "w", (4,))
        file.create_virtual_dataset("w", layout)
    with h5py.File(place("hostile_filter/model.h5"), "w") as file:
        file.create_dataset("w", (4,), "u1", compression=300, allow_unknown_filter=True)


def keras(place: Place) -> None:
    import keras
    import tensorflow as tf
    import tf_keras

    for name, library in (("keras3", keras), ("keras2", tf_keras)):
        model = writers.keras_model(library, LAYERS)
        model.compile("sgd", "mse", metrics=["mae"])
        model.save(place(f"{name}_whole/model.h5"))
        model.save(place(f"{name}_archive/model.keras"))
        model.save_weights(place(f"{name}_weights/model.weights.h5"))
        start = library.Input([4])
        library.Model(start, start[:, :2] * 2.0).save(place(f"{name}_operations/model.keras"))
        hostile = library.Model(start, library.layers.Lambda(lambda value: value)(start))
        hostile.save(place(f"hostile_{name}_bytecode/model.h5"))
        hostile.save(place(f"hostile_{name}_archive/model.keras"))
    start = tf_keras.Input([4])
    tf_keras.Model(start, tf.abs(start) + 1).save(place("keras2_symbols/model.h5"))
    start = keras.Input([1], dtype="int64")
    lookup = keras.layers.IntegerLookup(vocabulary=[3, 5])
    keras.Model(start, lookup(start)).save(place("lookup/model.keras"))


def tensorflow(place: Place) -> None:
    import tensorflow as tf
    import tf_keras

    def freeze(name: str, effect: Callable[[], Any]) -> None:
        with tf.Graph().as_default() as graph:
            tf.compat.v1.placeholder(tf.float32, [1, 4]) @ tf.constant(LAYERS[0][0], name="kernel")
            effect()
        place(f"{name}/frozen.pb").write_bytes(graph.as_graph_def().SerializeToString())

    arrays = plain_arrays()
    freeze("frozen", lambda: [*map(tf.constant, arrays.values()), tf.constant(2.0, shape=[5])])
    variables = {name: tf.Variable(array) for name, array in arrays.items()}
    tf.train.Checkpoint(**variables).write(str(place("checkpoint/model")))
    writers.keras_model(tf_keras, LAYERS[:1]).save(place("keras/saved_model.pb").parent)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        session.run(tf.Variable(LAYERS[0][0], name="kernel").initializer)
        tf.compat.v1.train.Saver().save(session, str(place("session/model")), write_state=False)

    def after(operation: Any) -> Any:
        with tf.control_dependencies([operation]):
            return tf.identity(0)

    def vocabulary(path: str) -> Any:
        return tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1), -1
        )

    Path("words.txt").write_text("a\nb\n")
    module = writers.tensorflow_module(LAYERS[:1], lambda: module.table.lookup(tf.constant("b")))
    module.table = vocabulary("words.txt")
    writers.save_module(place("assets/saved_model.pb"), module)
    effects = {
        "read": lambda: tf.io.read_file(OUTSIDE),
        "write": lambda: after(tf.io.write_file(OUTSIDE, "a")),
        "restore": lambda: tf.raw_ops.Restore(file_pattern=OUTSIDE, tensor_name="w", dt=tf.int32),
        "save": lambda: after(
            tf.raw_ops.SaveV2(
                prefix=OUTSIDE, tensor_names=["w"], shape_and_slices=[""], tensors=[1]
            )
        ),
    }
    for name, effect in effects.items():
        hostile = writers.tensorflow_module(LAYERS[:1], effect)
        writers.save_module(place(f"hostile_{name}/saved_model.pb"), hostile)
    freeze("hostile_frozen", effects["read"])
    freeze("hostile_python", lambda: tf.numpy_function(os.getpid, [], tf.int64))


def tflite(place: Place) -> None:
    import tensorflow as tf

    module = writers.tensorflow_module(LAYERS)
    writers.convert_to_tflite(
        place("int8/model.tflite"),
        module,
        optimizations=[tf.lite.Optimize.DEFAULT],
        representative_dataset=lambda: [[LAYERS[0][0][:1]]],
    )
    path = place("offsets/model.tflite")
    writers.convert_to_tflite(path, module, _experimental_use_buffer_offset=True)
    writers.convert_to_tflite(
        place("hostile_flex/model.tflite"),
        writers.tensorflow_module(LAYERS, lambda: tf.io.read_file(OUTSIDE)),
        target_spec=tf.lite.TargetSpec(
            [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS],
            experimental_select_user_tf_ops=["ReadFile"],
        ),
    )


def openvino(place: Place) -> None:
    import openvino as ov
    from openvino import opset13 as ops

    writers.openvino(place("half/model.xml"), LAYERS, compress=True)
    arrays = {name: each for name, each in plain_arrays().items() if each.dtype.kind != "c"}
    results = [ops.result(ops.constant(array, name=name)) for name, array in arrays.items()]
    ov.save_model(ov.Model(results, []), place("types/model.xml"), compress_to_fp16=False)
    branch = ops.if_op(ops.constant(True).output(0))
    ends = [ops.result(ops.constant(bias, name=f"bias_{n}")) for n, (_, bias) in enumerate(LAYERS)]
    branch.set_then_body(ov.Model(ends[:1], []))
    branch.set_else_body(ov.Model(ends[1:], []))
    model = ov.Model([branch.set_output(*ends)], [])
    ov.save_model(model, place("branch/model.xml"), compress_to_fp16=False)


def coreml(place: Place) -> None:
    import coremltools as ct

    writers.coreml(place("network/model.mlmodel"), LAYERS, "neuralnetwork")
    writers.coreml(package := place("hostile_blob/model.mlpackage"), LAYERS)
    spec = ct.utils.load_spec(str(path := next(package.rglob("*.mlmodel"))))
    (block,) = spec.mlProgram.functions["main"].block_specializations.values()
    value = next(op for op in block.operations if op.type == "const").attributes["val"]
    value.blobFileValue.fileName = f"@model_path/../../../{OUTSIDE}"
    path.write_bytes(spec.SerializeToString())


def write(folder: Path, source: str) -> None:
    def place(name: str) -> Path:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    frameworks.before_importing(source)
    warnings.simplefilter("ignore")
    writers.write(source, folder / "dense", LAYERS)
    globals()[source](place)


def cached(source: str) -> Path:
    return caching.samples("frameworks", ["samples.py", "writers.py", "paths.py"], source)


def is_hostile(sample: Path) -> bool:
    return sample.name.startswith("hostile")


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
