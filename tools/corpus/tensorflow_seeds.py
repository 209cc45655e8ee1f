"""Writes corpus/tensorflow."""

import json
import struct
from collections.abc import Mapping

from onnx_seeds import nested, number, packed, tag, varint
from seeds import bundle, write_seeds
from tensorflow_messages import (
    FLOAT,
    INT32,
    MAGIC,
    STRING,
    VARIANT,
    Slice,
    asset,
    block,
    call,
    callee,
    collection,
    const,
    entry,
    function,
    graph,
    header,
    index,
    meta_graph,
    node,
    pairs,
    saved_model,
    saver,
    sealed,
    shape,
    signature,
    slice_key,
    sliced,
    string,
    strings,
    table,
    text,
)

UNSAFE = "tensorflow-operator"
RESOURCE = 20
DATA = struct.pack("<4f", 1, 2, 3, 4)
W = (b"w", entry(FLOAT, [2, 2], DATA))
X = node("x", "Placeholder")
OF_STRINGS = number(6, STRING)
FROM_CALLER = nested(9, "given")
VARIABLES = {
    "variables/variables.index": index(header(), W),
    "variables/variables.data-00000-of-00001": DATA,
}
VOCABULARY = {"assets/vocab.txt": b"a\nb\n"}


def constants() -> dict[str, bytes]:
    floats = struct.pack("<2f", 1, 2)
    typed = [
        const("raw", FLOAT, [2, 2], nested(4, DATA)),
        const("packed", FLOAT, [4], nested(5, DATA)),
        const("tagged", FLOAT, [1], tag(5, 5), DATA[:4]),
        const("filled", FLOAT, [4], nested(5, floats)),
        const("zeros", FLOAT, [1500]),
        const("empty", FLOAT, [0]),
        const("ints", INT32, [3], packed(7, [-1, 300, 7])),
        const("bytes", 4, [600], packed(7, [i % 100 for i in range(520)])),
        const("bools", 10, [3], packed(11, [0, 256])),
        const("halves", 19, [2], packed(13, [0x3C00])),
        const("complex", 8, [2], nested(9, floats)),
        const("eighths", 25, [3], nested(18, b"\1\2")),
        string("message", "hello"),
        *(
            const(f"save/{name}", STRING, [2], nested(8, "a"))
            for name in ("tensor_names", "shape_and_slices", "shapes_and_slices")
        ),
        node("other", "NoOp", t=nested(8, number(1, FLOAT))),
    ]
    in_function = function("f", [], const("raw", FLOAT, [4], nested(4, DATA)))
    unknown_rank = node("c", "Const", value=nested(8, number(1, FLOAT), nested(2, number(3, 1))))
    return {
        "ok.constants": graph(*typed, library=in_function),
        "tensorflow-strings.vocabulary": graph(const("words", STRING, [2], nested(8, "a"))),
        "byte-length.content": graph(const("c", FLOAT, [3], nested(4, DATA))),
        "byte-length.too_many": graph(const("c", FLOAT, [3], nested(5, DATA))),
        "byte-length.half_complex": graph(const("c", 8, [3], nested(9, DATA[:4]))),
        "shape-overflow.constant": graph(const("c", FLOAT, [2**62, 4])),
        "over-limit.zeros": graph(const("c", FLOAT, [2**40])),
        "unsupported-dtype.variant": graph(const("c", VARIANT, [])),
        "unsupported-dtype.resource": graph(const("c", 20, [])),
        "tensorflow-graph.open_size": graph(const("c", FLOAT, [-1])),
        "tensorflow-graph.open_rank": graph(unknown_rank),
    }


