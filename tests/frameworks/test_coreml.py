"""Models that coremltools writes, against what coremltools reads from them."""

import hashlib
import json
import lzma
import shutil
import tarfile
from pathlib import Path

import coremltools as ct
import coremltools.optimize.coreml as cto
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.frontend.milproto import load as milproto
from coremltools.converters.mil.mil import get_new_symbol, types
from coremltools.libmilstoragepython import _BlobStorageWriter
from coremltools.models import datatypes
from coremltools.models.neural_network import NeuralNetworkBuilder, quantization_utils

MODEL = "Data/com.apple.CoreML/model.mlmodel"
WEIGHTS = "Data/com.apple.CoreML/weights/weight.bin"
OK = ("ok", set())


def random(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def convert(body, *specs, target=ct.target.iOS18, **options):
    specs = list(specs) or [mb.TensorSpec((1, 64))]
    program = mb.program(input_specs=specs, opset_version=target)(body)
    return ct.convert(program, minimum_deployment_target=target, skip_model_load=True, **options)


def dense(x):
    return mb.softmax(x=mb.linear(x=x, weight=random(33, 64), bias=random(33)), name="y")


def branches(x):
    count, x = mb.while_loop(
        _cond=lambda i, _: mb.less(x=i, y=3),
        _body=lambda i, v: (mb.add(x=i, y=1), mb.mul(x=v, y=random(1, 64))),
        loop_vars=(0, x),
    )
    return mb.cond(
        pred=mb.less(x=count, y=5),
        _true_fn=lambda: mb.add(x=x, y=random(64)),
        _false_fn=lambda: mb.sub(x=x, y=random(64)),
    )


def stateful(x, cache):
    total = mb.add(x=mb.read_state(input=cache), y=x)
    return mb.mul(x=mb.coreml_update_state(state=cache, value=total), y=np.float16(2))


def integers(x):
    picked = mb.gather(x=x, indices=np.arange(12, dtype=np.int32), axis=1)
    narrow = mb.gather(x=x, indices=np.arange(3, dtype=np.uint16), axis=1)
    return mb.select(cond=np.arange(12) % 2 == 0, a=picked, b=0.0), narrow


def compressed(how, config, target=ct.target.iOS18):
    return lambda: how(convert(dense, target=target), cto.OptimizationConfig(config))


def palettized(bits, target=ct.target.iOS18):
    return compressed(cto.palettize_weights, cto.OpPalettizerConfig("uniform", bits), target)


def quantized(dtype, target=ct.target.iOS18):
    return compressed(cto.linear_quantize_weights, cto.OpLinearQuantizerConfig(dtype=dtype), target)


def pruned(target):
    return compressed(cto.prune_weights, cto.OpMagnitudePrunerConfig(target_sparsity=0.5), target)


PROGRAMS = {
    "half": lambda: convert(dense),
    "single": lambda: convert(
        dense, target=ct.target.iOS15, compute_precision=ct.precision.FLOAT32
    ),
    "no_weights": lambda: convert(lambda x: mb.add(x=x, y=1.0)),
    "flexible": lambda: convert(
        dense,
        mb.TensorSpec((get_new_symbol(), 64)),
        inputs=[ct.TensorType("x", (ct.RangeDim(1, 8), 64))],
    ),
    "words": lambda: convert(dense, classifier_config=ct.ClassifierConfig([*map(str, range(33))])),
    "numbers": lambda: convert(dense, classifier_config=ct.ClassifierConfig([*range(33)])),
    "branches": lambda: convert(branches),
    "integers": lambda: convert(integers),
    "state": lambda: convert(
        stateful, mb.TensorSpec((4,), types.fp16), mb.StateTensorSpec((4,), types.fp16)
    ),
    **{f"palette_{bits}": palettized(bits) for bits in (1, 2, 3, 4, 6, 8)},
    **{dtype: quantized(dtype) for dtype in ("int4", "uint4", "int8", "uint8")},
    "pruned": pruned(ct.target.iOS18),
    "old_palette": palettized(4, ct.target.iOS16),
    "old_int8": quantized("int8", ct.target.iOS16),
    "old_pruned": pruned(ct.target.iOS16),
}


def constants(block, context):
    """What coremltools reads for each constant, under tensorgate's name for it."""
    for op in block.operations:
        values = list(op.attributes.items())
        for key, argument in op.inputs.items():
            values += [(key, each.value) for each in argument.arguments if each.HasField("value")]
        for key, value in values:
            if value.type.HasField("tensorType"):
                array = np.asarray(milproto._load_value(context, value))
                if array.dtype.kind != "U":
                    yield op.outputs[0].name + ("" if op.type == "const" else "/" + key), array
        for inner in op.blocks:
            yield from constants(inner, context)


def arrays_of(spec, package):
    context = milproto.TranscriptionContext(str((package / WEIGHTS).parent))
    functions = spec.mlProgram.functions
    return {
        (f"{key}/" if len(functions) > 1 else "") + name: array
        for key, function in functions.items()
        for name, array in constants(function.block_specializations[function.opset], context)
    }


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        assert found[name].dtype == array.dtype, name
        np.testing.assert_array_equal(found[name], array, strict=False, err_msg=name)
        assert found[name].shape == array.shape, name


def assert_ok(tensorgate, path):
    done = tensorgate.run("check", "--strict", path)
    assert done.returncode == 0, done.stdout + done.stderr


def saved(model, path):
    model.save(str(path))
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return saved(convert(dense), tmp_path_factory.mktemp("original") / "model.mlpackage")


@pytest.fixture
def package(original, tmp_path):
    return Path(shutil.copytree(original, tmp_path / "repository/model.mlpackage"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(tensorgate, tmp_path, name):
    path = saved(PROGRAMS[name](), tmp_path / "model.mlpackage")
    assert_ok(tensorgate, tmp_path)
    expected = arrays_of(ct.utils.load_spec(str(path)), path)
    assert_same(tensorgate.arrays(path / MODEL), expected)
    assert_same(tensorgate.arrays(path / "Manifest.json"), expected)


def test_functions_that_share_weights(tensorgate, package, tmp_path):
    functions = ct.utils.MultiFunctionDescriptor()
    for name in ("prompt", "extend"):
        functions.add_function(str(package), "main", name)
    functions.default_function_name = "prompt"
    path = tmp_path / "both.mlpackage"
    ct.utils.save_multifunction(functions, str(path))
    assert_ok(tensorgate, path)
    assert_same(tensorgate.arrays(path / MODEL), arrays_of(ct.utils.load_spec(str(path)), path))


def test_pipeline_of_programs(tensorgate, tmp_path):
    second = convert(lambda y: mb.linear(x=y, weight=random(5, 33)), mb.TensorSpec((1, 33)))
    path = saved(ct.utils.make_pipeline(convert(dense), second), tmp_path / "both.mlpackage")
    assert_ok(tensorgate, path)
    stages = enumerate(ct.utils.load_spec(str(path)).pipeline.models)
    expected = {
        f"models.{index}/{name}": array
        for index, stage in stages
        for name, array in arrays_of(stage, path).items()
    }
    assert_same(tensorgate.arrays(path / MODEL), expected)


def test_package_opens_by_its_folder(tensorgate, package):
    expected = arrays_of(ct.utils.load_spec(str(package)), package)
    listed = json.loads(tensorgate.run("inspect", "--json", package).stdout)
    assert {tensor["name"] for tensor in listed["tensors"]} == expected.keys()
    assert listed["metadata"]["inputs"][0]["shape"] == [1, 64]
    assert_same(tensorgate.arrays(package), expected)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_package_in_an_archive(tensorgate, package, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "model", kind, package.parent, package.name)
    assert_ok(tensorgate, archive)
    assert_same(tensorgate.arrays(archive), tensorgate.arrays(package / MODEL))


def test_package_in_a_cache(tensorgate, package, tmp_path):
    cache = tmp_path / "hub/models--owner--name"
    snapshot = cache / "snapshots" / ("a" * 40)
    (cache / "blobs").mkdir(parents=True)
    for name in ("Manifest.json", MODEL, WEIGHTS):
        data = (package / name).read_bytes()
        blob = cache / "blobs" / hashlib.sha256(data).hexdigest()
        blob.write_bytes(data)
        link = snapshot / "coreml/model.mlpackage" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(blob)
    for path in (snapshot, cache, snapshot / "coreml/model.mlpackage"):
        assert_ok(tensorgate, path)


def fill_with_zeros(package, count, length=33):
    """Makes the program `count` constants of `length` zeros."""
    spec = ct.utils.load_spec(str(package))
    main = spec.mlProgram.functions["main"]
    block = main.block_specializations[main.opset]
    template = next(op for op in block.operations if op.outputs[0].name.startswith("linear_0_b"))
    del block.operations[:]
    writer = _BlobStorageWriter(str(package / WEIGHTS))
    for index in range(count):
        op = block.operations.add()
        op.CopyFrom(template)
        op.outputs[0].name = f"w{index}"
        value = op.attributes["val"]
        for kind in (value.type, op.outputs[0].type):
            kind.tensorType.dimensions[0].constant.size = length
        value.blobFileValue.offset = writer.write_fp16_data(np.zeros(length, np.uint16))
    del writer
    (package / MODEL).write_bytes(spec.SerializeToString())


# A weight file starts with its count, which here reads as an opcode or as another format's header.
@pytest.mark.parametrize("count", [8, 46, 66, 84, 88, 99, 105, 123, 129, 376, 640, 1152])
def test_count_of_weights_is_no_magic(tensorgate, package, count):
    fill_with_zeros(package, count)
    assert_ok(tensorgate, package)


def test_weights_that_start_like_lzma(tensorgate, package):
    fill_with_zeros(package, 93)
    weights = package / WEIGHTS
    assert lzma.decompress(weights.read_bytes()) == b""
    assert_ok(tensorgate, package)
    with weights.open("r+b") as file:
        file.seek(18)
        file.write(lzma.compress(b"cos\ngetcwd\n)R.", lzma.FORMAT_ALONE))
    assert lzma.decompress(weights.read_bytes()) == b"cos\ngetcwd\n)R."
    assert tensorgate.check(package)[0] != "ok"


# The second is like LZMA too.
@pytest.mark.parametrize("count, length", [(67, 256), (93, 371)])
def test_weights_with_a_tar_checksum(tensorgate, package, count, length):
    fill_with_zeros(package, count, length)
    with tarfile.open(package / WEIGHTS) as archive:
        assert [member.size for member in archive] == [0]
    assert_ok(tensorgate, package)


def network():
    """A builder with every kind of layer that has weights, and some that it must give back."""
    features = [("x", datatypes.Array(4))], [("y", None)]
    net = NeuralNetworkBuilder(*features, disable_rank5_shape_mapping=True)
    ends = {"input_name": "x", "output_name": "y"}
    kernel, up, cube = random(3, 2, 2, 6), random(3, 2, 4, 3), random(6, 2, 1, 2, 3)
    net.add_convolution("conv", 2, 6, 3, 2, 1, 1, "valid", 2, kernel, random(6), True, **ends)
    net.add_convolution("up", 4, 6, 3, 2, 1, 1, "valid", 2, up, None, False, True, **ends)
    net.add_convolution3d("cube", 4, 6, 1, 2, 3, cube, random(6), True, groups=2, **ends)
    upcube = random(3, 4, 1, 2, 3)
    net.add_convolution3d(
        "upcube", 4, 6, 1, 2, 3, upcube, None, False, groups=2, is_deconv=True, **ends
    )
    net.add_inner_product("dense", random(5, 7), random(5), 7, 5, True, **ends)
    net.add_embedding("embed", random(5, 9), None, 9, 5, False, **ends)
    net.add_embedding_nd("embed_nd", "x", "y", 9, 5, random(5, 9), random(5))
    net.add_batched_mat_mul("matmul", ["x"], "y", False, False, 3, 7, random(3, 7), random(7))
    net.add_batchnorm("norm", 3, random(3), random(3), random(3), random(3), **ends)
    net.add_scale("scale", random(3), random(3), True, "x", "y", [3], [3])
    net.add_bias("bias", random(3, 1, 1), "x", "y", [3, 1, 1])
    net.add_activation("prelu", "PRELU", "x", "y", random(3))
    net.add_load_constant_nd("load", "constant", random(2, 3, 4), (2, 3, 4))
    net.add_layer_normalization("layer_norm", "x", "y", [2, 3], random(2, 3), random(2, 3))
    recursion, inputs, bias = random(2, 2), random(2, 3), random(2)
    net.add_simple_rnn("rnn", recursion, inputs, bias, 2, 3, "TANH", ["x"], ["y"])
    net.add_gru("gru", [recursion] * 3, [inputs] * 3, [bias] * 3, 2, 3, ["x"], ["y"])
    gates = [recursion] * 4, [inputs] * 4, [bias] * 4
    net.add_unilstm("lstm", *gates, 2, 3, ["x"], ["y"], peep=[bias] * 3)
    net.add_bidirlstm("both", *gates, *gates, 2, 3, ["x"], ["y"])
    return net, {
        "conv/weights": kernel.transpose(3, 2, 0, 1),
        "up/weights": up.transpose(2, 3, 0, 1),
        "cube/weights": cube,
        "upcube/weights": upcube.transpose(1, 0, 2, 3, 4),
        "dense/weights": random(5, 7),
        "dense/bias": random(5),
        "embed/weights": random(5, 9),
        "embed_nd/weights": random(5, 9),
        "matmul/weights": random(3, 7).T,
        "norm/variance": random(3),
        "bias/bias": random(3, 1, 1),
        "prelu/PReLU/alpha": random(3),
        "constant": random(2, 3, 4),
        "layer_norm/gamma": random(2, 3),
        "rnn/weightMatrix": inputs,
        "gru/resetGateRecursionMatrix": recursion,
        "lstm/weightParams/inputGatePeepholeVector": bias,
        "both/weightParams.1/outputGateWeightMatrix": inputs,
    }


def written(spec, folder):
    path = folder / "model.mlmodel"
    path.write_bytes(spec.SerializeToString())
    return path


def test_network(tensorgate, tmp_path):
    net, expected = network()
    found = tensorgate.arrays(written(net.spec, tmp_path))
    assert_ok(tensorgate, tmp_path)
    assert_same({name: found[name] for name in expected}, expected)


@pytest.mark.parametrize("mode", ["_linear_quantization", "_lookup_table_quantization_linear"])
@pytest.mark.parametrize("bits", [1, 3, 4, 7, 8, 16])
def test_quantized_network(tensorgate, tmp_path, bits, mode):
    net, _ = network()
    del net.spec.neuralNetwork.layers[1:4]  # coremltools cannot quantize these.
    spec = quantization_utils._quantize_spec_weights(net.spec, bits, mode)
    found = tensorgate.arrays(written(spec, tmp_path))["dense/weights"]
    assert_ok(tensorgate, tmp_path)
    stored = spec.neuralNetwork.layers[1].innerProduct.weights
    if bits == 16:
        expected = np.frombuffer(stored.float16Value, np.float16)
    else:
        packed = np.frombuffer(stored.rawValue, np.uint8)
        expected = quantization_utils._unpack_to_bytes(packed, 35, bits)
    np.testing.assert_array_equal(found, expected.reshape(5, 7))


@pytest.mark.parametrize("body", [dense, branches])
@pytest.mark.parametrize("suffix", [".mlmodel", ".mlpackage"])
def test_converted_network(tensorgate, tmp_path, body, suffix):
    saved(convert(body, target=ct.target.iOS14), tmp_path / f"model{suffix}")
    assert_ok(tensorgate, tmp_path)


def test_manifest_that_leads_out(tensorgate, package, tmp_path):
    outside = shutil.move(package / MODEL, tmp_path / "outside.mlmodel")
    manifest = json.loads((package / "Manifest.json").read_text())
    manifest["itemInfoEntries"][manifest["rootModelIdentifier"]]["path"] = str(outside)
    (package / "Manifest.json").write_text(json.dumps(manifest))
    assert ct.utils.load_spec(str(package)).HasField("mlProgram")
    verdict, rules = tensorgate.check(package)
    assert verdict == "unsafe" and "unsafe-path" in rules


def test_weights_folder_that_links_out(tensorgate, package, tmp_path):
    folder = (package / WEIGHTS).parent
    folder.symlink_to(shutil.move(folder, tmp_path / "outside"))
    assert tensorgate.check(package / "Manifest.json") == ("unsafe", {"link-escapes"})


def test_custom_layer(tensorgate, tmp_path):
    net, _ = network()
    params = ct.proto.NeuralNetwork_pb2.CustomLayerParams(className="Mine")
    net.add_custom("mine", ["x"], ["y"], params)
    path = written(net.spec, tmp_path)
    assert tensorgate.check(path) == ("unsafe", {"coreml-custom-class"})
    assert tensorgate.check(path, "--allow-global", "coreml.Mine") == OK


def test_other_manifest_is_skipped(tensorgate, package):
    (package.parent / "Manifest.json").write_text('{"name": "an application"}')
    assert_ok(tensorgate, package.parent)


def test_compiled_model_does_not_pass(tensorgate, package):
    compiled = package.parent / "model.mlmodelc"
    compiled.mkdir()
    (compiled / "model.mil").write_text("program(1.0)\n{\n}\n")
    assert tensorgate.check(package.parent) == ("unchecked", {"unsupported-format"})
