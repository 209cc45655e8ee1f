"""Writes corpus/export, which has .pt2 and TorchScript archives, and corpus/export_text."""

import io
import json
import struct
import zipfile
from collections.abc import Mapping
from typing import Any

from seeds import write_seeds

Json = Any
Members = Mapping[str, bytes | None]

GETCWD = b"\x80\x02cos\ngetcwd\n)R."
FLOATS = struct.pack("<6f", 1, 2, 3, 4, 5, 6)
PROGRAM = "models/model.json"
WEIGHTS = "data/weights/model_weights_config.json"
CONSTANTS = "data/constants/model_constants_config.json"
INPUTS = "data/sample_inputs/model.pt"
INNER_TENSOR = "torch.ops.export.access_subclass_inner_tensor.default"
LEAF: Json = {"type": None, "context": None, "children_spec": []}
X = {"as_tensor": {"name": "x"}}


def zipped(members: Members, root: str = "m/", deflate: str | None = None) -> bytes:
    """Leaves out a member that is None, and deflates those whose names start with `deflate`."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in members.items():
            if data is not None:
                packs = deflate is not None and name.startswith(deflate)
                method = zipfile.ZIP_DEFLATED if packs else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(root + name), data, method)
    return out.getvalue()


def dumped(value: Json) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def text(value: str) -> bytes:
    return b"X" + struct.pack("<I", len(value)) + value.encode()


TENSOR = (
    b"ctorch._utils\n_rebuild_tensor_v2\n(("
    + (text("storage") + b"ctorch\nFloatStorage\n" + text("0") + text("cpu") + b"K\x06tQ")
    + b"K\x00K\x06\x85K\x01\x85\x89ccollections\nOrderedDict\n)RtR"
)
SETTINGS = {"data/0": FLOATS, "version": b"3\n", "byteorder": b"little"}


def saved(value: bytes) -> bytes:
    return zipped({"data.pkl": b"\x80\x02" + value + b".", **SETTINGS})


def meta(sizes: tuple[int, ...] = (2, 3), strides: tuple[int, ...] = (3, 1), **more: Json) -> Json:
    return {
        "dtype": 7,
        "sizes": [{"as_int": size} for size in sizes],
        "requires_grad": False,
        "device": {"type": "cpu", "index": None},
        "strides": [{"as_int": stride} for stride in strides],
        "storage_offset": {"as_int": 0},
        "layout": 7,
    } | more


def payload(file: str = "weight_0", **more: Json) -> Json:
    return {"path_name": file, "is_param": True, "use_pickle": False, "tensor_meta": meta()} | more


def config(entries: Json) -> bytes:
    return dumped({"config": entries})


def level(kind: str, context: Json, *children: Json) -> Json:
    return {"type": kind, "context": json.dumps(context), "children_spec": children}


def in_spec(positional: Json = LEAF, keyword: str = "y") -> str:
    both = level("builtins.tuple", None, positional), level("builtins.dict", [keyword], LEAF)
    return json.dumps([1, level("builtins.tuple", None, *both)])


def node(target: str, *arguments: Json, name: str = "", **metadata: str) -> Json:
    inputs = [{"name": name, "arg": argument} for argument in arguments]
    return {"target": target, "inputs": inputs, "outputs": [], "metadata": metadata}


def graph(**fields: Json) -> Json:
    empty: Json = {"tensor_values": {}, "sym_int_values": {}, "sym_bool_values": {}}
    return {"inputs": [X], "outputs": [X], "nodes": []} | empty | fields


def program(
    top: Json = None, call: Json = None, specs: Json = (), fqn: str = "", **of_graph: Json
) -> bytes:
    trees = {"in_spec": in_spec(), "out_spec": json.dumps([1, LEAF])}
    signature: Json = {"inputs": [], "outputs": []} | trees | (call or {})
    module = {
        "graph": graph(**of_graph),
        "signature": {"input_specs": specs, "output_specs": []},
        "module_call_graph": [{"fqn": fqn, "signature": signature}],
    }
    versions = {"opset_version": {"aten": 10}, "schema_version": {"major": 8, "minor": 15}}
    return dumped({"graph_module": module, "range_constraints": {}} | versions | (top or {}))


def pt2(changes: Members, root: str = "m/", deflate: str | None = None) -> bytes:
    members = {
        "archive_format": b"pt2",
        "archive_version": b"0",
        ".data/version": b"6\n",
        "byteorder": b"little",
        PROGRAM: program(),
        WEIGHTS: config({"layer.weight": payload()}),
        "data/weights/weight_0": FLOATS,
        CONSTANTS: config({}),
        INPUTS: b"",
    }
    return zipped({**members, **changes}, root, deflate)


def sizes(*expressions: str) -> bytes:
    values = [{"as_expr": {"expr_str": each, "hint": None}} for each in expressions]
    return program(sym_int_values={f"s{i}": value for i, value in enumerate(values)})


def guards(*code: str) -> bytes:
    return program({"guards_code": code})


def calls(*targets: str) -> bytes:
    return program(nodes=[node(target) for target in targets])


def with_node(*arguments: Json, name: str = "self", **metadata: str) -> bytes:
    return program(nodes=[node("torch.ops.aten.add.Tensor", *arguments, name=name, **metadata)])


def paths(*names: str) -> bytes:
    specs = [{"parameter": {"arg": {"name": "p"}, "parameter_name": name}} for name in names]
    return program(specs=specs)


def out_spec(spec: Json) -> bytes:
    return program(call={"out_spec": json.dumps(spec)})


def subgraph(name: str = "submod_1") -> Json:
    return {"as_graph": {"name": name, "graph": graph()}}


def inner_tensor(attribute: Json, name: str = "attr") -> Json:
    inputs = [{"name": "src_subclass_tensor", "arg": X}, {"name": name, "arg": attribute}]
    return node(INNER_TENSOR) | {"inputs": inputs}


def programs() -> dict[str, bytes]:
    wrap = "torch.ops.higher_order.wrap_with_set_grad_enabled"
    named = {"type": "collections.namedtuple", "children_spec": []}
    factory = {"default_factory_module": "os", "default_factory_name": "getcwd"}
    enum = {"__enum__": True, "fqn": "signal:Signals", "name": "SIGINT"}
    return {
        "ok.sizes": sizes(
            "Mul(Integer(-2), Symbol('s77', positive=True, integer=False), Rational(1, 2))",
            "Max(Float('1.5e+3', precision=53), -oo, Add(true, Symbol('zuf0')))",
        ),
        "ok.guards": guards("(L['x']['a b'][0].size()[0] % 2) == math.floor(1.5e-3)"),
        "ok.operators": calls("torch.ops.aten.__and__.Tensor", "_operator.mul"),
        "ok.subgraph": program(nodes=[node(wrap, {"as_bool": False}, subgraph(), X)]),
        "ok.arguments": with_node(
            {"as_string": 'it\'s "said"\n'},
            {"as_floats": [1, 1.5, "-Infinity", float("nan")]},
            {"as_int_lists": [[True, 2**64]]},
            {"as_operator": "torch.ops.aten.relu.default"},
            {"as_string_to_argument": {"k": X}},
            nn_module_stack="L['self'].a,a,b.C",
            source_fn_stack="a,torch.nn.modules.linear.Linear;b,mine.a.b.c.D;c,_operator.add;"
            "d,torchvision.models.a.b.C;e,math.sqrt",
        ),
        "ok.paths": paths("a.0.w", "a.0.w", "a.0.w-2", "b.graph.type", "code"),
        "ok.constant_input": program(
            inputs=[{"as_string": "grün"}],
            specs=[
                {"constant_input": {"name": name, "value": {"as_string": "a b"}}}
                for name in ("", "mode")
            ],
        ),
        "ok.containers": out_spec(
            [
                1,
                level(
                    "transformers.modeling_outputs.CausalLMOutput",
                    ["it's"],
                    named | {"context": "transformers.a.PairOutput"},
                ),
            ]
        ),
        "ok.size_output": out_spec([1, level("torch.Size", None, LEAF, LEAF)]),
        "ok.inner_tensor": program(nodes=[inner_tensor({"as_string": "qdata"})]),
        "program-code.inner_special": program(nodes=[inner_tensor({"as_string": "__class__"})]),
        "program-code.inner_computed": program(nodes=[inner_tensor(X)]),
        "program-code.inner_keyword": program(nodes=[inner_tensor({"as_string": "a"}, "other")]),
        "program-code.inner_no_arguments": calls(INNER_TENSOR),
        "ok.lone_input": program(call={"in_spec": json.dumps([1, LEAF])}),
        "program-code.size_call": sizes("__import__('os').getcwd()"),
        "program-code.size_string": sizes("Add('1', Integer(1))"),
        "program-code.size_symbols": sizes(
            *("Symbol(s0)", "Symbol('0')", "Symbol('s')", "Symbol('s0+1')"),
            *("Symbol('s0', cls=True)", "Symbol('s0', real=1)"),
        ),
        "program-code.size_numbers": sizes(
            *("Float(1)", "Float('x')", "Integer(x)", "Integer(1"),
            *("Rational(x)", "Rational(1)", "Rational(1, x)"),
        ),
        "program-code.size_ends": sizes("Add(oo", "oo.func"),
        "program-code.guard_call": guards("__import__('os').getcwd()"),
        "program-code.guard_tokens": guards("L['\"']", "L['x", "1j", "L # x"),
        "program-code.target": calls("torch.os.getcwd"),
        # The fuzzers admit this name.
        "program-code.admitted": calls("my.Admitted"),
        "program-code.aten": calls(
            *(f"torch.ops.aten.{x}" for x in ("from_file.default", "add", "add._op", "add.op"))
        ),
        "program-code.operator_argument": with_node({"as_operator": "torch.os.getcwd"}),
        "program-code.no_subgraph": program(
            nodes=[node(wrap), node(wrap, X, X), node(wrap, X, subgraph(), name="f")]
        ),
        "program-code.subgraph_name": with_node(subgraph("__class__"), subgraph("a b")),
        "program-code.subgraph_as_method": with_node(subgraph("apply")),
        "program-code.subgraph_as_root_method": with_node(subgraph("print_readable")),
        "program-code.variable": program(
            inputs=[{"as_tensor": {"name": name}} for name in ("x=print()", "self", "", "0")],
            specs=[{"constant_input": {"name": "a b", "value": {"as_none": True}}}],
        ),
        "program-code.keyword": with_node(X, name="a=print(),b"),
        "program-code.counter": with_node({"as_string": "# COUNTER: 1"}),
        "program-code.counter_key": with_node({"as_string_to_argument": {"# COUNTER: 1": X}}),
        "program-code.string_input": program(
            inputs=[{"as_string": each} for each in ("'", '"', "\\", "\n", "# COUNTER")]
        ),
        "program-code.module_stack": with_node(nn_module_stack='a,b"),c'),
        "program-code.source": with_node(source_fn_stack="a,torch.ctypes.cdll.missing"),
        "program-code.source_extension": with_node(source_fn_stack="a,#b:c"),
        "program-code.custom_object": with_node({"as_custom_obj": {"name": "a", "class_fqn": "B"}}),
        "program-code.special_path": paths("", "__class__", "a.__class__", 'a"', "\uff47raph.a"),
        "program-code.method_path": paths("graph.owning_module.to_folder", "a._modules.pop"),
        "program-code.tensor_path": paths("layer.weight-2", "layer.weight.data.numpy"),
        "program-code.module_path": program(fqn='a"'),
        "program-code.input_keyword": program(call={"in_spec": in_spec(keyword="y=print()")}),
        "program-code.input_key": program(
            call={"in_spec": in_spec(level("builtins.dict", ['"'], LEAF))}
        ),
        "program-code.enum": out_spec([1, level("builtins.dict", [enum], LEAF)]),
        "program-code.text_context": out_spec([1, level("builtins.dict", "a", LEAF)]),
        "program-code.factory": out_spec(
            [1, {"type": "collections.defaultdict", "context": factory, "children_spec": []}]
        ),
        "program-code.container": out_spec([1, level("transformers.cache_utils.Cache", None)]),
        "program-code.named_tuple": out_spec([1, named | {"context": "mine.Pair"}]),
        "program-field.new": program({"hooks": []}),
        "program-field.missing": dumped({}),
        "program-field.types": with_node(
            *({"as_int": "1"}, {"as_bool": 1}, {"as_float": "1"}, {"as_string": 1}),
            *({"as_ints": 1}, {"as_tensor": 1}, {"as_int": 1, "as_none": True}),
        ),
        "program-field.tree_protocol": out_spec([2, LEAF]),
        "program-field.tree_length": out_spec([1]),
        "program-field.tree_syntax": program(call={"out_spec": "["}),
        "json-syntax.cut": program()[:-1],
        "json-syntax.not_utf8": b'["\xff"]',
        "json-syntax.key_not_utf8": b'{"\xff":1}',
        "json-syntax.word": b"[Inf]",
        "json-syntax.escape": b'["\\x"]',
        "json-syntax.trailing": b"{} {}",
        "json-schema.repeated_key": b'{"a":1,"b":2,"a":3}',
    }


def weight(**fields: Json) -> Members:
    return {WEIGHTS: config({"w": payload(**fields)})}


def pickled(data: bytes) -> Members:
    return {**weight(use_pickle=True, tensor_meta=None), "data/weights/weight_0": data}


def inputs(value: bytes) -> Members:
    return {INPUTS: saved(b")" + value + b"\x86")}


def archives() -> dict[str, Members]:
    ordered = b"ccollections\nOrderedDict\n"
    views = {
        "a": payload(),
        "transposed": payload(tensor_meta=meta((3, 2), (1, 3))),
        "tail": payload(tensor_meta=meta((2,), (1,), storage_offset={"as_int": 4})),
        "empty": payload(tensor_meta=meta((0,), (1,), storage_offset={"as_int": 9})),
    }
    return {
        "ok.plain": {"models/": b"", "extra/notes": b"hello"},
        "ok.no_byte_order": {"byteorder": None},
        "ok.views": {WEIGHTS: config(views)},
        "ok.constant": {
            CONSTANTS: config({"scale": payload("tensor_0.raw")}),
            "data/constants/tensor_0.raw": FLOATS,
        },
        "ok.two_programs": {
            "models/b.json": program(),
            "data/weights/b_weights_config.json": config({"w": payload()}),
            "data/constants/b_constants_config.json": config({}),
            "data/sample_inputs/b.pt": b"",
        },
        "ok.pickled": pickled(saved(TENSOR)),
        "ok.pickled_parts": pickled(saved(b"}" + text("scale") + TENSOR + b"s")),
        "ok.inputs": inputs(
            (b"}q\x00(" + text("a") + b"q\x01" + TENSOR + b"K\x01" + ordered + b")R")
            + (b"h\x01ctorch\nSize\n)\x85Rs" + b"K\x02h\x00u")
        ),
        "byte-order-differs.big": {"byteorder": b"big"},
        "extra-member.notes": {"notes.txt": b"hello"},
        "unsupported-version.format": {"archive_format": b"pt3"},
        "unsupported-version.version": {"archive_version": b"1"},
        "torch-export.no_version": {"archive_version": None},
        "torch-export.no_program": {PROGRAM: None},
        # torch takes this for the program "model", since the last letter has two bytes.
        "torch-export.code_points": {
            PROGRAM: None,
            "models/model.jso\u00e9": program(),
            "data/weights/model._weights_config.json": config({}),
            "data/constants/model._constants_config.json": config({}),
            "data/sample_inputs/model..pt": b"",
        },
        "torch-export.layout_27": {"serialized_exported_program.json": b"{}"},
        "torch-export.layout_28": {"data/weights/model.pt": saved(b"}")},
        "torch-export.also_checkpoint": {"data.pkl": b"\x80\x02}."},
        "torch-structure.byte_order": {"byteorder": b"middle"},
        "torch-structure.no_config": {WEIGHTS: None},
        "torch-structure.no_inputs": {INPUTS: None},
        "program-field.payload": weight(compressed=True),
        "missing-storage.absent": weight(file="weight_1"),
        "missing-storage.absolute": weight(file="/weight_0", use_pickle=True),
        "torch-tensor.no_meta": weight(tensor_meta=None),
        "torch-tensor.negative": weight(tensor_meta=meta((-2, 3))),
        "torch-tensor.huge_stride": weight(tensor_meta=meta(strides=(2**64, 1))),
        "torch-tensor.offset": weight(tensor_meta=meta(storage_offset={"as_int": -1})),
        "torch-tensor.rank": weight(tensor_meta=meta(strides=())),
        "view-bounds.export": weight(tensor_meta=meta((3, 3))),
        "torch-feature.dtype": weight(tensor_meta=meta(dtype=9)),
        "torch-feature.sparse": weight(tensor_meta=meta(layout=1)),
        "torch-feature.meta": weight(tensor_meta=meta(device={"type": "meta", "index": None})),
        "torch-feature.no_data": {"data/weights/weight_0": b""},
        "torch-feature.two_types": {
            WEIGHTS: config({"a": payload(), "b": payload(tensor_meta=meta(dtype=4))})
        },
        "program-code.weight_name": {WEIGHTS: config({"__class__": payload()})},
        "program-code.native": {"data/aotinductor/model/model.so": b"native"},
        "program-code.native_constant": {"data/constants/a.so": b"native"},
        "program-code.native_beside_constants": {"data//constants.cpp": b"// Nothing."},
        "program-code.native_as_tensor": {
            CONSTANTS: config({"scale": payload("tensor_0.so")}),
            "data/constants/tensor_0.so": FLOATS,
        },
        "extra-member.not_native": {"aotinductor.txt": b"hello", "constants.o": b"hello"},
        "program-code.custom_constant": {CONSTANTS: config({"c": payload("custom_obj_0")})},
        "program-code.sample_key": inputs(b"}" + text('"') + b"Ns"),
        "program-code.sample_tuple_key": inputs(b"})Ns"),
        "program-code.sample_pairs": inputs(ordered + b"]" + text('"') + b"N\x86a\x85R"),
        "program-code.sample_object": inputs(b"ccollections\nCounter\n}\x85R"),
        "pickle-dangerous-global.sample": inputs(GETCWD[2:-1]),
        "pickle-dangerous-global.bare_sample": {INPUTS: GETCWD},
        "pickle-dangerous-global.weight": pickled(saved(GETCWD[2:-1])),
        "pickle-dangerous-global.extra": {"extra/a.pkl": GETCWD},
        "unscanned-bytes.bare_weight": pickled(b"\x80\x02]K\x01a."),
    }


HEAD = "class Module(Module):\n"
DECLARATIONS = (
    HEAD + '  __parameters__ = ["a|weight", ]\n  __buffers__ = []\n  __annotations__ = []\n'
    '  __annotations__["a|weight"] = Tensor\n  table : Dict[str, List[Optional[int]]]\n'
    "  child : __torch__.___torch_mangle_0.Module\n"
)
CODE = "code/__torch__.py"


def script(changes: Members, source: str = DECLARATIONS, root: str = "m/") -> bytes:
    module = b"\x80\x02c__torch__\nModule\n)\x81}" + text("a|weight") + TENSOR + b"sb."
    members = {
        "data.pkl": module,
        "constants.pkl": b"\x80\x02).",
        CODE: source.encode(),
        CODE + ".debug_pkl": b"\x80\x02ctorch.jit._pickle\nbuild_intlist\n]\x85R.",
    }
    return zipped({**members, **SETTINGS, **changes}, root, deflate="code/")


def as_flatbuffer(archive: bytes, in_directory: bool) -> bytes:
    """torch.jit.load reads a file with "PTMF" at byte 4 as a flatbuffer, even if it is a ZIP."""
    changed = bytearray(archive)
    changed[4:8] = b"PTMF"
    if in_directory:
        header = archive.index(b"PK\1\2")
        changed[header + 6 : header + 10] = b"PTMF"
    return bytes(changed)


def scripts() -> dict[str, bytes]:
    lines = {
        "method": "  def forward(self: __torch__.Module) -> int:\n    return 1",
        "constant": "  n : int = 1",
        "class_twice": "class Module(Module):",
        "no_name": "   : int",
        "call_as_type": "  n : torch.save(1)",
        "bare_generic": "  n : List",
        "open_type": "  n : List[int",
        "native_type": "  n : __torch__.torch.classes.quantized.LinearPackedParamsBase",
        "unquoted": "  __parameters__ = [a, ]",
        "escape": '  __parameters__ = ["\\", ]',
        "line_in_name": '  __annotations__["\n"] = int',
        "no_comma": '  __buffers__ = ["a"]',
        "no_assignment": '  __annotations__["a"]',
        "function": "def f() -> int:\n  return 1",
        "plain_class": "class A:",
        "unnamed_class": "class (Module):",
    }
    others: dict[str, Members] = {
        "ok.declarations": {"code/": b""},
        "extra-member.script": {"extra/notes": b"hello", "constants/0": b"hello"},
        "program-code.native_in_script": {"data/constants/a.so": b"native"},
        "torchscript.bytecode": {"bytecode.pkl": b"\x80\x02)."},
        "torchscript.not_source": {"code/__torch__.txt": b"hello"},
        "torchscript.dotted": {"code/__torch__/a.b.py": HEAD.encode()},
        "torchscript.other_package": {"code/os.py": HEAD.encode()},
        "torchscript.native": {"code/__torch__/torch/classes/a.py": HEAD.encode()},
        "pickle-global.undeclared": {"data.pkl": b"\x80\x02c__torch__\nOther\n)\x81."},
        "pickle-dangerous-global.ranges": {CODE + ".debug_pkl": GETCWD},
        "pickle-dangerous-global.constants": {"constants.pkl": GETCWD},
        "truncated.ranges": {CODE + ".debug_pkl": b"\x80\x02)"},
    }
    flag = b"\x80\x02c__torch__\nModule\n)\x81}" + text("training") + b"\x88sb."
    outside = io.BytesIO(script({}))
    with zipfile.ZipFile(outside, "a") as archive:
        archive.writestr(zipfile.ZipInfo("other/notes"), b"hello")
    return {
        **{f"torchscript.{name}": script({}, f"{HEAD}{line}\n") for name, line in lines.items()},
        **{name: script(changes) for name, changes in others.items()},
        "torch-structure.undeclared_attribute": script({}, HEAD),
        "extra-member.undeclared_flag": script({"data.pkl": flag}, HEAD),
        "ok.op_version": script({}, "op_version_set = 1\n" + DECLARATIONS),
        "torchscript.no_op_version": script({}, "op_version_set = \n" + DECLARATIONS),
        "torchscript.long_op_version": script({}, "op_version_set = 1 + f()\n" + DECLARATIONS),
        "zip-header-mismatch.flatbuffer": as_flatbuffer(script({}), in_directory=False),
        "zip-encrypted.flatbuffer": as_flatbuffer(script({}), in_directory=True),
        "torchscript.no_root": script({}, root=""),
        "torchscript.outside": outside.getvalue(),
    }


def with_unknown_method(archive: bytes) -> bytes:
    """Changes the method of each deflated member, in both of its headers."""
    return archive.replace(b"\x14\0\0\0\x08\0", b"\x14\0\0\0\x63\0")


def main() -> None:
    texts = programs()
    native = {"data/aotinductor/model/a.so": b"native"}
    write_seeds(
        "export",
        {
            **{f"{name}.pt2": pt2({PROGRAM: data}) for name, data in texts.items()},
            **{f"{name}.pt2": pt2(changes) for name, changes in archives().items()},
            **{f"{name}.ot": data for name, data in scripts().items()},
            "ok.deflated.pt2": pt2(inputs(TENSOR), deflate=""),
            "program-code.native_in_checkpoint.pt2": zipped(
                {"data.pkl": b"\x80\x02}.", "version": b"3\n", "byteorder": b"little", **native}
            ),
            "other-reading.native_beside_model.pt2": zipped({"a.pt": saved(TENSOR), **native}),
            "other-reading.native_alone.pt2": zipped({"notes.txt": b"hello", **native}),
            "no-root-folder.export.pt2": pt2({}, root=""),
            "raw.unreadable_inputs.pt2": with_unknown_method(pt2(inputs(TENSOR), deflate=INPUTS)),
            "bad-crc.export.pt2": pt2({}).replace(FLOATS, bytes(len(FLOATS))),
        },
    )
    sound = {f"raw.{name[3:]}.json": data for name, data in texts.items() if name[:3] == "ok."}
    sound["raw.weights.json"] = config({"w": payload()})
    write_seeds("export_text", sound | {"raw.declarations.txt": DECLARATIONS.encode()})


if __name__ == "__main__":
    main()
