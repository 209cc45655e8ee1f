"""OpenVINO IR, as OpenVINO writes and reads it."""

import hashlib
import re
import shutil
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops
import pytest
from openvino.op import Constant
from openvino.utils.node_factory import NodeFactory

RANDOM = np.random.default_rng(0)
CORE = ov.Core()


def named(node, name):
    node.friendly_name = name
    return node


def weight(name, *shape):
    return named(ops.constant(RANDOM.normal(size=shape).astype(np.float32)), name)


def dense():
    x = ops.parameter([-1, 4], np.float32, name="x")
    y = ops.add(ops.matmul(x, weight("w", 4, 3), False, False), weight('b <&"é\n', 1, 3))
    return ov.Model([ops.reduce_sum(ops.relu(y), np.int64(1))], [x], "dense")


def branches():
    def body(name):
        x = ops.parameter([2], np.float32)
        result = ops.result(ops.add(x, weight(name, 2)))
        return ov.Model([result], [x]), x, result

    x, condition = ops.parameter([2], np.float32), ops.parameter([], bool)
    (then, then_x, then_y), (other, other_x, other_y) = body("then"), body("else")
    node = ops.if_op(condition)
    node.set_then_body(then)
    node.set_else_body(other)
    node.set_input(x.output(0), then_x, other_x)
    return ov.Model([ops.result(node.set_output(then_y, other_y))], [x, condition])


def repeated(node):
    x, inner = ops.parameter([3, 2], np.float32), ops.parameter([1, 2], np.float32)
    results = [ops.result(ops.add(inner, weight("step", 1, 2))), ops.result(ops.constant(True))]
    node.set_function(ov.Model(results, [inner]))
    if hasattr(node, "set_special_body_ports"):
        node.set_special_body_ports([-1, 1])
    node.set_sliced_input(inner, x.output(0), 0, 1, 1, -1, 0)
    return ov.Model([ops.result(node.get_iter_value(results[0].output(0), -1))], [x])


def stateful():
    x = ops.parameter([2], np.float32)
    total = ops.add(ops.read_value(weight("start", 2), "state"), x)
    return ov.Model([ops.result(total)], [ops.assign(total, "state")], [x])


def of_constants(*constants):
    return ov.Model([ops.result(constant) for constant in constants], [])


def without_constants():
    x = ops.parameter([2], np.float32)
    return ov.Model([ops.relu(x)], [x])


MODELS = {
    "dense": dense,
    "if": branches,
    "loop": lambda: repeated(ops.loop(ops.constant(np.int64(3)), ops.constant(True))),
    "tensor_iterator": lambda: repeated(ops.tensor_iterator()),
    "stateful": stateful,
    "zeros": lambda: of_constants(*(ops.constant(np.zeros(5000, t)) for t in ("f4", "i4", "f4"))),
    "empty": lambda: of_constants(weight("none", 0, 3), weight("scalar")),
    "no_constants": without_constants,
}


def constants_of(model):
    for node in model.get_ordered_ops():
        kind = node.get_type_name()
        if kind == "Constant":
            yield node.friendly_name, node.data
        elif kind == "If":
            yield from constants_of(node.get_function(0))
            yield from constants_of(node.get_function(1))
        elif kind in ("Loop", "TensorIterator"):
            yield from constants_of(node.get_function())


def save(model, folder, compress=False):
    path = folder / "openvino_model.xml"
    ov.save_model(model, path, compress_to_fp16=compress)
    return path


def assert_strictly_ok(tensorgate, path):
    done = tensorgate.run("check", "--strict", path)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_same_constants(tensorgate, path, ir):
    wanted = dict(constants_of(CORE.read_model(ir)))
    arrays = tensorgate.arrays(path)
    assert arrays.keys() == wanted.keys()
    for name, array in wanted.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_ordinary_models(tensorgate, tmp_path, kind, compress):
    path = save(MODELS[kind](), tmp_path, compress)
    assert_strictly_ok(tensorgate, tmp_path)
    assert_same_constants(tensorgate, path, path)


def test_version_10(tensorgate, tmp_path):
    path = tmp_path / "m.xml"
    ov.serialize(dense(), path, tmp_path / "m.bin", "IR_V10")
    assert 'version="10"' in path.read_text()
    assert_strictly_ok(tensorgate, tmp_path)
    assert_same_constants(tensorgate, path, path)