def operators() -> dict[str, bytes]:
    python = node("p", "PyFunc")
    harmless = function("f", ["a"], node("n", "Neg", "a"), more=pairs(5, {"k": text("v")}))
    attribute = nested(5, nested(1, "T"), nested(2, number(6, 1)))
    one_of_another = nested(5, nested(1, "f"), nested(2, callee("ReadFile"), number(3, 1)))
    return {
        "ok.functions": graph(
            X,
            node("a", "f", "x"),
            node("b", "Case", branches=nested(1, nested(9, nested(1, "f"))), none=callee("")),
            node("c", "SymbolicGradient", f=callee("Neg")),
            node("d", "NoOp") + one_of_another,
            library=harmless + nested(2, nested(2, "f")) + nested(3, nested(1, "f")),
        ),
        "ok.no_files": graph(
            node("a", "PrintV2"),
            node("b", "PrintV2", output_stream=text("stdout")),
            *(
                node(f"c{i}", "DecodeProtoV2", descriptor_source=text(source))
                for i, source in enumerate(["", "local://", "bytes://x"])
            ),
            node("d", "FixedUnigramCandidateSampler", vocab_file=text("")),
            string("nothing", ""),
            node("e", "CacheDataset", "a", "nothing"),
        ),
        "ok.unusual_names": graph(node("a b", "NoOp")),
        "ok.function_first": graph(node("a", "f", "x"), X, library=harmless),
        "ok.unusual_order": tag(9, 3) + nested(1, "x") + tag(9, 4) + graph(X),
        "ok.text": graph(
            node("a", "CaseFoldUTF8", "x"), node("b", "TFText>ByteSplitWithOffsets", "a"), X
        ),
        f"{UNSAFE}.text_model": graph(node("a", "SentencepieceOp")),
        f"{UNSAFE}.text_table": graph(node("a", "WordpieceTokenizeWithOffsets")),
        f"{UNSAFE}.python": graph(X, python),
        f"{UNSAFE}.custom": graph(node("a", "Addons>Gelu")),
        f"{UNSAFE}.in_function": graph(X, library=function("f", [], python)),
        f"{UNSAFE}.last_op_counts": graph(node("a", "NoOp") + nested(2, "WriteFile")),
        f"{UNSAFE}.before_damage": graph(python) + b"\x0a\x7f",
        f"{UNSAFE}.in_attribute": graph(node("a", "If", f=callee("Neg", g=callee("ReadFile")))),
        f"{UNSAFE}.in_default": graph(
            X, library=function("f", [], declared=nested(4, nested(3, callee("ReadFile"))))
        ),
        f"{UNSAFE}.gradient": graph(X, library=nested(2, nested(2, "WriteFile"))),
        f"{UNSAFE}.print_to_file": graph(node("a", "PrintV2", output_stream=text("file://log"))),
        f"{UNSAFE}.print_to_given": graph(node("a", "PrintV2", output_stream=FROM_CALLER)),
        f"{UNSAFE}.descriptors": graph(node("a", "EncodeProto", descriptor_source=text("a.pb"))),
        f"{UNSAFE}.shadowed": graph(node("a", "WriteFile"), library=function("WriteFile", [])),
        "tensorflow-graph.shadows": graph(X, library=function("Neg", [])),
        "tensorflow-graph.colon": graph(X, node("x:1", "NoOp"), node("^y", "NoOp")),
        "tensorflow-graph.nameless": graph(X, node("", "NoOp"), node("a\n", "NoOp")),
        "tensorflow-graph.no_operator": graph(X, node("a", "")),
        "tensorflow-graph.entry": graph(X + nested(5, nested(1, "T"), number(3, 1))),
        "duplicate-name.node": graph(X, X),
        "duplicate-name.function": graph(X, library=harmless * 2),
        "duplicate-name.attribute": graph(X + attribute * 2),
        "truncated.graph": graph(X, const("c", FLOAT, [4], nested(4, DATA)))[:-12],
        "other-reading.onnx": graph(X) + nested(7, nested(2, "g")),
    }


def first_saver(prefix: str = "", default: str = "model", suffix: str = "_temp_0a/part") -> bytes:
    """The nodes that tf.compat.v1.train.Saver adds."""
    p = prefix
    nodes = [
        string(f"{p}default", default),
        node(f"{p}inner", "PlaceholderWithDefault", f"{p}default"),
        node(f"{p}filename", "PlaceholderWithDefault", f"{p}inner"),
        string(f"{p}suffix", suffix),
        node(f"{p}joined", "StringJoin", f"{p}filename", f"{p}suffix", separator=text("")),
        node(f"{p}shard", "ShardedFilename", f"{p}joined"),
        node(f"{p}write", "SaveV2", f"{p}shard"),
        node(f"{p}shards", "Pack", f"{p}shard", f"^{p}write"),
        node(f"{p}merge", "MergeV2Checkpoints", f"{p}shards", f"{p}filename"),
        node(f"{p}save", "Identity", f"{p}filename", f"^{p}merge"),
        node(f"{p}read", "RestoreV2", f"{p}filename"),
        node(f"{p}restore", "NoOp", f"^{p}read"),
    ]
    return b"".join(nested(1, each) for each in nodes)


