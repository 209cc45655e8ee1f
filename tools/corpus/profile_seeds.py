"""Writes corpus/profiles: the profiles' imports and terms, and the states of their objects."""

import io
import zipfile

import profile_arrays
import profile_estimators
from profile_opcodes import (
    Cases,
    Op,
    build,
    call,
    dtype,
    get,
    instance,
    named,
    new,
    pairs,
    pickled,
    push,
    put,
    records,
    unbuilt_array,
    vector,
)
from seeds import write_seeds

RIDGE = "sklearn.linear_model._ridge.Ridge"
RELU = "torch.nn.modules.activation.ReLU"
CONFIG = "omegaconf.dictconfig.DictConfig"
STRATEGY = "transformers.trainer_utils.IntervalStrategy"
# fuzz/torch/stretch.h turns the marker into as many bytes as this promises.
LONG_BYTES = Op(b"B" + (70_000).to_bytes(4, "little") + b"@@long@@")
FOREIGN = call("my.Admitted")


def imports() -> Cases:
    def crlf(module: str, name: str, end: str = "\r") -> Op:
        return Op(f"c{module}\r\n{name}{end}\n".encode())

    yield "pickle-global.one_name_twice", [named("a.B"), named("a.B")]
    yield "pickle-global.two_names", [named("a.B"), named("a.C")]
    yield "pickle-global.thirteen_names", [named(f"a.{letter}") for letter in "ABCDEFGHIJKLM"]
    yield "pickle-global.thousand_names", [named(f"a.{number:x}") for number in range(1001)]
    yield "pickle-global.odd_name", named("a.B C")
    yield "pickle-global.long_name", named("a." + "B" * 300)
    for module in ("joblib.numpy_pickle", "sklearn.externals.joblib.numpy_pickle"):
        yield f"pickle-global.unknown_of_{module.partition('.')[0]}", named(f"{module}.Other")
    yield "raw.old_joblib_array", named("joblib.numpy_pickle.NDArrayWrapper")
    ordered = crlf("collections", "OrderedDict")
    yield "pickle-line-ends.two_imports", [ordered, crlf("builtins", "set")]
    yield "pickle-line-ends.then_misuse", [ordered, call("builtins.range"), named("builtins.set")]
    yield "pickle-global.crlf_unlisted", crlf("a", "B")
    yield "pickle-global.crlf_once", crlf("builtins", "set", "")
    yield "pickle-global.crlf_on_stack", Op(push("builtins\r", "set\r") + b"\x93")


