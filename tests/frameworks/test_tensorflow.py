"""SavedModels, graphs and checkpoints that TensorFlow writes."""

import json
import os
import shutil

import numpy as np
import pytest

tf = pytest.importorskip("tensorflow")
v1 = tf.compat.v1

NUMBERS = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
TYPES = [*NUMBERS.split(), "bool", "complex64"]
UNSAFE = ("unsafe", {"tensorflow-operator"})


def values(dtype, shape=(3, 4)):
    return np.arange(np.prod(shape)).reshape(shape).astype(tf.as_dtype(dtype).as_numpy_dtype)


def assert_passes(tensorgate, path):
    done = tensorgate.run("check", "--strict", path)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_same(got, want):
    for name, array in want.items():
        assert (got[name].dtype, got[name].shape) == (array.dtype, array.shape), name
        assert got[name].tobytes() == array.tobytes(), name


def variables(prefix):
    reader = tf.train.load_checkpoint(str(prefix))
    types = reader.get_variable_to_dtype_map()
    return {key: np.asarray(reader.get_tensor(key)) for key in types if types[key] != tf.string}


def constants(graph_def):
    tensors = {n.name: n.attr["value"].tensor for n in graph_def.node if n.op == "Const"}
    return {name: tf.make_ndarray(t) for name, t in tensors.items() if t.dtype != tf.string}


def vocabulary(folder):
    (folder / "vocab.txt").write_text("[PAD]\nthe\nof\n")
    return str(folder / "vocab.txt")


def table_of(path):
    initializer = tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1)
    return tf.lookup.StaticHashTable(initializer, -1)


def save_function(path, body, spec=None, **attributes):
    module = tf.Module()
    for name, value in attributes.items():
        setattr(module, name, value)
    module.f = tf.function(body, input_signature=[spec or tf.TensorSpec([None])], autograph=False)
    tf.saved_model.save(module, str(path), module.f)


def every_type(path):
    weights = [tf.Variable(values(dtype)) for dtype in TYPES]
    save_function(path, lambda x: x * 2, weights=weights, empty=tf.Variable(tf.zeros([0, 2])))


def nothing(path):
    tf.saved_model.save(tf.Module(), str(path))


def zeros(path):
    save_function(path, lambda x: x, weight=tf.Variable(tf.zeros([64, 64])))


def control_flow(path):
    @tf.custom_gradient
    def clipped(x):
        return tf.identity(x), lambda dy: tf.clip_by_norm(dy, 1.0)

    def body(x):
        tf.print(x)
        tf.debugging.assert_all_finite(x, "x")
        x = tf.cond(x[0] > 0, lambda: x, lambda: -x)
        return tf.map_fn(clipped, x)

    save_function(path, body)


def with_table(path):
    table = table_of(vocabulary(path.parent))
    words = tf.Variable(["a", "bc"])
    save_function(path, table.lookup, tf.TensorSpec([None], tf.string), table=table, words=words)


def reading_asset(path):
    asset = tf.saved_model.Asset(vocabulary(path.parent))
    save_function(path, lambda x: tf.io.read_file(asset), asset=asset)


def first_version(path):
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.string, [None])
        w = v1.get_variable("w", [300, 3], partitioner=v1.fixed_size_partitioner(3))
        y = tf.nn.embedding_lookup(w, table_of(vocabulary(path.parent)).lookup(x))
        v1.train.Saver()
        session.run(v1.global_variables_initializer())
        init = v1.tables_initializer()
        v1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y}, legacy_init_op=init)


def saved_again(path):
    module = tf.Module()
    for make in (first_version, with_table):
        make(path.parent / make.__name__)
        setattr(module, make.__name__, tf.saved_model.load(str(path.parent / make.__name__)))
    tf.saved_model.save(module, str(path))


def in_small_shards(path):
    module = tf.Module()
    module.w = tf.Variable(values("float32", (200, 10)))
    policy = tf.train.experimental.MaxShardSizePolicy(max_shard_size=3000)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(module, str(path), options=options)


def keras_2(path, words=("a", "b")):
    import tf_keras as keras

    lookup = keras.layers.TextVectorization(vocabulary=words)
    layers = [lookup, keras.layers.Embedding(8, 2), keras.layers.LSTM(2), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input((1,), dtype=tf.string), *layers])
    model.compile("adam", "mse")
    model.save(str(path), save_format="tf")


def keras_3(path):
    import keras

    if keras.backend.backend() != "tensorflow":
        pytest.skip("Keras runs on another backend")
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(2), keras.layers.Dropout(0.1)])
    model.export(str(path), verbose=False)


@pytest.mark.parametrize(
    "make",
    [
        *(every_type, nothing, zeros, control_flow, with_table, reading_asset),
        *(first_version, saved_again, in_small_shards, keras_2, keras_3),
    ],
)
def test_saved_model(tensorgate, tmp_path, make):
    make(tmp_path / "model")
    assert_passes(tensorgate, tmp_path / "model")
    want = variables(tmp_path / "model/variables/variables")
    assert_same(tensorgate.arrays(tmp_path / "model"), want)