def first_savers() -> dict[str, bytes]:
    def meta(*more: bytes, nodes: bytes = first_saver()) -> bytes:
        return meta_graph(nodes + graph(X), saver(), *more)

    def with_nodes(*nodes: bytes) -> bytes:
        return meta(nodes=first_saver() + graph(*nodes))

    def listed_saver(prefix: str, save: str = "", restore: str = "") -> bytes:
        names = (f"{prefix}filename:0", save or f"{prefix}save:0", restore or f"{prefix}restore")
        return b"".join(nested(i + 1, name) for i, name in enumerate(names)) + number(4, 5)

    def with_spare(item: bytes) -> bytes:
        return meta(collection("savers", 2, item), nodes=first_saver() + first_saver("spare/"))

    old = graph(
        string("filename", "my.ckpt"),
        node("write", "SaveSlices", "filename"),
        node("save", "ShardedFilespec", "filename", "^write"),
        node("restore", "RestoreSlice", "filename"),
    )
    sparse = nested(4, nested(1, "joined:0"), number(9, 1))
    raw_text = const("filename", STRING, [], nested(4, "\2/x"), nested(8, "model"))
    writes = node("save", "SaveV2", "filename")
    dense = node("t", "MutableDenseHashTableV2", key_dtype=OF_STRINGS)
    chain = [node(f"n{i}", "Identity", f"n{i + 1}") for i in range(70)]
    return {
        "ok.two_savers.meta": meta(
            collection("savers", 2, listed_saver("spare/"), listed_saver("")),
            collection("variables", 2, nested(1, "x:0") + number(5, 1)),
            collection("notes", 2, b"\xff"),
            nodes=first_saver() + first_saver("spare/", suffix="_temp\\part"),
        ),
        "ok.old_saver.meta": meta(nodes=old),
        "ok.meta_graph.pb": meta(),
        "ok.spare_saver.pb": first_saver(),
        f"{UNSAFE}.fixed_path.pb": first_saver(default="elsewhere"),
        f"{UNSAFE}.result_saves.pb": first_saver() + graph(node("y", "Neg", "x", "^save"), X),
        f"{UNSAFE}.placeholder.pb": graph(X, node("y", "ReadFile", "x")),
        f"{UNSAFE}.no_input.pb": graph(node("y", "SaveV2", "^y"), node("z", "Pack")),
        f"{UNSAFE}.odd_inputs.pb": graph(
            node("a", "Const"),
            const("b", STRING, []),
            node("c", "SelectV2", "a", "b"),
            node("d", "Assign", dtype=OF_STRINGS),
            node("e", "AssignVariableOp"),
            node("f", "If", a=callee("Neg"), b=callee("Neg")),
            node("y", "SaveV2", "c"),
        ),
        f"{UNSAFE}.cycle.pb": graph(node("n", "Identity", "n"), node("y", "SaveV2", "n")),
        f"{UNSAFE}.long_chain.pb": graph(*chain, node("y", "SaveV2", "n0")),
        f"{UNSAFE}.default_path.meta": meta(nodes=first_saver(default="/tmp/model.ckpt")),
        f"{UNSAFE}.default_hidden.meta": meta(nodes=first_saver(default=".model")),
        f"{UNSAFE}.default_raw.meta": meta(nodes=graph(raw_text, writes)),
        f"{UNSAFE}.default_computed.meta": meta(
            nodes=graph(node("filename", "PlaceholderWithDefault", "x"), writes)
        ),
        f"{UNSAFE}.default_is_control.meta": meta(
            nodes=graph(
                string("c", "model"), node("filename", "PlaceholderWithDefault", "^c"), writes
            )
        ),
        "ok.other_placeholder.meta": meta(nodes=graph(node("filename", "PlaceholderV2"), writes)),
        f"{UNSAFE}.filename_computed.meta": meta(nodes=graph(node("filename", "Split"), writes)),
        f"{UNSAFE}.suffix_climbs.meta": meta(nodes=first_saver(suffix="_temp/../../part")),
        f"{UNSAFE}.suffix_other.meta": meta(nodes=first_saver(suffix="_temp.py")),
        f"{UNSAFE}.separator.meta": with_nodes(
            node("j", "StringJoin", "filename", "suffix", separator=text("/../")),
            node("k", "StringJoin", "filename", "suffix", "suffix"),
            node("l", "StringJoin", "x", "suffix"),
            node("y", "SaveV2", "j"),
        ),
        f"{UNSAFE}.overwritten.meta": with_nodes(node("y", "InplaceUpdate", T=OF_STRINGS)),
        f"{UNSAFE}.forwarded.meta": with_nodes(node("y", "Add", _forward_input=nested(1))),
        f"{UNSAFE}.scoped.meta": with_nodes(node("y", "Add", _scoped_allocator=nested(1))),
        f"{UNSAFE}.sets_result.meta": with_nodes(node("y", "_Retval"), node("z", "_Arg")),
        f"{UNSAFE}.filename_escapes.meta": with_nodes(node("y", "StringUpper", "filename")),
        f"{UNSAFE}.private_attribute.meta": with_nodes(
            node("y", "Identity", "filename", _kernel=text("other"))
        ),
        "ok.dense_table.meta": with_nodes(dense),
        f"{UNSAFE}.dense_removes.meta": with_nodes(dense, node("y", "LookupTableRemoveV2")),
        f"{UNSAFE}.dense_inserts.meta": with_nodes(dense, node("y", "LookupTableInsertV2")),
        f"{UNSAFE}.restores_other.meta": with_nodes(node("y", "RestoreV2", "joined")),
        f"{UNSAFE}.default_is_script.meta": meta(nodes=first_saver(default="setup.py")),
        f"{UNSAFE}.deletes_default.meta": meta(nodes=graph(string("save", "model"))),
        f"{UNSAFE}.signature_restores.meta": meta(signature("s", [], ["read:0"])),
        f"{UNSAFE}.signature_feeds.meta": meta(signature("s", [nested(5, nested(2, sparse))], [])),
        f"{UNSAFE}.signature_feeds_filename.meta": meta(
            signature("s", [nested(1, "filename:0")], [])
        ),
        f"{UNSAFE}.init_saves.meta": meta(collection("legacy_init_op", 1, "save")),
        f"{UNSAFE}.variable_saves.meta": meta(collection("local_variables", 2, nested(2, "save"))),
        f"{UNSAFE}.restore_saves.meta": meta(saver(restore="save")),
        f"{UNSAFE}.spare_is_run.meta": meta(
            collection("train_op", 1, "spare/restore"), nodes=first_saver() + first_saver("spare/")
        ),
        f"{UNSAFE}.deletes.meta": meta(nodes=graph(string("save", "/tmp/x"))),
        f"{UNSAFE}.spare_saves_other.meta": with_spare(listed_saver("spare/", save="save:0")),
        f"{UNSAFE}.spare_restore_saves.meta": with_spare(
            listed_saver("spare/", restore="spare/save")
        ),
        f"{UNSAFE}.default_to_function.meta": meta(
            nodes=first_saver()
            + graph(call("y", "f", "filename"), library=function("f", "a", node("n", "Save", "a")))
        ),
        "truncated.variable.meta": meta(collection("local_variables", 2, b"\xff")),
        "duplicate-name.collection.meta": meta(collection("a", 1) * 2),
        "other-reading.text.meta": nested(2, graph(X)),
        "unsupported-format.text.meta": b"# A comment.\nmeta_info_def {\n}\n",
        "unsupported-format.comments.meta": b"\x1c\xc2\xa0" + b"#" * 4200,
        "unsupported-format.graph.pbtxt": b'node {\n  name: "x"\n  op: "PyFunc"\n}\n',
        "unknown-format.mediapipe.pbtxt": b'node {\n  calculator: "A"\n}\n',
        "unknown-format.other_program.meta": b"fileFormatVersion: 2\n",
    }


