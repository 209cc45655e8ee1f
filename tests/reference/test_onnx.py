"""ONNX against onnx, onnx_ir, onnxruntime and safetensors."""

import itertools
import json
import random
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnx_ir
import onnxruntime
import pytest
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

CORPUS = Path(__file__).resolve().parents[2] / "corpus/onnx"
BACKEND_MODELS = sorted((Path(onnx.__file__).parent / "backend/test/data").rglob("*.onnx"))
NUMERIC_TYPES = [
    code
    for code in TensorProto.DataType.values()
    if code not in (TensorProto.UNDEFINED, TensorProto.STRING)
]


def save(tensorgate, source, destination, *flags):
    destination.parent.mkdir(exist_ok=True)
    tensorgate.run("convert", source, destination, "--no-sync", *flags)
    return destination


def model_of(nodes=(), initializers=()):
    return helper.make_model(helper.make_graph(list(nodes), "g", [], [], list(initializers)))


def packed_bytes(tensor):
    return numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data


def expect_same_initializers(tensorgate, path, model):
    assert tensorgate.check(path)["verdict"] == "ok"
    described = json.loads(tensorgate.run("inspect", "--json", path))
    shapes = {row["name"]: row["shape"] for row in described["tensors"]}
    for tensor in model.graph.initializer:
        array = numpy_helper.to_array(tensor)
        assert shapes[tensor.name] == list(array.shape)
        if tensor.data_type == TensorProto.STRING:
            assert described["metadata"]["string_tensors"][tensor.name] == array.ravel().tolist()
        else:
            assert tensorgate.run("extract", path, "--", tensor.name) == packed_bytes(tensor), (
                tensor.name
            )


