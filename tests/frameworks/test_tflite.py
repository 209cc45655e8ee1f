"""TFLite models from TensorFlow's converter, against LiteRT's interpreter and schema."""

import json
import zipfile

import flatbuffers
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from safetensors import safe_open

RANDOM = np.random.default_rng(0)
SELECT_OPS = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]


def weights(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def convert(function, spec=None, types=None, ops=None, **settings):
    concrete = tf.function(function, autograph=False).get_concrete_function(
        spec or tf.TensorSpec([1, 8, 8, 4])
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([concrete], tf.Module())
    if types:
        converter.target_spec.supported_types = types
    if ops:
        converter.target_spec.supported_ops = ops
    for name, value in settings.items():
        setattr(converter, name, value)
    return converter.convert()


def network(prune=lambda kernel: kernel):
    kernel, bias, dense = prune(weights(3, 3, 4, 32)), weights(32), prune(weights(2048, 16))

    def run(x):
        x = tf.nn.relu(tf.nn.conv2d(x, kernel, 1, "SAME") + bias)
        return tf.reshape(x, [1, -1]) @ dense

    return run


def samples():
    yield [weights(1, 8, 8, 4)]


def prune_singly(kernel):
    return kernel * (RANDOM.random(kernel.shape) < 0.1).astype(np.float32)


def prune_in_blocks(kernel):
    keep = RANDOM.random((*kernel.shape[:-2], kernel.shape[-2] // 4, kernel.shape[-1])) < 0.1
    return kernel * np.repeat(keep, 4, axis=-2).astype(np.float32)


def loop(x):
    step = weights(4)
    return tf.while_loop(lambda y: tf.reduce_sum(y) < 9, lambda y: [y * y + step], [x])


def branch(x):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: tf.sin(x) + weights(4), lambda: x * weights(4))


DEFAULT, SPARSITY = tf.lite.Optimize.DEFAULT, tf.lite.Optimize.EXPERIMENTAL_SPARSITY
INT16 = [tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8]
ORDINARY = {
    "float": lambda: convert(network()),
    "float16": lambda: convert(network(), types=[tf.float16], optimizations=[DEFAULT]),
    "dynamic_range": lambda: convert(network(), optimizations=[DEFAULT]),
    "int8": lambda: convert(network(), optimizations=[DEFAULT], representative_dataset=samples),
    "int16": lambda: convert(
        network(), ops=INT16, optimizations=[DEFAULT], representative_dataset=samples
    ),
    "behind": lambda: convert(network(), _experimental_use_buffer_offset=True),
    "sparse": lambda: convert(network(prune_singly), optimizations=[SPARSITY]),
    "sparse_blocks": lambda: convert(network(prune_in_blocks), optimizations=[SPARSITY]),
    "sparse_float16": lambda: convert(
        network(prune_singly), types=[tf.float16], optimizations=[DEFAULT, SPARSITY]
    ),
    "while": lambda: convert(loop),
    "if": lambda: convert(branch),
    "any_batch": lambda: convert(lambda x: x @ weights(4, 3), tf.TensorSpec([None, 4])),
    "flex": lambda: convert(lambda x: tf.math.erf(x * weights(4)), ops=SELECT_OPS),
    "flex_behind": lambda: convert(
        lambda x: tf.math.erf(x * weights(4)), ops=SELECT_OPS, _experimental_use_buffer_offset=True
    ),
    "spectrogram": lambda: convert(
        lambda x: tf.raw_ops.AudioSpectrogram(input=x * weights(2), window_size=8, stride=4),
        tf.TensorSpec([32, 2]),
        allow_custom_ops=True,
    ),
}


def unpack(content):
    return schema.ModelT.InitFromPackedBuf(bytearray(content), 0)


def pack(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def constants(model):
    """Each tensor with data, under the name that tensorgate gives it."""
    seen = {}
    for number, subgraph in enumerate(model.subgraphs):
        for index, tensor in enumerate(subgraph.tensors):
            buffer = model.buffers[tensor.buffer]
            if buffer.data is not None or buffer.offset > 1:
                name = tensor.name.decode()
                seen[name] = seen.get(name, 0) + 1
                yield name + (f"#{seen[name]}" if seen[name] > 1 else ""), number, index, tensor


def densified(model, tensor):
    """What the interpreter's DENSIFY makes of a sparse tensor."""
    graph = schema.SubGraphT(inputs=[], outputs=[1])
    graph.tensors = [tensor, schema.TensorT(shape=tensor.shape, type=tensor.type, name="dense")]
    graph.operators = [schema.OperatorT(inputs=[0], outputs=[1])]
    codes = [schema.OperatorCodeT(schema.BuiltinOperator.DENSIFY)]
    interpreter = Interpreter(
        model_content=pack(schema.ModelT(3, codes, [graph], buffers=model.buffers)),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    interpreter.invoke()
    return interpreter.get_tensor(1)


@pytest.fixture
def save(tmp_path):
    def write(content):
        (tmp_path / "model.tflite").write_bytes(content)
        return tmp_path / "model.tflite"

    return write


@pytest.fixture(scope="module")
def plain():
    return ORDINARY["float"]()


@pytest.mark.parametrize("variant", ORDINARY)
def test_ordinary_models_convert_to_the_interpreters_values(tensorgate, save, variant):
    content = ORDINARY[variant]()
    path = save(content)
    assert tensorgate.check(path, "--strict") == ("ok", set())
    arrays = tensorgate.arrays(path)
    with safe_open(tensorgate.scratch / "out.safetensors", "np") as file:
        scales = json.loads(file.metadata().get("quantization", "{}"))
    model, interpreter = unpack(content), Interpreter(model_content=content)
    expected = list(constants(model))
    assert expected and set(arrays) == {name for name, *_ in expected}
    assert any(tensor.sparsity for *_, tensor in expected) == variant.startswith("sparse")
    for name, subgraph, index, tensor in expected:
        if tensor.sparsity:
            want = densified(model, tensor)
        else:
            want = interpreter.get_tensor(index, subgraph)
        np.testing.assert_array_equal(arrays[name], want, strict=True)
        if tensor.quantization and tensor.quantization.scale is not None:
            assert scales[name]["scale"] == tensor.quantization.scale.tolist()
            assert (scales[name]["zero_point"] == tensor.quantization.zeroPoint).all()


def test_labels_are_listed_in_a_folder_and_in_an_archive(tensorgate, save, plain, tmp_path):
    path = save(plain)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("labels.txt", "background\nperson\n")
    assert tensorgate.check(tmp_path, "--strict") == ("ok", set())
    assert "labels.txt" in tensorgate.run("inspect", path).stdout
    with zipfile.ZipFile(tmp_path / "bundle.task", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "detector.tflite")
    assert tensorgate.check(tmp_path / "bundle.task", "--strict") == ("ok", set())
    assert set(tensorgate.arrays(tmp_path / "bundle.task")) == set(tensorgate.arrays(path))


def test_strings_are_in_the_metadata(tensorgate, save):
    path = save(convert(lambda i: tf.gather(["yes", "no"], i), tf.TensorSpec([1], tf.int32)))
    assert tensorgate.check(path) == ("ok", {"unreadable-tensor"})
    assert '"yes"' in tensorgate.run("inspect", "--json", path).stdout


@pytest.mark.parametrize("group, verdict", [("weights.bin", "ok"), ("../weights.bin", "unsafe")])
def test_external_buffers(tensorgate, save, plain, tmp_path, group, verdict):
    model = unpack(plain)
    name, _, _, tensor = next(constants(model))
    size = len(model.buffers[tensor.buffer].data)
    model.buffers[tensor.buffer].data = None
    tensor.buffer, tensor.externalBuffer = 0, 1
    model.externalBufferGroups = [schema.ExternalBufferGroupT(group)]
    model.externalBuffers = [schema.ExternalBufferT(1, 0, 0, size)]
    (tmp_path / "weights.bin").write_bytes(bytes(size))
    path = save(pack(model))
    assert tensorgate.check(tmp_path, "--strict")[0] == verdict
    if verdict == "ok":
        assert tensorgate.check(tmp_path) == ("ok", set())
        assert not tensorgate.arrays(path)[name].any()


@pytest.mark.parametrize("custom_code", ["FlexReadFile", "FlexErf"])
def test_a_flex_operator_that_reads_a_file_is_unsafe(tensorgate, save, custom_code):
    model = unpack(convert(tf.io.read_file, tf.TensorSpec([], tf.string), ops=SELECT_OPS))
    model.operatorCodes[0].customCode = custom_code
    assert tensorgate.check(save(pack(model))) == ("unsafe", {"tensorflow-operator"})


def test_what_the_interpreter_refuses_is_invalid(tensorgate, save, plain):
    def shorten(model):
        buffer = model.buffers[next(constants(model))[3].buffer]
        buffer.data = buffer.data[:-1]

    for damage in (
        shorten,
        lambda model: setattr(model.subgraphs[0].tensors[0], "buffer", 999),
        lambda model: setattr(model.subgraphs[0].operators[0], "opcodeIndex", 999),
        lambda model: setattr(model, "subgraphs", []),
    ):
        model = unpack(plain)
        damage(model)
        with pytest.raises(ValueError):
            Interpreter(model_content=pack(model))
        assert tensorgate.check(save(pack(model)))[0] == "invalid"