def terms() -> Cases:
    def stacked(methods: object) -> Op:
        return instance("sklearn.ensemble._stacking.StackingClassifier", stack_method_=methods)

    def member(name: str, owner: str = STRATEGY) -> Op:
        return call("builtins.getattr", named(owner), name)

    def recurrent(weights: object, **more: object) -> Op:
        return instance("torch.nn.modules.rnn.GRU", _all_weights=weights, **more)

    def parameters(keys: object) -> Op:
        return instance("torch.nn.modules.container.ParameterDict", _keys=keys)

    def columns(form: object) -> Op:
        name = "sklearn.compose._column_transformer.ColumnTransformer"
        return instance(name, verbose_feature_names_out=form)

    def applied(**attributes: object) -> Op:
        name = "sklearn.preprocessing._function_transformer.FunctionTransformer"
        return instance(name, func=named("numpy.log1p"), **attributes)

    def reconstructed(name: str, base: str = "builtins.object") -> Op:
        return call("copyreg._reconstructor", named(name), named(base), None)

    arguments = "transformers.training_args.TrainingArguments"
    attributes = new("lightning.fabric.utilities.data.AttributeDict")
    changed = Op(push(build(new(RIDGE), put({})), get(), "alpha", 1) + b"s0")
    yield "pickle-profile.estimator", instance(RIDGE, alpha=1.0, coef_=vector(1), memory=None)
    yield "pickle-profile.protocol1", build(reconstructed(RIDGE), {"alpha": 1.0})
    yield "pickle-profile.choices", [stacked("predict"), stacked(["drop"]), stacked(None)]
    yield "pickle-profile.factory", call("collections.defaultdict", named("builtins.list"))
    yield "pickle-profile.layer", instance(RELU, _modules=call("collections.OrderedDict"))
    yield "pickle-profile.recurrent", recurrent([["weight_ih_l0", "bias_ih_l0"]])
    for about, names in {"attribute": ["proj_size"], "text": "weight_ proj_size"}.items():
        yield f"pickle-global.flat_{about}", recurrent([[]], _flat_weights_names=names)
    yield "pickle-profile.parameter_names", parameters({"a": None})
    for about, keys in {"method": {"compile": None}, "private": {"_a": None}, "list": []}.items():
        yield f"pickle-global.parameter_{about}", parameters(keys)
    yield "pickle-profile.formats", [columns(True), columns("{transformer_name}.{feature_name}")]
    for about, form in {"attribute": "{a.b}", "item": "{a:{b[0]}}", "list": []}.items():
        yield f"pickle-global.format_{about}", columns(form)
    yield "pickle-profile.array_function", applied(kw_args=None)
    yield "pickle-global.array_function_out", applied(kw_args={"out": vector(1)})
    yield "pickle-global.array_function_kernel", instance(RIDGE, kernel=named("numpy.log"))
    yield "pickle-global.version_array", instance(RIDGE, _sklearn_version=vector(1))
    fields = records("a:i4", (1,))
    yield "ok.records_twice", [put(fields), get()]
    yield "pickle-profile.arguments", instance(arguments, eval_strategy=call(STRATEGY, "no"))
    yield "pickle-profile.enum_by_name", member("EPOCH")
    yield "pickle-profile.enum_with_digit", member("A_2")
    yield "pickle-profile.lightning", Op(push(attributes, "rate", 0.5) + b"s")
    yield "pickle-global.lightning_state", build(attributes, {})
    yield "pickle-global.estimator_called", call(RIDGE)
    yield "pickle-global.estimator_as_value", [named(RIDGE)]
    yield "pickle-global.estimator_item", Op(push(new(RIDGE), 1, 2) + b"s")
    yield "pickle-global.estimator_slots", build(new(RIDGE), (None, {}))
    yield "pickle-global.estimator_number_key", build(new(RIDGE), {1: 2})
    yield "pickle-global.estimator_changed_state", changed
    yield "pickle-global.estimator_dunder", instance(RIDGE, __class__=None)
    yield "pickle-global.estimator_memory", instance(RIDGE, memory="cache")
    yield "pickle-global.estimator_in_fit", instance(RIDGE, _in_fit=True)
    selector = "sklearn.feature_selection._from_model.SelectFromModel"
    yield "pickle-global.getter_path", instance(selector, importance_getter="coef_.ctypes")
    yield "pickle-global.other_choice", stacked("fit")
    yield "pickle-global.other_choice_in_list", stacked(["predict", "fit"])
    for about, name in {"empty": "", "long": "A" * 129, "method": "mro", "mixed": "Ab"}.items():
        yield f"pickle-global.member_{about}", member(name)
    yield "pickle-global.member_of_getattr", member("A", "builtins.getattr")
    yield "pickle-global.member_of_class", member("A", RIDGE)
    others: dict[str, object] = {"number": 1, "empty": [], "flat": ["w"], "numbers": [[1]]}
    for about, weights in others.items():
        yield f"pickle-global.recurrent_{about}", recurrent(weights)
    yield "unnamed-array.unbuilt", {"w": unbuilt_array()}
    tree = "sklearn.tree._tree.Tree"
    yield "pickle-global.unbuilt_argument", call(tree, 1, unbuilt_array(), 1)
    yield "pickle-global.list_argument", call(tree, 1, [1], 1)
    yield "pickle-misuse.reconstructed_tree", reconstructed(tree)
    yield (
        "pickle-misuse.reconstructed_tuple",
        reconstructed("torchao.float8.inference.Float8MMConfig"),
    )
    yield "pickle-global.reconstructed_list", reconstructed("a.B", "builtins.list")