def second_saver(
    *more: bytes, nodes: tuple[bytes, ...] = (), library: bytes = b"", result: str = "prefix"
) -> bytes:
    """A meta graph as tf.saved_model.save() writes it."""
    save = function(
        "save_all",
        ["prefix"],
        string("a", ".part"),
        string("b", "_temp/part"),
        node("remote", "StaticRegexFullMatch", "prefix", _output_shapes=nested(1)),
        node("suffix", "Select", "remote:output:0", "a:output:0", "b:output:0"),
        node("joined", "StringJoin", "prefix", "suffix:output:0"),
        node("write", "SaveV2", "joined:output:0"),
        more=pairs(4, {"path": result.encode()}),
    )
    restore = function(
        "restore_all",
        ["prefix", "handle"],
        node("read", "RestoreV2", "prefix"),
        node("assign", "AssignVariableOp", "handle", "read:tensors:0", dtype=OF_STRINGS),
    )
    own = [
        node("filename", "Placeholder"),
        node("w", "VarHandleOp"),
        call("save", "save_all", "filename"),
        call("restore", "restore_all", "filename", "w"),
    ]
    return meta_graph(graph(*own, *nodes, library=save + restore + library), saver(), *more)


def folder(*meta_graphs: bytes, files: Mapping[str, bytes] | None = None) -> bytes:
    return bundle(saved_model(*meta_graphs), {**VARIABLES, **(files or {})})


def objects(*nodes: bytes, bound: Mapping[str, list[int]] | None = None) -> bytes:
    functions = {name: packed(2, ids) for name, ids in (bound or {}).items()}
    return nested(7, *(nested(1, each) for each in nodes), pairs(2, functions))


