"""Writes corpus/keras: archives, shard maps, and bare configurations as raw.RULE.about.json."""

import json
import struct
import zipfile
from collections.abc import Mapping

from archive_seeds import MATRIX, OBJECTS, archive
from hdf5_writer import File, floating
from seeds import bundle, write_seeds

Node = dict[str, object]
HUB = "keras_hub.src.models.gemma."
RESNET = "models.backbones.resnet_v1.resnet_v1_"


def old(name: object, /, **settings: object) -> Node:
    """An object as .h5 files have it."""
    return {"class_name": name, "config": settings}


def new(module: object, name: str, registered: str | None = None, /, **settings: object) -> Node:
    return old(name, **settings) | {"module": module, "registered_name": registered}


def function(module: str | None, name: str, registered: str = "function") -> Node:
    return new(module, "function", registered) | {"config": name}


def items(*values: object) -> Node:
    return {"class_name": "__tuple__", "items": values}


def spec(module: str, name: str) -> Node:
    return new(module, "__typespec__") | {"spec_name": name, "config": [[None], "float32"]}


def model(*layers: Node, **more: object) -> Node:
    return new("keras.src.models.functional", "Functional", "Functional", layers=layers) | more


DENSE = new("keras.layers", "Dense", name="get", activation="relu", kernel_initializer="zeros")
BYTECODE = old("__lambda__", code="4wA=", defaults=None, closure=None)
LAMBDA = new("keras.layers", "Lambda", function=BYTECODE)
COMPILED = {
    "optimizer": new("keras.optimizers.experimental", "Adam", "Custom>Adam"),
    "loss": {"output": "mse", "other": function("builtins", "hinge")},
    "metrics": [["accuracy", "AUC"], items("mae")],
}
CONFIGURATIONS: dict[str, object] = {
    "ok.compiled": model(DENSE, compile_config=COMPILED),
    "ok.training": COMPILED | {"optimizer_config": old("Custom>Adam"), "rate": float("nan")},
    "ok.first_keras": {
        "class_name": "Sequential",
        "config": [
            old("Convolution2D", init="glorot_uniform", W_constraint={"name": "MaxNorm"}),
            old("Merge", mode="concat", mode_type="raw", output_shape_type="raw"),
        ],
    },
    "ok.tf_keras": new("tf_keras.src.engine.functional", "Functional", "Functional"),
    "ok.operations": model(
        new("keras.src.ops.numpy", "GetItem", "GetItem", key=old("__slice__", start=1)),
        new("keras.layers", "Lambda", function=function("keras.ops", "sin", "sin")),
        old("TFOpLambda", function="compat.v1.shape"),
        old("SlicingOpLambda", function="__operators__.getitem"),
        old("TensorFlowOpLayer", node_def={"op": "Mul"}),
        old("InstanceProperty", attr_name="values"),
        old("ClassMethod", cls_symbol="RaggedTensor", method_name="from_tensor"),
    ),
    "ok.specs": [
        spec("tensorflow.python.framework.tensor", "TensorSpec"),
        {"class_name": "TypeSpec", "type_spec": "tf.TensorSpec"},
        {"class_name": "TensorShape", "items": [None, 1]},
    ],
    "ok.words": old("StringLookup", vocabulary=["get", "deserialize"], proto="no path"),
    "ok.word_array": old("StringLookup", vocabulary=old("__numpy__", value=["a"], dtype="<U1")),
    "ok.input_names": old("Model", input_layers={"class_name": ["x", 0, 0]}),
    "ok.hub": [
        new(HUB + "gemma_backbone", "GemmaBackbone", "keras_hub>GemmaBackbone", activation="own"),
        new("keras_nlp.src.models.gemma.gemma_tokenizer", "GemmaTokenizer", config_file="a.json"),
        new(HUB + "gemma_causal_lm", "GemmaCausalLM", "keras_hub>GemmaCausalLM"),
        function("keras_hub.src.utils.keras_utils", "keras_hub>gelu_approximate"),
    ],
    "ok.hub_metric": new("keras_hub.src.metrics.perplexity", "Perplexity", "keras_hub>Perplexity"),
    "ok.hub_moved": new("keras_hub.src.models.clip.clip_encoder_block", "CLIPEncoderBlock"),
    "ok.hub_activation": old("Dense", activation="keras_hub>gelu_approximate"),
    "ok.cv": [
        new(f"keras_cv.src.{RESNET}backbone", "ResNetBackbone", "keras_cv>ResNetBackbone"),
        new(f"keras_cv.{RESNET}backbone", "ResNetBackbone", "keras_cv.models>ResNetBackbone"),
    ],
    "keras-code.cv_preset": new(f"keras_cv.src.{RESNET}aliases", "ResNet50Backbone"),
    "keras-code.cv_weights": new("keras_cv.src.models.legacy.vgg16", "VGG16", weights="notes.h5"),
    "keras-code.cv_function": function(f"keras_cv.src.{RESNET}backbone", "ResNetBackbone"),
    "keras-code.cv_registered": old("Dense", name="keras_cv.models>VGG16"),
    "keras-code.cv_twin": new(
        "keras_hub.src.models.rqvae.rqvae_layers", "Decoder", "keras_cv>Decoder"
    ),
    "keras-path.cv": new("keras_cv.src.models.task", "Task", "keras_hub>Task", proto="notes.spm"),
    "ok.tensorflow": old(
        "Dense",
        activation=function("tensorflow.python.ops.nn_ops", "gelu"),
        kernel_initializer=new("tensorflow.python.ops.init_ops_v2", "RandomNormal", "RandomNormal"),
    ),
    "ok.stitch": old("TFOpLambda", function="dynamic_stitch"),
    "ok.optimizer_map": new("keras.optimizers", "OptimizerMap"),
    "keras-code.tensorflow": function("tensorflow.python.ops.io_ops", "read_file"),
    "keras-code.tensorflow_import": function("tensorflow.python.ops.nn_ops", "deprecated_args"),
    "keras-code.registered_argument": new("keras.src.ops.core", "Switch")
    | {"inbound_nodes": [{"args": [0, ["keras_hub>WhisperTokenizer"], None, None, "notes.json"]}]},
    "keras-code.registered_function": old(
        "Lambda", arguments={"f": "keras_nlp>compute_word_piece_vocabulary"}
    ),
    "keras-code.registered_without_settings": {
        "module": HUB + "gemma_tokenizer",
        "class_name": "GemmaTokenizer",
        "registered_name": "keras_hub>GemmaTokenizer",
    },
    "keras-code.lambda": model(LAMBDA),
    "keras-code.marked": old("Lambda", function=items("4wA=", None), function_type="lambda"),
    "keras-code.marked_by_array": old("DropoutWrapper", dropout_fn_type=old("__numpy__")),
    "keras-code.marked_by_list": old("Lambda", function="relu", mask_type=["lambda"]),
    "keras-code.unmarked": old("Lambda", function=["4wA=", None, None], function_type="raw"),
    "keras-code.foreign": model(DENSE | {"inbound_nodes": [function("os", "getcwd")] * 2}),
    "keras-code.admitted": [new("my", "Admitted"), new("my", "Other")],
    "keras-code.utility": function("keras.utils", "set_random_seed"),
    "keras-code.builtin": function("builtins", "id"),
    "keras-code.builtin_path": function("builtins", "schedules.serialize"),
    "keras-code.class_as_function": function(None, "StringLookup"),
    "keras-code.torch": new("keras.layers", "TorchModuleWrapper", module="gAQu"),
    "keras-code.saved_model": old("TFSMLayer", filepath="elsewhere"),
    "keras-code.string": old("Activation", activation="deserialize"),
    "keras-code.string_elsewhere": old("Dense", mode="deserialize"),
    "keras-code.string_in_tuple": {"training_config": {"metrics": items("get")}},
    "keras-code.fallback": new("keras.layers", "Dense", "TFSMLayer"),
    "keras-code.fallback_listed": new(None, "Dense", "Lambda"),
    "keras-code.fallback_refused": function(None, "relu", "deserialize"),
    "keras-code.tag_with_module": [new("os", "__slice__"), new("os", "TypeSpec")],
    "keras-code.spec": spec("os", "getcwd"),
    "keras-code.layer_as_spec": spec("keras.src.engine.base_layer", "TensorFlowOpLayer"),
    "keras-code.globals": old("ResidualWrapper", residual_fn="relu", residual_fn_module="os"),
    "keras-configuration.computed": old("Lambda", class_name="CompositeTensor", spec={}),
    "keras-code.not_strings": [new(["os"], "Dense"), old(["Dense"])],
    "keras-code.number": {"class_name": 1, "module": "os"},
    "keras-code.symbol": old("TFOpLambda", function="io.read_file"),
    "keras-code.operation": old("TensorFlowOpLayer", node_def={"op": "ReadFile"}),
    "keras-code.binary_node": old("TensorFlowOpLayer", node_def="\x12\x08ReadFile"),
    "keras-code.encoded_node": old(
        "TensorFlowOpLayer",
        node_def={"op": "Mul", "class_name": "__bytes__", "value": "\x12\x08ReadFile"},
    ),
    "keras-code.attribute": old("InstanceMethod", attr_name="__class__"),
    "keras-code.method": old("ClassMethod", cls_symbol="data.Dataset", method_name="list_files"),
    "keras-code.hub": new("keras_hub.src.utils.preset_utils", "PresetLoader"),
    "keras-code.evaluated": new("keras_hub.src.models.rwkv7.rwkv7_tokenizer", "RWKVTokenizer"),
    "keras-code.string_beside_tag": {"loss": {"class_name": None, "output": "deserialize"}},
    "keras-code.fallback_unpackaged": function("keras.ops", "mine>add", "add"),
    "keras-configuration.pairs": old("StringLookup") | {"config": [["vocabulary", "notes.txt"]]},
    "keras-configuration.passive": old("Lambda", __passive_serialization__=True),
    "keras-path.column_tuple": old("EmbeddingColumn", ckpt_to_load_from=items("notes")),
    "keras-path.vocabulary": old("StringLookup", vocabulary="notes.txt"),
    "keras-path.bytes": old("StringLookup", vocabulary=old("__bytes__", value="notes.txt")),
    "keras-path.name": old("StringLookup", vocabulary=function("builtins", "notes>relu")),
    "keras-path.column": old("VocabularyFileCategoricalColumn", vocabulary_file="notes.txt"),
    "keras-path.proto": new(HUB + "gemma_tokenizer", "GemmaTokenizer", proto="notes.spm"),
    "keras-path.assets": new(HUB + "gemma_tokenizer", "GemmaTokenizer", config_file="/notes"),
    "keras-custom-object.layer": model(new(None, "Mine", "Custom>Mine"), new("", "Yours")),
    "keras-custom-object.loss": {"loss": "my_loss"},
    "keras-custom-object.builtins": function("builtins", "my_loss"),
    "keras-custom-object.registered": new("keras.layers", "Dense", "mine>Other"),
    "keras-custom-object.renamed": new(None, "Dense", "Other"),
    "keras-custom-object.spec": {"class_name": "TypeSpec", "type_spec": "mine.Spec"},
}
TEXTS = {
    "keras-configuration.repeated_key": b'{"class_name": "Dense", "config": {}, "config": {}}',
    "keras-configuration.cut": b'{"class_name": "Dense", "config": {',
}