TYPES = [name for name in dir(ov.Type) if isinstance(getattr(ov.Type, name), ov.Type)]


@pytest.mark.parametrize("name", sorted(set(TYPES) - {"dynamic", "string"}))
def test_element_types(tensorgate, tmp_path, name):
    kind = getattr(ov.Type, name)
    tensor = ov.Tensor(kind, ov.Shape([6, 3001]))
    stored = tensor.data.reshape(-1).view(np.uint8)
    stored[:] = RANDOM.integers(0, 2 if name == "boolean" else 256, stored.size)
    path = save(of_constants(named(Constant(tensor), "w")), tmp_path)
    assert_strictly_ok(tensorgate, tmp_path)
    read = CORE.read_model(path).get_ordered_ops()[0]
    if kind.bitwidth >= 16 and name != "bf16":
        np.testing.assert_array_equal(tensorgate.arrays(path)["w"], read.data, strict=True)
    else:
        flags = ("--dtype", "F32") if kind.is_real() else ()
        wanted = read.get_data(dtype=np.float32, copy=True).reshape(6, 3001)
        np.testing.assert_array_equal(tensorgate.arrays(path, *flags)["w"], wanted)


def test_strings_and_a_chat_template(tensorgate, tmp_path):
    model = of_constants(named(ops.constant(np.array(["ab", "", "é"])), "words"))
    model.set_rt_info("{% for m in messages %}<{{ m['role'] }}>\n{% endfor %}", "chat_template")
    model.set_rt_info("int4_asym", ["nncf", "weight compression", "mode"])
    path = save(model, tmp_path)
    assert_strictly_ok(tensorgate, tmp_path)
    assert tensorgate.arrays(path)["words"].tobytes() == path.with_suffix(".bin").read_bytes()
    model.set_rt_info("{{ cycler.__init__.__globals__.os.getcwd() }}", "chat_template")
    assert tensorgate.check(save(model, tmp_path)) == ("unsafe", {"unsafe-template"})


def with_relu_as(folder, kind, version):
    x = ops.parameter([2], np.float32)
    path = save(ov.Model([ops.relu(x)], [x]), folder)
    edited = f'type="{kind}" version="{version}"'
    path.write_text(path.read_text().replace('type="ReLU" version="opset1"', edited))
    return path


def test_every_operation_is_listed(tensorgate, tmp_path):
    layers = []
    for table in (Path(ov.__file__).parent / "include/openvino/opsets").glob("*_tbl.hpp"):
        version = table.name.removesuffix("_tbl.hpp")
        for name in re.findall(r"^_OPENVINO_OP_REG\((\w+),", table.read_text(), re.MULTILINE):
            if name not in ("Constant", "Parameter"):
                kind = NodeFactory(version).create(name).get_type_name()
                layers.append(f'<layer id="{len(layers)}" type="{kind}" version="{version}"/>')
    assert len(layers) > 1000
    (tmp_path / "m.xml").write_text(f'<net version="11"><layers>{"".join(layers)}</layers></net>')
    assert_strictly_ok(tensorgate, tmp_path)


def test_the_case_of_a_type_does_not_matter(tensorgate, tmp_path):
    path = with_relu_as(tmp_path, "sIGMOID", "opset8")
    assert "Sigmoid" in [node.get_type_name() for node in CORE.read_model(path).get_ops()]
    assert_strictly_ok(tensorgate, path)


@pytest.mark.parametrize("version", ["opset1", "opset17", "opset18"])
def test_an_unknown_operation(tensorgate, tmp_path, version):
    path = with_relu_as(tmp_path, "Novel", version)
    with pytest.raises(RuntimeError, match="Novel"):
        CORE.read_model(path)
    assert tensorgate.check(path) == ("unchecked", {"openvino-operator"})
    assert tensorgate.run("check", "--print-globals", path).stdout == "openvino.Novel\n"
    assert tensorgate.check(path, "--allow-global", "openvino.Novel") == ("ok", set())