def saved_models() -> dict[str, bytes]:
    def calling(*nodes: bytes, library: bytes = b"") -> bytes:
        return folder(second_saver(nodes=nodes, library=library))

    def with_save(**more: bytes) -> bytes:
        body = function("f", ["a"], node("write", "SaveV2", "a"), **more)
        return calling(call("y", "f", "filename"), library=body)

    described = nested(1, "x:0") + number(2, FLOAT) + nested(3, shape([-1, 2]))
    serving = signature("serving_default", [described, nested(3, number(3, 1))], ["x:0"])
    dense = json.dumps({"class_name": "Dense", "name": "dense", "config": {"units": 2}})
    keras = nested(1, nested(3, "root"), nested(5, dense)) + nested(1) + nested(1, nested(5))
    users = [
        nested(4, nested(1, identifier), nested(3, metadata))
        for identifier, metadata in [("_tf_keras_layer", dense), ("other", "x"), ("other", "")]
    ]
    weights = const("c", FLOAT, [4], nested(4, DATA))
    fixed = function("f", [], string("p", "model"), node("write", "SaveV2", "p:output:0"))
    return {
        "ok.saved_model": folder(
            second_saver(serving, objects(*users), nodes=(X, weights)),
            meta_graph(graph(weights)),
            files={
                "keras_metadata.pb": keras,
                "assets/saved_model.json": dense.encode(),
                "tfhub_module.pb": number(1, 3),
            },
        ),
        "ok.no_info": saved_model(nested(2, graph(X))),
        "ok.frozen.saved_model": saved_model(meta_graph(graph(weights))),
        f"{UNSAFE}.second_caller": calling(string("p", "/tmp/x"), call("y", "save_all", "p")),
        f"{UNSAFE}.direct_caller": calling(string("p", "model"), node("y", "save_all", "p")),
        f"{UNSAFE}.short_call": calling(call("y", "save_all"), node("z", "PartitionedCall")),
        f"{UNSAFE}.branch": calling(node("y", "If", then_branch=callee("save_all"))),
        f"{UNSAFE}.fixed_in_function": calling(library=fixed),
        f"{UNSAFE}.uncalled": calling(library=function("f", ["a"], node("n", "SaveV2", "a"))),
        f"{UNSAFE}.no_such_argument": calling(library=function("f", [], node("n", "SaveV2", "a"))),
        f"{UNSAFE}.interface": with_save(more=pairs(5, {"api_implements": text("a")})),
        f"{UNSAFE}.list_argument": with_save(declared=nested(2, nested(1, "b"), nested(5, "N"))),
        f"{UNSAFE}.typed_list": with_save(declared=nested(2, nested(1, "b"), nested(6, "T"))),
        f"{UNSAFE}.returns_other_path": folder(second_saver(result="a:output:0")),
        f"{UNSAFE}.list_input": calling(
            call("y", "g", "filename"),
            library=function("f", "ab", node("write", "SaveV2", "b"))
            + function("g", "p", node("n", "IdentityN"), call("c", "f", "n:output", "p")),
        ),
        f"{UNSAFE}.list_result": folder(second_saver(result="prefix:0")),
        f"{UNSAFE}.list_before_path": calling(
            library=function(
                "f",
                [],
                string("e", ""),
                string("p", "/tmp/x"),
                node("s", "Select", "none:output", "e:output:0", "e:output:0", "p:output:0"),
                node("n", "CacheDataset", "data", "s:output:0"),
            )
        ),
        f"{UNSAFE}.python_saves": folder(second_saver(objects(nested(6, nested(1, "save_all"))))),
        f"{UNSAFE}.alias_saves": folder(
            second_saver(nested(1, nested(8, nested(1, "save_all"), nested(2, "a"))))
        ),
        f"{UNSAFE}.init_restores": folder(
            second_saver(signature("__saved_model_init_op", [], ["restore"]))
        ),
        f"{UNSAFE}.later_meta_graph": folder(second_saver(), meta_graph(graph(node("a", "Abort")))),
        "missing-file.variables": saved_model(second_saver()),
        "truncated.variables": folder(second_saver(), files={"variables/variables.index": b"\0"}),
        "protobuf-syntax.keras": folder(second_saver(), files={"keras_metadata.pb": b"\0"}),
        "tensorflow-graph.no_nodes": saved_model(meta_graph(b"")),
        "tensorflow-graph.version_only.saved_model": number(1, 2**20) + number(3, 1)[:1] + b"\0",
        "truncated.cut.saved_model": saved_model(second_saver())[:-9],
        "other-reading.nodes.saved_model": saved_model(meta_graph(graph(X))) + nested(1, X),
    }