def estimator_contents() -> Cases:
    shared = [instance(RIDGE, a=put([]), b=get()), instance(RIDGE, a=get())]
    yield "pickle-profile.shared_parts", shared
    for about, held in {
        "path": call("pathlib.PosixPath", "a"),
        "layer": [new(RELU)],
        "configuration": {"a": new(CONFIG)},
    }.items():
        yield f"pickle-global.estimator_holds_{about}", instance(RIDGE, part=held)
    storage = call("torch.storage._load_from_bytes", b"")
    yield "pickle-global.estimator_holds_storage", instance(RIDGE, part=storage)


def item_attributes() -> Cases:
    def filled(target: Op, key: object) -> Op:
        return Op(push(target, key, 1) + b"s")

    dunder = "__array_interface__"
    ordered = "collections.OrderedDict"
    bunch = new("sklearn.utils.Bunch")
    text = call("numpy._core.multiarray.scalar", dtype("u1"), b"a")
    shared = [instance(RELU, _modules=put({"a": None})), instance(RELU, _buffers=get())]
    yield "pickle-profile.shared_items", shared
    yield "unnamed-array.bunch_state", build(bunch, {"w": vector(1)})
    keys = (call(STRATEGY, "no"), call("pathlib.PosixPath"), call("_codecs.encode", "a", "latin1"))
    yield "pickle-profile.item_keys", [filled(bunch, key) for key in keys]
    yield "pickle-profile.item_pairs", instance(RELU, _modules=call(ordered, [["a", dunder]]))
    yield "pickle-misuse.item_no_pair", instance(RELU, _modules=call(ordered, [1]))
    for about, value in {
        "bunch": filled(bunch, dunder),
        "scalar": filled(bunch, text),
        "version": filled(bunch, new("torch.torch_version.TorchVersion", dunder)),
        "node": filled(bunch, instance("omegaconf.nodes.StringNode", _val=dunder)),
        "part": instance(RELU, _buffers={"_modules": 1}),
        "term": instance(RELU, _buffers={"_flat_weights_names": 1}),
        "modules": instance(RELU, _modules={dunder: 1}),
        "buffers": instance(RELU, _buffers=filled(call(ordered), dunder)),
        "pairs": instance(RELU, _parameters=call(ordered, [[dunder, 1]])),
        "configuration": instance(CONFIG, _content={dunder: new(CONFIG)}),
    }.items():
        yield f"pickle-global.item_dunder_{about}", value