@pytest.mark.parametrize(
    "kind, version",
    [("ReLU", "extension"), ("PagedAttentionExtension", "extension"), ("RMS", "ie_internal_opset")],
)
def test_other_sets_need_an_extension(tensorgate, tmp_path, kind, version):
    path = with_relu_as(tmp_path, kind, version)
    with pytest.raises(RuntimeError, match="unsupported opset"):
        CORE.read_model(path)
    assert tensorgate.check(path) == ("ok", set())


def test_mean_images(tensorgate, tmp_path):
    x = ops.parameter([1, 2, 1, 3], np.float32)
    path = save(ov.Model([ops.relu(x)], [x]), tmp_path)
    channels = "".join(f'<channel><mean offset="{at}" size="12"/></channel>' for at in (12, 0))
    section = f"<pre-process>{channels}</pre-process></net>"
    path.write_text(path.read_text().replace("</net>", section))
    np.arange(6, dtype=np.float32).tofile(path.with_suffix(".bin"))
    assert_strictly_ok(tensorgate, tmp_path)
    [(_, wanted)] = constants_of(CORE.read_model(path))
    arrays = tensorgate.arrays(path)
    joined = np.concatenate([arrays[f"pre-process/mean/{i}"] for i in (0, 1)])
    np.testing.assert_array_equal(joined, wanted, strict=True)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_archives(tensorgate, tmp_path, kind):
    (tmp_path / "model").mkdir()
    path = save(branches(), tmp_path / "model")
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "model")
    assert_strictly_ok(tensorgate, archive)
    assert_same_constants(tensorgate, archive, path)


def test_a_hub_cache(tensorgate, tmp_path):
    blobs, snapshot = (tmp_path / "models--a--b" / step for step in ("blobs", "snapshots/0"))
    blobs.mkdir(parents=True)
    snapshot.mkdir(parents=True)
    path = save(dense(), snapshot)
    for file in list(snapshot.iterdir()):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        file.rename(blobs / digest)
        file.symlink_to(f"../../blobs/{digest}")
    assert_strictly_ok(tensorgate, snapshot)
    assert_strictly_ok(tensorgate, tmp_path)
    assert_same_constants(tensorgate, path, path)


# OpenVINO loads each of these, and a conforming parser sees another model or none.
LENIENT = {
    "leading_text": lambda xml: "text " * 2000 + xml,
    "second_root": lambda xml: xml + "<net/>",
    "repeated_attribute": lambda xml: xml.replace('size="48"', 'size="48" size="4"'),
    "second_data": lambda xml: xml.replace("<output>", "<data/><output>"),
    "unknown_entity": lambda xml: xml.replace('"dense"', '"&dense;"'),
    "doctype": lambda xml: xml.replace("<net", '<!DOCTYPE net [<!ENTITY a "b">]><net'),
    "web_page": lambda xml: "<!-- <html> -- -->" + xml,
    "lfs_pointer": lambda xml: "version https://git-lfs.github.com/spec/v1\n" + xml,
    "utf16": lambda xml: xml.encode("utf-16"),
    "utf32": lambda xml: xml.encode("utf-32-be"),
    "broken_surrogate": lambda xml: xml.replace("<net", "<n\udc00et").encode(
        "utf-16", "surrogatepass"
    ),
    "long_constant": lambda xml: xml.replace('size="48"', 'size="52"'),
    "weights_path": lambda xml: xml.replace(
        "</rt_info>\n</net>", '<__weights_path value="/other.bin"/></rt_info></net>'
    ),
}


@pytest.mark.parametrize("about", LENIENT)
def test_what_only_openvino_reads_is_not_ok_and_not_skipped(tensorgate, tmp_path, about):
    path = save(dense(), tmp_path)
    edited = LENIENT[about](path.read_text())
    path.write_bytes(edited if isinstance(edited, bytes) else edited.encode())
    CORE.read_model(path)
    assert tensorgate.check(path)[0] != "ok"
    assert "openvino_model.xml" in tensorgate.run("check", tmp_path).stdout


@pytest.mark.parametrize("suffix", [".xml", ".bin"])
def test_truncation(tensorgate, tmp_path, suffix):
    path = save(dense(), tmp_path)
    cut = path.with_suffix(suffix)
    cut.write_bytes(cut.read_bytes()[:-4])
    with pytest.raises(RuntimeError):
        CORE.read_model(path)
    assert tensorgate.check(path) == ("invalid", {"truncated"})