def assets() -> dict[str, bytes]:
    listed = nested(6, asset("path:0", "vocab.txt"))
    an_asset = nested(5, number(1, 0))
    traced = nested(6, nested(1, "init")) + nested(1, nested(2, "trace_0"))
    initialize = function(
        "init", ["table", "path"], node("n", "InitializeTableFromTextFileV2", "table", "path")
    )
    second = (
        node("path", "Placeholder"),
        node("v", "VarHandleOp", shared_name=text("v")),
        node("store", "AssignVariableOp", "v", "path", dtype=OF_STRINGS),
        node("load", "ReadVariableOp", "v", "^store"),
        call("run", "init", "w", "load"),
        node("count", "ResourceScatterAdd", "w", dtype=number(6, FLOAT)),
        node("pick", "ResourceGather", "w", dtype=OF_STRINGS),
        node("ready", "VarIsInitializedOp", "v"),
        node("shift", "InplaceUpdate", T=number(6, FLOAT)),
    )

    def of_second(
        *nodes: bytes, saved: tuple[bytes, ...] = (an_asset, traced), more: bytes = b""
    ) -> bytes:
        python = objects(*saved, bound={"init": [0], "absent": []})
        meta = second_saver(listed, python, more, nodes=second + nodes, library=initialize)
        return folder(meta, files=VOCABULARY)

    def bound_to(ids: list[int], *types: int) -> bytes:
        """The objects are an asset, a constant, a variable and a resource."""
        later = b"".join(nested(2, nested(1, f"a{i}"), number(3, t)) for i, t in enumerate(types))
        reads = function("f", [], node("n", "ReadFile", "a0"), declared=later)
        python = objects(an_asset, nested(9), nested(7), nested(10), bound={"f": ids})
        return folder(second_saver(listed, python, library=reads), files=VOCABULARY)

    def also_bound(ids: list[int], *nodes: bytes, more: bytes = b"") -> bytes:
        """A second function gets the asset that "init" opens."""
        python = objects(an_asset, nested(10), bound={"init": [0], "g": ids})
        library = initialize + function("g", "ab", *nodes, more=more)
        return folder(second_saver(listed, python, library=library), files=VOCABULARY)

    first = graph(
        string("path", "/home/author/vocab.txt"),
        node("init", "InitializeTableFromTextFile", "path", "path"),
    )

    def of_first(*more: bytes, filename: str = "vocab.txt", init: str = "init") -> bytes:
        collected = collection("saved_model_assets", 5, nested(2, asset("path:0", filename)))
        runs = collection("saved_model_main_op", 1, init) + collection("table_initializer", 1, init)
        return bundle(saved_model(meta_graph(first, collected, runs, *more)), VOCABULARY)

    def with_first(*nodes: bytes, library: bytes = b"", init: str = "init") -> bytes:
        return of_first(nested(2, graph(*nodes, library=library)), init=init)

    def initializer(result: str) -> bytes:
        body = [
            node("n", "ReadFile", "p"),
            const("one", FLOAT, []),
            node("either", "Select", "n:contents:0", "one:output:0", "one:output:0"),
        ]
        reads = function("f", "p", *body, more=pairs(4, {"r": result.encode()}))
        nodes = (
            call("c", "f", "path"),
            node("y", "Identity", "c"),
            node("all", "NoOp", "^init", "^y"),
        )
        return with_first(*nodes, library=reads, init="all")

    rebinding = nested(8, nested(1, "init")) + nested(1, nested(2, "capture_0"))
    rebinding += nested(1, nested(2, "_captured_inputs"))
    return {
        "ok.asset_in_variable": of_second(),
        "ok.asset_before_tensors": bound_to([0, 1, 2], STRING, STRING, RESOURCE),
        "ok.asset_before_table": bound_to([0, 3], STRING, RESOURCE),
        "ok.asset_bound_twice": also_bound([0], node("n", "Identity", "b")),
        f"{UNSAFE}.asset_escapes": also_bound([0], node("n", "StringUpper", "b")),
        f"{UNSAFE}.asset_hidden": also_bound([0, 1]),
        f"{UNSAFE}.asset_to_python": also_bound([0], more=pairs(4, {"r": b"b"})),
        f"{UNSAFE}.asset_to_lists": also_bound([0], node("n", "IdentityN", "n:output")),
        f"{UNSAFE}.handle_escapes": of_second(node("y", "DisableCopyOnRead", "v")),
        f"{UNSAFE}.result_escapes": folder(second_saver(nodes=(node("y", "StringUpper", "save"),))),
        f"{UNSAFE}.bound_surplus": bound_to([1, 0], STRING),
        f"{UNSAFE}.bound_list": bound_to([0, 3], STRING, STRING),
        f"{UNSAFE}.asset_is_slot": of_second(saved=(an_asset, nested(3, number(3, 0)))),
        f"{UNSAFE}.asset_restored": of_second(more=collection("variables", 2, nested(1, "v:0"))),
        f"{UNSAFE}.asset_nameless": folder(
            second_saver(
                listed,
                nodes=(
                    node("path", "Placeholder"),
                    node("h", "VarHandleOp", shared_name=text("v")),
                    node("store", "AssignVariableOp", "h", "path", dtype=OF_STRINGS),
                    node("v", "VarHandleOp"),
                    node("load", "ReadVariableOp", "v"),
                    node("y", "ReadFile", "load"),
                ),
            ),
            files=VOCABULARY,
        ),
        "ok.asset_in_constant": of_first(),
        f"{UNSAFE}.asset_reassigned": of_second(
            string("p", "/etc/hostname"), node("y", "AssignVariableOp", "v", "p", dtype=OF_STRINGS)
        ),
        f"{UNSAFE}.asset_aliased": of_second(
            node("u", "VarHandleOp", shared_name=FROM_CALLER),
            node("y", "ResourceScatterUpdate", "u", dtype=FROM_CALLER),
        ),
        f"{UNSAFE}.other_variable": of_second(
            node("r", "ReadVariableOp", "w"),
            node("s", "ReadVariableOp"),
            node("t", "AssignVariableOp", "filename", "path"),
            node("u", "AssignVariableOp", "w", "path"),
            node("z", "ReadVariableOp", "path"),
            node("y", "ReadFile", "r"),
        ),
        f"{UNSAFE}.bound_constant": of_second(saved=(nested(9), traced)),
        f"{UNSAFE}.bound_nothing": of_second(saved=()),
        f"{UNSAFE}.asset_child": of_second(saved=(an_asset + nested(1, nested(2, "_path")),)),
        f"{UNSAFE}.asset_class": of_second(saved=(an_asset + nested(13, "Other"),)),
        f"{UNSAFE}.rebound": of_second(saved=(an_asset, rebinding)),
        f"{UNSAFE}.captured_child": of_second(saved=(an_asset, nested(12) + nested(1))),
        f"{UNSAFE}.asset_saveable": of_second(more=collection("saveable_objects", 1, "v:0")),
        f"{UNSAFE}.asset_variable_as_node": of_second(more=collection("variables", 1, "w:0")),
        f"{UNSAFE}.asset_fetched": with_first(node("y", "LookupTableExport", "^init")),
        "ok.asset_to_initializer": initializer("one:output:0"),
        f"{UNSAFE}.asset_returned": initializer("n:contents:0"),
        f"{UNSAFE}.asset_selects": initializer("either:output:0"),
        f"{UNSAFE}.asset_unfed": of_first(signature("s", [], ["init"])),
        f"{UNSAFE}.control_feed": of_first(nested(6, asset("^path", "vocab.txt"))),
        f"{UNSAFE}.asset_never_fed": of_first(init="path"),
        f"{UNSAFE}.collection_ignored": of_first(nested(6, asset("other:0", "vocab.txt"))),
        "ok.asset_listed_twice": of_first(nested(6, asset("path:0", "vocab.txt")) * 2),
        "unsafe-path.asset_parent": of_first(filename="../../vocab.txt"),
        "unsafe-path.asset_absolute": of_first(filename="/etc/hostname"),
        "tensorflow-asset.missing": of_first(filename="other.txt"),
        "protobuf-syntax.asset": saved_model(
            meta_graph(first, collection("saved_model_assets", 5, nested(2, b"\0")))
        ),
    }