def weights(*paths: str) -> bytes:
    """An HDF5 file with the numbers 1 and 2 at each path. No two start with the same step."""
    file = File()
    links: dict[bytes, int | bytes] = {}
    for path in paths:
        first, *rest = path.encode().split(b"/")
        address = file.array(floating(4, 8), [2], struct.pack("<2f", 1, 2))
        for step in reversed(rest):
            address = file.group({step: address})
        links[first] = address
    return file.finish(file.group(links))


def keras(changes: Mapping[str, bytes | None], method: int = zipfile.ZIP_STORED) -> bytes:
    members = {
        "metadata.json": b'{"keras_version": "3.16.0"}',
        "config.json": json.dumps(model(DENSE)).encode(),
        "model.weights.h5": weights("layers/dense/vars/0"),
        **changes,
    }
    return archive([(k, v) for k, v in members.items() if v is not None], method=method)


def configured(about: str) -> bytes:
    return keras({"config.json": json.dumps(CONFIGURATIONS[about]).encode()})


def npz(array: bytes) -> bytes:
    return keras({"model.weights.h5": None, "model.weights.npz": archive([("w.npy", array)])})


UTF16 = json.dumps(LAMBDA).encode("utf-16")
ARCHIVES = {
    "ok.stored": keras({"assets/layers/lookup/vocabulary.txt": b"[UNK]\ncat\ndog"}),
    "ok.deflated": keras({}, zipfile.ZIP_DEFLATED),
    "ok.no_metadata": keras({"metadata.json": None}),
    "ok.odd_metadata": keras({"metadata.json": b"{"}),
    "ok.arrays": npz(MATRIX),
    "pickle-dangerous-global.arrays": npz(OBJECTS),
    "keras-code.lambda": configured("keras-code.lambda"),
    "keras-path.vocabulary": configured("keras-path.vocabulary"),
    "keras-custom-object.loss": configured("keras-custom-object.loss"),
    "keras-configuration.wide": keras({"config.json": UTF16}),
    "missing-file.weights": keras({"model.weights.h5": None}),
    "missing-file.configuration": keras({"config.json": None, "./config.json": b"{}"}),
    "duplicate-name.configuration": archive([("config.json", b"{}"), ("config.json", b"[]")]),
    "truncated.cut": keras({})[:-30],
}