@pytest.mark.parametrize("path", BACKEND_MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_backend_model(tensorgate, path):
    try:
        onnx.checker.check_model(path)
    except onnx.checker.ValidationError:
        pytest.skip("onnx's checker refuses it")
    expect_same_initializers(tensorgate, path, onnx.load(path))


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")
def test_generated_operator_models(tensorgate, tmp_path):
    """Recent onnx packages generate their operator tests rather than shipping them."""
    from onnx.backend.test.case.node import collect_testcases

    models = {tmp_path / f"{case.name}.onnx": case.model for case in collect_testcases()}
    for path, model in models.items():
        onnx.save(model, path)
    reports = json.loads(tensorgate.run("check", "--json", *models))["files"]
    assert [report["verdict"] for report in reports] == ["ok"] * len(models)
    assert len(models) > 1000
    for path, model in models.items():
        if model.graph.initializer:
            expect_same_initializers(tensorgate, path, model)


def every_type():
    for code in NUMERIC_TYPES:
        values = np.array([1, 0, 1, 1, 0, 1, 1]) * (np.arange(7) % 2 + 1) - (
            code == TensorProto.INT8
        )
        array = values.astype(helper.tensor_dtype_to_np_dtype(code))
        yield numpy_helper.from_array(array, f"raw{code}")
        yield helper.make_tensor(f"typed{code}", code, [7], array, raw=False)
    yield helper.make_tensor("strings", TensorProto.STRING, [2], [b"a", "é".encode()])


def test_every_type_reads_and_saves(tensorgate, tmp_path):
    model = model_of(initializers=every_type())
    onnx.save(model, tmp_path / "in.onnx")
    expect_same_initializers(tensorgate, tmp_path / "in.onnx", model)
    saved = save(tensorgate, tmp_path / "in.onnx", tmp_path / "out/m.onnx", "--size-threshold", "0")
    expect_same_initializers(tensorgate, saved, model)
    for before, after in zip(
        model.graph.initializer, onnx.load(saved).graph.initializer, strict=True
    ):
        assert before.data_type == TensorProto.STRING or after.raw_data == packed_bytes(before)
    with safe_open(saved.with_suffix(".safetensors"), "numpy") as data:
        assert len(data.keys()) == 2 * len(NUMERIC_TYPES)


SAMPLES = {
    FieldDescriptor.TYPE_STRING: ['é "quoted"\\\n\x01'],
    FieldDescriptor.TYPE_BYTES: [bytes(range(256)), b""],
    FieldDescriptor.TYPE_FLOAT: [0.1, -0.0, 3.4028234663852886e38, 1e-45, float("-inf")],
    FieldDescriptor.TYPE_INT32: [-(2**31)],
    FieldDescriptor.TYPE_INT64: [-(2**63), 2**63 - 1],
    FieldDescriptor.TYPE_ENUM: [1],
}


def fill(message, names, open_types=(), choice=0):
    """Sets every field of the schema, and in turn each member of a oneof."""
    descriptor = message.DESCRIPTOR
    if descriptor.name == "TensorProto":
        message.CopyFrom(helper.make_tensor(f"t{next(names)}", TensorProto.INT64, [1], [0]))
        message.doc_string = "doc"
        message.metadata_props.add(key="k", value="v")
        return
    for field in descriptor.fields:
        members = field.containing_oneof.fields if field.containing_oneof else [field]
        if field is not members[choice % len(members)]:
            continue
        if field.message_type is None:
            samples = SAMPLES[field.type] if descriptor.name != "SparseTensorProto" else [1]
            if field.is_repeated:
                getattr(message, field.name).extend(samples)
            else:
                setattr(message, field.name, samples[0])
        elif open_types.count(field.message_type.name) < 2:
            child = getattr(message, field.name)
            inside = (*open_types, field.message_type.name)
            fill(child.add() if field.is_repeated else child, names, inside, choice)


@pytest.mark.parametrize("choice", range(6))
def test_every_field_of_the_schema_survives(tensorgate, tmp_path, choice):
    model = onnx.ModelProto()
    fill(model, itertools.count(), choice=choice)
    model.ir_version = onnx.IR_VERSION
    model.graph.initializer.extend(every_type())
    onnx.save(model, tmp_path / "in.onnx")
    for extension in ("onnx", "textproto", "json"):
        saved = save(tensorgate, tmp_path / "in.onnx", tmp_path / f"out/m.{extension}", "--force")
        assert onnx.load(saved).SerializeToString() == model.SerializeToString(), extension
    assert (tmp_path / "out/m.onnx").read_bytes() == model.SerializeToString()


@pytest.mark.filterwarnings("ignore:The onnxtxt format is experimental")
@pytest.mark.parametrize("extension", ["textproto", "json", "onnxtxt"])
def test_text_models_are_unchecked(tensorgate, tmp_path, extension):
    path = tmp_path / f"m.{extension}"
    onnx.save(model_of(), path)
    done = subprocess.run([tensorgate.binary, "check", "--json", path], capture_output=True)
    (report,) = json.loads(done.stdout)["files"]
    assert (report["verdict"], report["findings"][0]["rule"]) == ("unchecked", "onnx-text-format")


def mutations(count):
    seeds = [path.read_bytes() for path in sorted(CORPUS.glob("ok.*.onnx"))]
    chance = random.Random(0)
    for _ in range(count):
        data = bytearray(chance.choice(seeds).partition(b"\n@@file")[0])
        for _ in range(chance.randint(1, 2)):
            data[chance.randrange(2, len(data))] ^= 1 << chance.randrange(8)
        yield bytes(data)


def test_damage_is_judged_as_protobuf_judges_it(tensorgate, tmp_path):
    paths = [tmp_path / f"{index}.onnx" for index in range(5000)]
    for path, data in zip(paths, mutations(len(paths)), strict=True):
        path.write_bytes(data)
    done = subprocess.run([tensorgate.binary, "check", "--json", *paths], capture_output=True)
    reports = [report for report in json.loads(done.stdout)["files"] if report["format"] == "onnx"]
    assert len(reports) > 4500
    for report in reports:
        refused = any(
            finding["rule"] == "protobuf-syntax"
            or (finding["rule"] == "truncated" and "tensor" not in finding)
            for finding in report["findings"]
        )
        try:
            model = onnx.load(report["path"], load_external_data=False)
        except DecodeError:
            assert refused, report
            continue
        assert not refused, report
        if report["verdict"] == "ok":
            for tensor in model.graph.initializer:
                numpy_helper.to_array(tensor)


@pytest.fixture(scope="module")
def minilm():
    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def embed(path):
    ids = np.array([[101, 7592, 2088, 999, 102]])
    feed = {
        "input_ids": ids,
        "attention_mask": np.ones_like(ids),
        "token_type_ids": np.zeros_like(ids),
    }
    return onnxruntime.InferenceSession(str(path)).run(None, feed)[0]


@pytest.mark.parametrize(
    ("flags", "sharded"),
    [([], False), (["--max-shard-size", "20MB"], True), (["--convert-attributes"], False)],
)
def test_minilm_runs_the_same(tensorgate, minilm, tmp_path, flags, sharded):
    saved = save(tensorgate, minilm, tmp_path / "model.onnx", *flags)
    assert saved.stat().st_size < 1_000_000
    assert (tmp_path / "model.safetensors.index.json").exists() == sharded
    assert np.array_equal(embed(saved), embed(minilm))
    onnx.checker.check_model(saved)
    expected = {t.name: numpy_helper.to_array(t) for t in onnx.load(minilm).graph.initializer}
    for path in tmp_path.glob("*.safetensors"):
        with safe_open(path, "numpy") as data:
            for key in data.keys():  # noqa: SIM118
                assert np.array_equal(data.get_tensor(key), expected.pop(key))
    assert all(array.nbytes < 256 for array in expected.values())


def test_onnxruntime_output_is_ok(tensorgate, minilm, tmp_path):
    """It has custom operators, and the prepacked keys."""
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(tmp_path / "in.onnx")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "in.data"
    )
    options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
    onnxruntime.InferenceSession(str(minilm), options)
    assert b"prepacked_0" in (tmp_path / "in.onnx").read_bytes()
    report = tensorgate.check(tmp_path / "in.onnx")
    assert {finding["rule"] for finding in report["findings"]} == {"onnx-custom-operators"}
    saved = save(tensorgate, tmp_path / "in.onnx", tmp_path / "out/model.onnx")
    assert np.allclose(embed(saved), embed(minilm), atol=1e-4)