def configurations() -> Cases:
    def node(value: object, **more: object) -> Op:
        return instance("omegaconf.nodes.AnyNode", _val=value, **more)

    def config(content: object, **more: object) -> Op:
        return instance(CONFIG, _content=content, **more)

    def metadata(kind: object) -> Op:
        types = {"ref_type": named("typing.Any"), "object_type": kind}
        return instance("omegaconf.base.ContainerMetadata", types, key_type=None, element_type=None)

    yield "pickle-profile.omegaconf", config({"a": node(1)}, _metadata=metadata(None))
    yield "pickle-profile.omegaconf_list", config([node(b"a"), node(call(STRATEGY, "no"))])
    yield "pickle-profile.omegaconf_nested", config(node(call("pathlib.PosixPath", "a")))
    yield "pickle-profile.interpolations", node("${a.b} ${ oc.env :HOME} ${${a}} ${open")
    yield "pickle-global.omegaconf_foreign", config([FOREIGN], _metadata=FOREIGN)
    yield "pickle-global.omegaconf_no_metadata", node(1, _metadata={})
    yield "pickle-global.omegaconf_type_as_text", metadata("int")
    yield "pickle-global.omegaconf_bare_text", config({"a": "b"})
    yield "pickle-global.omegaconf_other_profile", config([new(RELU)])
    for about, value in {
        "resolver": "${eval:1}",
        "nested_resolver": "${oc.env:${eval:1}}",
        "computed_resolver": "${${a}:1}",
        "version": new("torch.torch_version.TorchVersion", "1"),
        "scalar": call("numpy._core.multiarray.scalar", dtype("u1"), b"a"),
        "set": call("builtins.set"),
        "array": vector(),
        "layer": new(RELU),
        "quoted_brace": "${${oc.select:a,'}'}:1}",
        "keys": "${oc.dict.keys:a}",
        "slice": call("builtins.slice", "${", "a:", "}"),
        "escape": "\\${${a}}",
    }.items():
        yield f"pickle-global.node_{about}", node(value)
    yield "pickle-global.node_tuple_key", config({("a",): node(1)})

    def cached(cache: object) -> Op:
        return instance("omegaconf.base.Metadata", resolver_cache=cache)

    joining = node("${a}{b:}")
    times = Op(push(call("collections.defaultdict"), "now", {("%H",): "12"}) + b"s")
    yield "pickle-profile.joined_nothing", [joining, node("$HOME"), cached(times)]
    texts = ("${a.${b}}/${now:%H}", "^a$", "$(pwd)", "{a_1}-{b:02d}", "${a}/b_{c:02d}")
    yield "pickle-profile.joined_no_brace", [node(text) for text in texts]
    for about, text in {"open": "{a", "computed": "{${a}}", "code": "${now:%Z{a:}}"}.items():
        yield f"pickle-global.joined_{about}", [node("${a}$"), node(text)]
    yield "pickle-profile.joined_device", [joining, node(call("torch.device", "cpu"))]
    for about, piece in {
        "text": node("$"),
        "time": node("${now:$%Z}"),
        "key": config({"${c:}": node(1)}),
        "path": node(call("pathlib.PosixPath", "a", "$")),
        "bytes": node(b"${c:}"),
        "cached_text": cached({"now": {(): "$"}}),
        "cached_list": cached({"now": {(): ["$"]}}),
        "cached_bytes": cached({"now": {(): b"$"}}),
        "cached_path": cached({"now": {(): call("pathlib.PosixPath", "$")}}),
        "odd_cache": cached([]),
    }.items():
        yield f"pickle-global.joined_{about}", [joining, piece]
    yield "raw.node_long_bytes", node(LONG_BYTES)

    target = "_target_"
    yield "pickle-configuration.hydra", {"rate": 1, target: "os.getcwd"}
    yield "pickle-configuration.lightning", {"_instantiator": "os.getcwd"}
    yield "pickle-configuration.node", config({target: node("os.getcwd", _parent=None)})
    late = build(new("omegaconf.nodes.AnyNode"), pairs("_parent", None, "_val", None))
    yield "pickle-configuration.no_text", {target: call("builtins.set")}
    yield "pickle-profile.no_target", config({target: late})