def test_keras_2_keeps_the_path_of_a_vocabulary(tensorgate, tmp_path):
    keras_2(tmp_path / "model", vocabulary(tmp_path))
    assert tensorgate.check(tmp_path / "model") == ("unsafe", {"keras-path"})


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_saved_model_in_an_archive(tensorgate, tmp_path, kind):
    with_table(tmp_path / "model")
    archive = shutil.make_archive(str(tmp_path / "packed"), kind, tmp_path / "model")
    assert_passes(tensorgate, archive)
    assert tensorgate.arrays(archive).keys() == tensorgate.arrays(tmp_path / "model").keys()


def test_saved_model_in_a_hub_cache(tensorgate, tmp_path):
    with_table(tmp_path / "model")
    repository = tmp_path / "hub/models--a--b"
    snapshot = repository / "snapshots" / ("0" * 40)
    (repository / "blobs").mkdir(parents=True)
    for number, file in enumerate(p for p in (tmp_path / "model").rglob("*") if p.is_file()):
        link = snapshot / file.relative_to(tmp_path / "model")
        link.parent.mkdir(parents=True, exist_ok=True)
        blob = shutil.copy(file, repository / "blobs" / f"blob{number}")
        link.symlink_to(os.path.relpath(blob, link.parent))
    assert_passes(tensorgate, snapshot)
    assert_same(tensorgate.arrays(snapshot), variables(snapshot / "variables/variables"))


@pytest.mark.parametrize("sharded", [False, True])
def test_training_checkpoint(tensorgate, tmp_path, sharded):
    with tf.Graph().as_default(), v1.Session() as session:
        w = v1.get_variable("w", [5, 9000], partitioner=v1.fixed_size_partitioner(4, axis=1))
        b = v1.get_variable("b", [3], use_resource=False)
        v1.train.AdamOptimizer().minimize(tf.reduce_sum(w) + tf.reduce_sum(b))
        v1.summary.scalar("b", b[0])
        session.run(v1.global_variables_initializer())
        v1.train.Saver()
        v1.train.Saver(sharded=sharded).save(session, str(tmp_path / "model.ckpt"))
        tf.io.write_graph(session.graph, str(tmp_path), "graph.pb", as_text=False)
        want = constants(session.graph_def)
    assert_passes(tensorgate, tmp_path)
    assert_same(tensorgate.arrays(tmp_path / "model.ckpt.meta"), want)
    got = tensorgate.arrays(tmp_path / "model.ckpt.index")
    assert got.keys() == variables(tmp_path / "model.ckpt").keys()
    assert_same(got, variables(tmp_path / "model.ckpt"))


def test_index_of_many_blocks(tensorgate, tmp_path):
    names = [f"{number:0200}"[::-1] for number in range(3000)]
    tensors = [tf.constant(number) for number in range(3000)]
    prefix = str(tmp_path / "many")
    tf.raw_ops.SaveV2(
        prefix=prefix, tensor_names=names, shape_and_slices=[""] * 3000, tensors=tensors
    )
    assert_passes(tensorgate, tmp_path)
    assert_same(tensorgate.arrays(prefix + ".index"), variables(prefix))


def test_frozen_constants(tensorgate, tmp_path):
    with tf.Graph().as_default() as graph:
        for dtype in TYPES:
            tf.constant(values(dtype))
            tf.constant(values(dtype)[1, 1])
            tf.constant(values(dtype)[1, 1], shape=[700, 2])
            tf.constant(values(dtype)[0].tolist(), dtype)
    tf.io.write_graph(graph, str(tmp_path), "frozen.pb", as_text=False)
    assert_passes(tensorgate, tmp_path)
    assert_same(tensorgate.arrays(tmp_path / "frozen.pb"), constants(graph.as_graph_def()))


def test_inspect_shows_signatures(tensorgate, tmp_path):
    zeros(tmp_path)
    (graph,) = json.loads(tensorgate.run("inspect", "--json", tmp_path).stdout)["metadata"][
        "graphs"
    ]
    inputs = graph["signatures"]["serving_default"]["inputs"]
    assert inputs == {"x": {"type": "F32", "shape": [None]}}


@pytest.mark.parametrize(
    "effect",
    [
        tf.io.read_file,
        tf.io.matching_files,
        lambda path: tf.io.write_file(path, "a"),
        lambda path: tf.print("a", output_stream="file://" + path),
        lambda path: tf.raw_ops.SaveV2(
            prefix=path, tensor_names=["a"], shape_and_slices=[""], tensors=[1]
        ),
        lambda path: tf.py_function(os.getcwd, [], tf.string),
        lambda path: tf.data.TextLineDataset(path).reduce(0, lambda count, _: count + 1),
    ],
)
def test_function_that_reaches_out(tensorgate, tmp_path, effect):
    def body(x):
        effect(str(tmp_path / "elsewhere"))
        return x

    save_function(tmp_path / "model", body)
    assert tensorgate.check(tmp_path / "model") == UNSAFE