FIRST, SECOND = "model_00000.weights.h5", "model_00001.weights.h5"
PLACES = {"/layers/dense/vars": [FIRST, SECOND], "/vars": FIRST}
MAPS: dict[str, object] = {
    "ok.shards": PLACES,
    "missing-tensor.group": PLACES | {"/layers/other/vars": SECOND},
    "unlisted-tensor.group": {"/layers/dense/vars": [FIRST, SECOND]},
    "missing-file.shard": PLACES | {"/layers/other/vars": "model_00002.weights.h5"},
    "unsafe-path.shard": PLACES | {"/layers/other/vars": "../" + FIRST},
    "json-schema.shard": {"/vars": [1]},
    "json-schema.map": [],
}
HIDDEN_KEYS = {"escaped_key": r'"weight\u005fmap"', "late_key": " " * 4096 + '"weight_map"'}


def sharded(name: str, places: object, key: str = '"weight_map"') -> bytes:
    """Keras opens a first shard that is named after the map, whatever the map says."""
    shards = {
        FIRST: weights("layers/dense/vars/0", "vars/0"),
        SECOND: weights("layers/dense/vars/1"),
        f"{name}_00000.weights.h5": weights(),
    }
    return bundle(f"{{{key}: {json.dumps(places)}}}".encode(), shards)


if __name__ == "__main__":
    texts = {name: json.dumps(value).encode() for name, value in CONFIGURATIONS.items()} | TEXTS
    write_seeds(
        "keras",
        {f"raw.{name}.json": text for name, text in texts.items()}
        | {f"{name}.keras": data for name, data in ARCHIVES.items()}
        | {f"{name}.weights.json": sharded(name, places) for name, places in MAPS.items()}
        | {
            f"unsafe-path.{about}.weights.json": sharded(
                f"unsafe-path.{about}", MAPS["unsafe-path.shard"], key
            )
            for about, key in HIDDEN_KEYS.items()
        }
        | {"json-syntax.cut.weights.json": b'{"weight_map": {'},
    )