def test_minilm_loads_the_same_from_every_format(tensorgate, minilm, tmp_path):
    binary, text, as_json = (
        onnx.load(save(tensorgate, minilm, tmp_path / f"model.{extension}", "--force"))
        for extension in ("onnx", "textproto", "json")
    )
    assert binary == text == as_json
    for tensor in binary.graph.initializer:
        tensor.ClearField("data_location")
    assert binary == onnx.load(minilm)


def mixed_model():
    """Tensors of many sizes and types, as initializers and attributes, in nested graphs."""
    sizes = itertools.cycle([3, 64, 700, 63, 0, 300, 129])

    def tensor(name):
        return numpy_helper.from_array(np.arange(next(sizes), dtype=np.float32), name)

    def graph(name, depth):
        nodes = [helper.make_node("Constant", [], [f"{name}.k"], value=tensor("k"))]
        if depth > 0:
            branches = {
                key: graph(f"{name}.{key}", depth - 1) for key in ("then_branch", "else_branch")
            }
            nodes.append(
                helper.make_node("If", [f"{name}.k"], [f"{name}.y"], **branches, z=tensor("z"))
            )
        nodes.append(helper.make_node("Any", [], [f"{name}.l"], items=[tensor("a"), tensor("b")]))
        return helper.make_graph(nodes, name, [], [], [tensor(f"{name}.é{i}") for i in (2, 1)])

    model = helper.make_model(graph("g", 2))
    model.graph.initializer.append(tensor("__onnx_ir_attribute_1"))
    model.graph.initializer.extend(
        t for t in every_type() if t.data_type != TensorProto.COMPLEX128 and t.raw_data
    )
    return model


def placements(message):
    """Where each tensor's data is, in the order of the schema."""
    if isinstance(message, TensorProto):
        yield [(entry.key, entry.value) for entry in message.external_data]
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for child in value if field.is_repeated else [value]:
                yield from placements(child)


def expect_same_files(tensorgate, source_of, folder, threshold, shard_size, attributes):
    """Saves with both. `source_of` takes a destination folder and gives the model to save there."""
    ours, theirs = folder / "ours", folder / "theirs"
    ours.mkdir()
    theirs.mkdir()
    flags = ["--size-threshold", threshold]
    flags += ["--max-shard-size", shard_size] * (shard_size is not None)
    flags += ["--convert-attributes"] * attributes
    save(tensorgate, source_of(ours), ours / "m.fp32.onnx", *flags)
    onnx_ir.save_safetensors(
        onnx_ir.load(source_of(theirs)),
        theirs / "m.fp32.onnx",
        size_threshold_bytes=threshold,
        max_shard_size_bytes=shard_size,
        convert_attributes=attributes,
    )
    assert sorted(path.name for path in ours.iterdir()) == sorted(
        path.name for path in theirs.iterdir()
    )
    for path in ours.glob("*.safetensors*"):
        assert path.read_bytes() == (theirs / path.name).read_bytes(), path.name
    mine, reference = (
        onnx.load(side / "m.fp32.onnx", load_external_data=False) for side in (ours, theirs)
    )
    assert list(placements(mine)) == list(placements(reference))


@pytest.mark.parametrize("attributes", [False, True])
@pytest.mark.parametrize("shard_size", [None, 1, 3000, 10**9])
@pytest.mark.parametrize("threshold", [0, 256, 257, 10**9])
@pytest.mark.parametrize("source", ["inline", "elsewhere", "beside", "overwritten"])
def test_agrees_with_onnx_ir(tensorgate, tmp_path, source, threshold, shard_size, attributes):
    if source == "overwritten" and shard_size is not None:
        pytest.skip("a sharded save overwrites nothing")

    def source_of(destination):
        folder = (
            destination if source in ("beside", "overwritten") else destination.with_suffix(".in")
        )
        folder.mkdir(exist_ok=True)
        # Only a save in place may replace the source's data.
        name, location = (
            ("m.fp32.onnx", "m.fp32.safetensors")
            if source == "overwritten"
            else ("in.onnx", "in.data")
        )
        onnx.save(
            mixed_model(),
            folder / name,
            save_as_external_data=source != "inline",
            location=location,
            size_threshold=100,
            convert_attribute=True,
        )
        return folder / name

    expect_same_files(tensorgate, source_of, tmp_path, threshold, shard_size, attributes)


@pytest.mark.parametrize("options", [(256, None, False), (0, 20_000_000, True)])
def test_minilm_agrees_with_onnx_ir(tensorgate, minilm, tmp_path, options):
    expect_same_files(tensorgate, lambda _: minilm, tmp_path, *options)


def test_memory_does_not_grow_with_the_weights(tensorgate, tmp_path):
    weight = np.ones((1024, 1024), np.float32)
    onnx.save(
        model_of(initializers=(numpy_helper.from_array(weight, f"w{i}") for i in range(96))),
        tmp_path / "in.onnx",
    )
    assert tensorgate.peak_mib("check", tmp_path / "in.onnx") < 32
    assert (
        tensorgate.peak_mib("convert", "--no-sync", tmp_path / "in.onnx", tmp_path / "m.onnx") < 64
    )