def test_restore_that_saves(tensorgate, tmp_path):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    zeros(tmp_path)
    model = SavedModel.FromString((tmp_path / "saved_model.pb").read_bytes())
    saver = model.meta_graphs[0].saver_def
    saver.restore_op_name = saver.save_tensor_name.removesuffix(":0")
    (tmp_path / "saved_model.pb").write_bytes(model.SerializeToString())
    assert tensorgate.check(tmp_path) == UNSAFE


def test_asset_whose_path_is_replaced(tensorgate, tmp_path):
    """The loader sets an asset's children as attributes, and one of those is its path."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    reading_asset(tmp_path / "model")
    file = tmp_path / "model/saved_model.pb"
    model = SavedModel.FromString(file.read_bytes())
    (asset,) = (n for n in model.meta_graphs[0].object_graph_def.nodes if n.HasField("asset"))
    asset.children.add(node_id=0, local_name="_path")
    file.write_bytes(model.SerializeToString())
    assert tensorgate.check(file) == UNSAFE


def test_asset_whose_path_is_overwritten(tensorgate, tmp_path):
    """With this attribute, a kernel writes its result over its input."""
    asset = tf.saved_model.Asset(vocabulary(tmp_path))
    other = tmp_path / "other.txt"
    other.write_text("other")

    def body(x):
        path = tf.convert_to_tensor(asset)
        replaced = tf.raw_ops.StaticRegexReplace(input=path, pattern="^.+$", rewrite=str(other))
        replaced.op._set_attr("_forward_input", v1.AttrValue(list={"i": [0, 0]}))
        with tf.control_dependencies([replaced]):
            return replaced, tf.io.read_file(path)

    save_function(tmp_path / "model", body, asset=asset)
    assert tf.saved_model.load(str(tmp_path / "model")).f([0.0])[1] == b"other"
    assert tensorgate.check(tmp_path / "model") == UNSAFE


def test_asset_whose_path_goes_elsewhere(tensorgate, tmp_path):
    asset = tf.saved_model.Asset(vocabulary(tmp_path))

    def body(x):
        return x, tf.strings.upper(asset), tf.io.read_file(asset)

    save_function(tmp_path / "model", body, asset=asset)
    assert tensorgate.check(tmp_path / "model") == UNSAFE


def test_keras_lambda(tensorgate, tmp_path):
    import tf_keras as keras

    model = keras.Sequential([keras.Input((2,)), keras.layers.Lambda(lambda x: x + 1)])
    model.save(str(tmp_path), save_format="tf")
    assert tensorgate.check(tmp_path)[0] == "unsafe"


def test_what_is_not_read_is_unchecked(tensorgate, tmp_path):
    tf.train.Checkpoint(data=iter(tf.data.Dataset.range(4))).write(str(tmp_path / "iterator"))
    assert tensorgate.check(tmp_path / "iterator.index") == ("unchecked", {"unsupported-dtype"})
    with tf.Graph().as_default(), v1.Session() as session:
        session.run(v1.get_variable("w", [2]).initializer)
        v1.train.Saver(write_version=1).save(session, str(tmp_path / "old"))
        v1.train.export_meta_graph(str(tmp_path / "text.meta"), as_text=True)
    assert tensorgate.check(tmp_path / "old") == ("unchecked", {"unsupported-version"})
    assert tensorgate.check(tmp_path / "text.meta") == ("unchecked", {"unsupported-format"})
    assert_passes(tensorgate, tmp_path / "old.meta")


def test_function_bound_to_too_many_objects(tensorgate, tmp_path):
    """The loader then pairs the first objects with the arguments, and not the last."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    reading_asset(tmp_path / "model")
    file = tmp_path / "model/saved_model.pb"
    model = SavedModel.FromString(file.read_bytes())
    for function in model.meta_graphs[0].object_graph_def.concrete_functions.values():
        function.bound_inputs[:] = [0, 0, *function.bound_inputs]
    file.write_bytes(model.SerializeToString())
    assert tensorgate.check(file) == UNSAFE


def test_tensorflow_text(tensorgate, tmp_path):
    text = pytest.importorskip("tensorflow_text")

    def tokenize(words):
        return [
            text.WhitespaceTokenizer().tokenize(text.case_fold_utf8(words)).flat_values,
            text.ByteSplitter().split(words).flat_values,
            text.normalize_utf8_with_offsets_map(words)[0],
        ]

    spec = tf.TensorSpec([None], tf.string)
    save_function(tmp_path / "plain", tokenize, spec)
    assert list(tf.saved_model.load(tmp_path / "plain").f(["The of"])[0]) == [b"the", b"of"]
    assert_passes(tensorgate, tmp_path / "plain")
    fast = text.FastWordpieceTokenizer(["[UNK]", "the"])
    save_function(tmp_path / "fast", lambda words: fast.tokenize(words).flat_values, spec)
    assert tensorgate.check(tmp_path / "fast") == UNSAFE