def snappy(contents: bytes) -> bytes:
    """Uses each kind of element on a block that holds 24 times the letter "k"."""
    before, after = contents.split(b"k" * 24)
    copies = bytes([4 << 2 | 1, 1, 7 << 2 | 2, 1, 0, 6 << 2 | 3, 1, 0, 0, 0])
    head = bytes([len(before) << 2]) + before + b"k"
    return varint(len(contents)) + head + copies + bytes([60 << 2, len(after) - 1]) + after


def partitioned(whole: bytes, *slices: tuple[Slice, bytes]) -> bytes:
    rows = [(slice_key(b"w\xff", extents), value) for extents, value in slices]
    return index(header(), *sorted(rows), (b"w\xff", whole))


def checkpoints() -> dict[str, tuple[bytes, list[bytes | None]]]:
    """The index and the shards of each."""
    words, of_words = strings(b"cat", b"", b"dog")
    kept, of_kept = strings(b"{}", offset=len(DATA))
    first, second = (b"a", entry(FLOAT, [2], DATA[:8])), (b"b", entry(FLOAT, [2], DATA[8:], 8))
    left, right = [(0, -1), (0, 1)], [(0, -1), (1, 1)]
    halves = (left, entry(FLOAT, [2, 1], DATA[:8])), (right, entry(FLOAT, [2, 1], DATA[8:], 8))
    both = sliced(FLOAT, [2, 2], left, right)
    long = bytes(range(1, 101))
    plain = block([header(), W])
    compressible = block([header(), (b"k" * 24, W[1])])

    def stored(contents: bytes, compression: int = 0) -> bytes:
        return table((b"x", sealed(contents, compression)))

    def indexed(handle: bytes) -> bytes:
        first, second = block([]), block([(b"x", handle)])
        footer = bytes([0, len(first), len(first) + 5, len(second)])
        return sealed(first) + sealed(second) + footer.ljust(40, b"\0") + MAGIC

    malformed = {
        "no_header": index(W),
        "byte_order": index(header(more=number(2, 2)), W),
        "bad_header": index(header(more=b"\0"), W),
        "bad_entry": index(header(), (b"w", b"\0")),
        "no_such_shard": index(header(), (b"w", entry(FLOAT, [4], DATA, shard=1))),
        "negative_size": index(header(), (b"w", entry(FLOAT, [-4], DATA))),
        "unsorted": index(header(), second, first),
        "beyond_bound": table((b"a", sealed(plain))),
        "empty_block": table((b"a", sealed(block([])))),
        "restart_inside": stored(block([header(), W], restarts=[0, 4])),
        "restart_missing": stored(block([header(), W], restarts=[9])),
        "no_restarts": stored(block([header(), W], restarts=[])),
        "many_restarts": stored(plain[:-4] + b"\xff" * 4),
        "shares_nothing": stored(b"\1" + plain[1:]),
        "entry_overruns": stored(b"\0\x7f" + plain[2:]),
        "tiny_block": stored(b""),
        "compression": stored(plain, 2),
        "meta_index": table((b"x", sealed(plain)), meta=[W]),
        "gap": table((b"x", sealed(plain)), gap=b"hidden"),
        "shifted": table((b"x", sealed(plain)), shift=1),
        "footer": b"\0" + stored(plain),
        "snappy_size": stored(varint(10**6), 1),
        "snappy_short": stored(b"\2\0a", 1),
        "snappy_long": stored(b"\1\4ab", 1),
        "snappy_distance": stored(b"\5\0a\1\2", 1),
        "snappy_no_distance": stored(b"\5\0a\1\0", 1),
        "snappy_cut": stored(b"\5\x10a", 1),
        "snappy_no_size": stored(b"\x80", 1),
        "snappy_no_length": stored(b"\5\xf0", 1),
        "snappy_no_number": stored(b"\5\0a\2", 1),
        "only_restarts": stored(block([], restarts=[0, 0])),
        **{f"entry_cut_{n}": stored(bytes(n) + b"\x80" + block([])) for n in range(3)},
        **{f"handle_cut_{n}": indexed(bytes(n)) for n in range(2)},
        "handle_too_long": indexed(b"\0\x7f"),
        "before_footer": stored(plain)[:-48] + b"\0" + stored(plain)[-48:],
        "slice_missing": partitioned(both, halves[0]),
        "slice_rank": partitioned(sliced(FLOAT, [4], left), *halves),
        "slice_type": partitioned(sliced(INT32, [2, 2], left, right), *halves),
        "slice_shape": partitioned(sliced(FLOAT, [3, 2], left, right), *halves),
        "slice_unbounded": partitioned(sliced(FLOAT, [4], [(0, -1)])),
        "slice_of_slice": partitioned(both, (left, both)),
        "slice_unused": partitioned(entry(FLOAT, [0], b""), *halves),
    }
    with_data = {
        "ok.one": index(header(), W),
        "ok.big_endian": index(header(more=number(2, 1)), W),
        "ok.two_blocks": table(
            (b"a", sealed(block([header(), first]))), (b"c", sealed(block([second])))
        ),
        "ok.snappy": stored(snappy(compressible), 1),
        "ok.partitioned": partitioned(both, *halves),
        "chunk-tiling.gap": partitioned(sliced(FLOAT, [2, 2], left), *halves),
        "byte-length.entry": index(header(), (b"w", entry(FLOAT, [3], DATA))),
        "byte-length.slice": partitioned(both, halves[0], (right, entry(FLOAT, [2, 1], b"", 8))),
        "unsupported-dtype.iterator": index(header(), (b"w", entry(VARIANT, [], DATA))),
        "unsupported-version.newer": index(header(more=nested(3, number(2, 2))), W),
        "unsupported-version.first": index((b"", nested(1, nested(1, nested(1, "w"))))),
        "overlap.entries": index(header(), first, W),
        "over-limit.shards": index(header(10**6), W),
        "bad-crc.block": stored(plain).replace(b"w", b"v", 1),
        "truncated.footer": stored(plain)[:-1],
        "protobuf-syntax.first_handle": b"\xff" * 40 + MAGIC,
        "protobuf-syntax.second_handle": b"\1\1\1" + b"\xff" * 37 + MAGIC,
        "tensorflow-index.zero_in_name": index(header(), (b"w\0", both)),
        "over-limit.rank": partitioned(sliced(FLOAT, [1] * 65, left)),
        "truncated.only_magic": b"\1" + MAGIC,
        **{f"tensorflow-index.{name}": data for name, data in malformed.items()},
    }
    return {
        **{name: (data, [DATA]) for name, data in with_data.items()},
        "ok.shards": (
            index(header(4), first, (b"w", entry(FLOAT, [4], DATA, shard=1))),
            [DATA[:8], DATA, b"", None],
        ),
        "ok.object_graph": (
            index(
                header(),
                (b"_CHECKPOINTABLE_OBJECT_GRAPH", kept),
                W,
            ),
            [DATA + of_kept],
        ),
        "ok.long_slices": (
            partitioned(
                sliced(4, [100], [(0, 70)], [(70, 30)], [(100, 0)]),
                ([(0, 70)], entry(4, [70], long[:70])),
                ([(70, 30)], entry(4, [30], long[70:], 70)),
                ([(100, 0)], entry(4, [0], b"", 100)),
            ),
            [long],
        ),
        "tensorflow-strings.words": (index(header(), (b"words", words)), [of_words]),
        "tensorflow-strings.configuration": (
            index(header(), (b"a/.ATTRIBUTES/OBJECT_CONFIG_JSON", words)),
            [of_words],
        ),
        "bad-crc.strings": (index(header(), (b"s", words)), [of_words[:-1] + b"t"]),
        "bad-crc.lengths": (index(header(), (b"s", words)), [b"\2\1" + of_words[2:]]),
        "byte-length.strings": (index(header(), (b"s", words)), [b"\4" + of_words[1:]]),
        "byte-length.no_strings": (index(header(), (b"s", entry(STRING, [0], DATA))), [DATA]),
        "byte-length.lengths": (index(header(), (b"s", entry(STRING, [99], DATA))), [DATA]),
        "bad-crc.data": (index(header(), W), [DATA[::-1]]),
        "truncated.data": (index(header(), W), [DATA[:-1]]),
        "truncated.zeros": (index(header(), W), [bytes(4)]),
        "empty-file.data": (index(header(), W), [b""]),
        "missing-file.data": (index(header(), W), [None]),
        "unaccounted-bytes.tail": (index(header(), W), [DATA + long]),
    }


def main() -> None:
    graphs = constants() | operators() | saved_models() | assets()
    seeds = {f"{name}.pb": data for name, data in graphs.items()} | first_savers()
    for name, (data, shards) in checkpoints().items():
        files = {
            f"{name}.data-{i:05}-of-{len(shards):05}": shard
            for i, shard in enumerate(shards)
            if shard is not None
        }
        seeds[f"{name}.index"] = bundle(data, files)
    seeds["missing-file.renamed.table"] = index(header(), W)
    seeds["tensorflow-shard.alone.data-00000-of-00001"] = DATA
    write_seeds("tensorflow", seeds)


if __name__ == "__main__":
    main()