def subclasses() -> Cases:
    """These need storages, so they are checkpoints."""

    def tensor(first: int = 0, length: int = 2, stride: int = 1, device: object = "cpu") -> Op:
        """A view of the numbers 0 and 2."""
        storage = Op(push(("storage", named("torch.LongStorage"), "0", device, 2)) + b"Q")
        return call(
            "torch._utils._rebuild_tensor_v2", storage, first, (length,), (stride,), False, {}
        )

    def from_type(function: str, kind: str, arguments: object, state: object) -> Op:
        rebuild = "torch._tensor._rebuild_from_type_v2"
        return call(rebuild, named(function), named(kind), arguments, state)

    def jagged(
        lengths: object = None, axis: int = 1, values: Op | None = None, **more: object
    ) -> Op:
        module = "torch.nested._internal.nested_tensor"
        parts = {"values": put(values or tensor(), 1), "offsets": put(tensor(), 2)}
        arguments = parts | {"lengths": put(lengths, 3), "_ragged_idx": axis}
        state = {"_values": get(1), "_offsets": get(2), "_lengths": get(3), "_ragged_idx": axis}
        return from_type(
            f"{module}._rebuild_njt", f"{module}.NestedTensor", (arguments,), state | more
        )

    int8 = "torchao.quantization.Int8Tensor"
    wrapper = "torch._utils._rebuild_wrapper_subclass"
    layout = call("torch.serialization._get_layout", "torch.strided")
    geometry = (named(int8), named("torch.float32"), (2,), (1,), 0, layout, "cpu", False)

    def quantized(kind: str = int8) -> Op:
        state = {"qdata": tensor(), "granularity": new("torchao.quantization.granularity.PerRow")}
        return from_type(wrapper, kind, geometry, state)

    computed = new("torch.torch_version.TorchVersion", "meta")
    for about, device in {"text": "meta", "bytes": b"meta", "computed": computed}.items():
        yield f"torch-feature.meta_storage_{about}", tensor(device=device)
    yield "pickle-profile.jagged", jagged()
    yield "pickle-profile.jagged_lengths", jagged(tensor(1, 1))
    yield "index-bounds.jagged_offsets", jagged(values=tensor(0, 1))
    yield "index-bounds.jagged_lengths", jagged(tensor())
    yield "torch-tensor.jagged_axis", jagged(axis=2)
    yield "unchecked-state.jagged_negative_axis", jagged(axis=-1)
    yield "unchecked-state.jagged_other_axis", jagged(_ragged_idx=2)
    yield "unchecked-state.jagged_other_offsets", jagged(_offsets=get(1))
    yield "unchecked-state.jagged_other_cache", jagged(_metadata_cache={})
    yield "pickle-misuse.jagged_lengths", jagged(1)
    yield "pickle-misuse.jagged_attribute", jagged(_size=1)
    yield "pickle-profile.torchao", quantized()
    for about, inner in {"wrapper": call(wrapper, *geometry), "subclass": quantized()}.items():
        yield f"pickle-misuse.parameter_of_{about}", call("torch.nn.parameter.Parameter", inner)
    yield "pickle-misuse.wrapper_as_tensor", quantized("torch.Tensor")
    yield (
        "pickle-misuse.wrapper_as_jagged",
        quantized("torch.nested._internal.nested_tensor.NestedTensor"),
    )
    on_device = (tensor(), named("torch.int64"), "cpu", False)
    moved = "torch._utils._rebuild_device_tensor_from_cpu_tensor"
    yield "pickle-misuse.tensor_as_subclass", from_type(moved, int8, on_device, {})


def checkpoint(value: object) -> bytes:
    members = {
        "data.pkl": pickled({"w": value}),
        "byteorder": b"little",
        "data/0": bytes(8) + (2).to_bytes(8, "little"),
        "version": b"3\n",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as writer:
        for name, data in members.items():
            writer.writestr(zipfile.ZipInfo(f"m/{name}"), data)
    return out.getvalue()


def main() -> None:
    groups = [imports, terms, estimator_contents, item_attributes, configurations]
    groups += [profile_arrays.cases, profile_estimators.cases]
    seeds = [(f"{name}.pkl", pickled(value)) for group in groups for name, value in group()]
    seeds += [(f"{name}.pt", checkpoint(value)) for name, value in subclasses()]
    seeds += [("truncated.matrix.pkl", pickled(profile_arrays.matrix(indptr=...))[:-1])]
    if len(dict(seeds)) != len(seeds):
        raise SystemExit("two seeds have one name")
    write_seeds("profiles", dict(seeds))


if __name__ == "__main__":
    main()
