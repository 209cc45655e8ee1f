"""Writes validators/keras/*_names.inc from the installed Keras 3, tf-keras and TensorFlow.

    pip install --no-deps --target FOLDER/VERSION keras-hub==VERSION    (for each of HUB_RELEASES)
    pip install --no-deps --target FOLDER/VERSION keras-nlp==VERSION    (for each of NLP_RELEASES)
    pip install --no-deps --target FOLDER/VERSION keras-cv==VERSION     (for each of CV_RELEASES)
    python tools/generate_keras_names.py FOLDER

These three are only read, so their dependencies are not needed. Run this after an upgrade,
and read what is new: whatever reaches files, the network or Python belongs in LEFT_OUT,
TENSORFLOW_LEFT_OUT or CV_REACHING.
"""

import ast
import builtins
import importlib
import inspect
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
import tf_keras
from keras.src import api_export
from keras.src.utils.naming import to_snake_case
from tensorflow.python.framework import op_def_registry
from tensorflow.python.ops import init_ops, init_ops_v2
from tensorflow.python.util import tf_export

TARGET = Path(__file__).resolve().parents[1] / "validators/keras"
Pairs = set[tuple[str, str]]

# The last release of each series. A file names the module that a class had when it was saved.
HUB_RELEASES = [
    *["0.16.1", "0.17.0", "0.18.1", "0.19.3", "0.20.0", "0.21.1", "0.22.2", "0.23.0", "0.24.0"],
    *["0.25.1", "0.26.0", "0.27.1", "0.28.0", "0.29.1", "0.30.0", "0.31.1", "0.32.0"],
]
# KerasHub under its first name.
NLP_RELEASES = [
    *["0.5.2", "0.6.4", "0.7.0", "0.8.2", "0.9.3", "0.10.0", "0.11.1", "0.12.1", "0.14.4"],
    "0.15.1",
]
CV_RELEASES = ["0.5.1", "0.6.4", "0.7.2", "0.8.2", "0.9.0"]
# Code of KerasCV that uses one of these names is left out, and so is all that uses such code.
CV_REACHING = {
    # These read or download files. A class such as ResNet50Backbone fetches a preset as it is made.
    *["open", "gfile", "get_file", "load_weights", "from_preset", "tfds", "TFRecordDataset"],
    # These read the vocabulary that a setting names.
    *["BytePairTokenizer", "CLIPTokenizer"],
    # These load a native library, or call back into Python.
    *["load_op_library", "py_function", "numpy_function", "eval", "exec"],
}
# Only a program calls these methods, and never the loading of a model.
CV_UNCALLED = {"from_preset", "__init_subclass__"}

LEFT_OUT = {
    # These unpickle, load another model, or call a method that the file names.
    *["TorchModuleWrapper", "TFSMLayer", "ReloadedLayer", "KerasLayer"],
    *["ModuleWrapper", "JaxLayer", "FlaxLayer", "DistributedCallbackModel"],
    # These make any name or configuration into an object.
    *["get", "serialize", "deserialize", "serialize_keras_object", "deserialize_keras_object"],
    *["func_load", "func_dump", "get_from_module", "keras_export", "tf_export"],
    # These reach the terminal or the state of the process.
    *["print", "set_random_seed"],
}
# Classes are allowed by what they derive from, and functions by where they are exported.
BASES = [
    "Operation",
    "Layer",
    "Loss",
    "Metric",
    "Initializer",
    "Regularizer",
    "Constraint",
    "LearningRateSchedule",
    "BaseOptimizer",
    "_BaseOptimizer",
    "OptimizerV2",
    "OptimizerMap",
    "BaseLossScaleOptimizer",
    "LossScale",
    "DTypePolicy",
    "Policy",
    "Quantizer",
    "QuantizationConfig",
    "DistillationLoss",
    "SeedGenerator",
    "InputSpec",
    "Feature",
    "Cross",
]
FUNCTIONS = re.compile(
    r"keras\.(activations|losses|metrics|ops(\.\w+)?|random)\.\w+"
    r"|keras\.applications\.\w+\.preprocess_input"
)
# The modules among whose globals some release looks up a name that comes without a module.
NAMESPACES = [
    "activations",
    "constraints",
    "initializers",
    "layers",
    "losses",
    "metrics",
    "optimizers",
    "regularizers",
    "optimizers.schedules.learning_rate_schedule",
    "layers.activation",
    "quantizers",
    "dtype_policies",
]

# What only earlier releases have or write.
OLD_BARE_CLASSES = [
    "AtrousConvolution1D",
    "AtrousConvolution2D",
    "BatchNormalizationV1",
    "BatchNormalizationV2",
    "CategoryCrossing",
    "Deconvolution2D",
    "Highway",
    "MaxoutDense",
    "Merge",
    "ParametricSoftplus",
    "SReLU",
    "TimeDistributedDense",
    "Network",
    "Policy",
    "PolicyV1",
    "LossScaleOptimizerV1",
    "DynamicLossScale",
    "FixedLossScale",
    "ConvLSTM2DCell",
    "ConvRNN2D",
    "PeepholeLSTMCell",
    "ActivityRegularizer",
    "WeightRegularizer",
    "L1L2Regularizer",
]
FEATURE_COLUMNS = [
    "BucketizedColumn",
    "CrossedColumn",
    "EmbeddingColumn",
    "HashedCategoricalColumn",
    "IdentityCategoricalColumn",
    "IndicatorColumn",
    "NumericColumn",
    "SequenceCategoricalColumn",
    "SequenceNumericColumn",
    "VocabularyFileCategoricalColumn",
    "VocabularyListCategoricalColumn",
    "WeightedCategoricalColumn",
]
OLD_CLASSES = {
    "keras.engine.base_layer_v1": "Layer",
    "keras.layers.preprocessing.tf_data_layer": "TFDataLayer",
    "keras.layers.rnn.cudnn_gru": "CuDNNGRU",
    "keras.layers.rnn.cudnn_lstm": "CuDNNLSTM",
    "keras.ops.nn": "CtcLoss",
    "keras.ops.numpy": "Empty Eye Identity Ndim Ones Size Tri Zeros",
}
# Words that the code of a layer or of compile() compares a name with.
WORDS = [
    "ACC",
    "acc",
    "accuracy",
    "ce",
    "crossentropy",
    "fmeasure",
    "fbeta_score",
    "matthews_correlation",
    "softmax_v2",
    "l1_l2",
    "Input",
    "gaussian",
    "laplacian",
]

TENSORFLOW_MODULES = re.compile(
    r"tensorflow\.python\.(ops\.(gen_)?(array|bitwise|check|clip|embedding|image|linalg|manip|math"
    r"|nn|random|stateless_random|sort|sparse|special_math|spectral|string|bincount|histogram|set"
    r"|ctc|random_crop|ragged_\w+)_(ops|impl)\w*|ops\.(linalg|signal|ragged|numpy_ops)\.\w+|ops\.numerics"
    r"|ops\.(tensor_getitem_override|tensor_math_operator_overrides|confusion_matrix|sets_impl)"
    r"|framework\.(constant_op|tensor_conversion))"
)
# These only compute too, but share their module with queues and other resources.
TENSORFLOW_MORE = {"dynamic_partition", "dynamic_stitch", "DynamicPartition", "DynamicStitch"}
TENSORFLOW_LEFT_OUT = re.compile(
    # These map or read a file, or send tensors to a URL.
    r".*(immutable_?const|unigram|debug_?(identity|nan|numeric|gradient)|copy_?host|read|write).*"
    # These change the state of the process.
    r"|.*(seed|_generator|enable_|disable_|add_check).*|copy",
    re.IGNORECASE,
)


def plain(module: str) -> str:
    """As PlainModule() in validators/keras/names.cc."""
    return re.sub(r"^(tf_)?keras(\.src\b)?", "keras", module)


def exports() -> Iterator[tuple[str, Any]]:
    # Keras 3 writes the first of an object's names, which may have been another one before.
    for name, value in api_export.REGISTERED_NAMES_TO_OBJS.items():
        paths = getattr(value, "_api_export_path", name)
        yield from ((path, value) for path in ([paths] if isinstance(paths, str) else paths))
    for name, value in tf_export._NAME_TO_SYMBOL_MAPPING.items():
        if name.removeprefix("compat.v1.").startswith("keras."):
            yield name.removeprefix("compat.v1."), value


def is_allowed_class(value: Any) -> bool:
    if not inspect.isclass(value):
        return False
    names = {base.__name__ for base in value.__mro__ if "keras" in base.__module__}
    return not names.isdisjoint(BASES) and names.isdisjoint(LEFT_OUT)


def keras_pairs() -> tuple[Pairs, Pairs]:
    """The classes and the functions, by their exported names and by where they are defined."""
    classes: Pairs = {(m, name) for m, names in OLD_CLASSES.items() for name in names.split()}
    functions: Pairs = set()
    for full, value in exports():
        module, name = full.rsplit(".", 1)
        if is_allowed_class(value):
            classes.add((module, name))
        elif inspect.isfunction(value) and FUNCTIONS.fullmatch(full) and name not in LEFT_OUT:
            functions |= {(module, name), (plain(value.__module__), value.__name__)}
            if module in ("keras.activations", "keras.losses", "keras.metrics"):
                functions.add(("builtins", name))
    exported = {id(value) for _, value in exports()}
    for module, loaded in list(sys.modules.items()):
        if re.match(r"(tf_)?keras\.src\.(?!testing|backend\.)", module):
            for name, value in vars(loaded).items():
                is_own = is_allowed_class(value) and value.__module__ == module
                if is_own and id(value) not in exported and name == value.__name__:
                    classes.add((plain(module), name))
    return classes, {pair for pair in functions if pair[0].startswith(("keras", "builtins"))}


def reachable() -> Iterator[tuple[str, Any]]:
    """Everything callable that a name without a module can stand for."""
    for package in (keras, tf_keras):
        for namespace in NAMESPACES:
            try:
                module = importlib.import_module(f"{package.__name__}.src.{namespace}")
            except ModuleNotFoundError:
                continue
            both = {**vars(module), **getattr(module, "ALL_OBJECTS_DICT", {})}
            yield from ((name, value) for name, value in both.items() if callable(value))
    tf_keras.src.layers.serialization.populate_deserializable_objects()
    yield from tf_keras.src.layers.serialization.LOCAL.ALL_OBJECTS.items()
    yield from tf_keras.utils.get_custom_objects().items()
    yield from keras.saving.get_custom_objects().items()


def bare_names(classes: Pairs, functions: Pairs) -> tuple[set[str], set[str], set[str]]:
    """The further names of allowed classes and functions, and the names that are neither."""
    class_names, function_names = {n for _, n in classes}, {n for _, n in functions}
    more_classes, more_functions = {*OLD_BARE_CLASSES, *FEATURE_COLUMNS}, set(WORDS)
    refused = set(LEFT_OUT)
    for name, value in reachable():
        if is_allowed_class(value):
            more_classes.add(name)
            if any(base.__name__.endswith(("Optimizer", "Metric")) for base in value.__mro__):
                more_classes |= {value.__name__.lower(), to_snake_case(value.__name__)}
            # Keras 2.11 and 2.12 write their new optimizers so.
            if any(base.__name__ == "_BaseOptimizer" for base in value.__mro__):
                more_classes.add(f"Custom>{value.__name__}")
        elif getattr(value, "__name__", "") in function_names:
            more_functions.add(name)
        elif name in class_names | function_names:
            print(f"review: the allowed name {name} can also mean {value}")
        else:
            refused.add(name)
    refused -= more_classes | more_functions
    return more_classes - class_names, more_functions - function_names, refused


def derived_from(known: set[str], bases: Mapping[tuple[str, str], set[str]]) -> Pairs:
    """The classes among `bases` that descend from one with a known name."""
    found: Pairs = set()
    while new := {pair for pair in bases.keys() - found if bases[pair] & known}:
        found |= new
        known = known | {name for _, name in new}
    return found


def hub_classes(package: Path) -> Pairs:
    """The layers, models, losses, metrics and samplers of one release of KerasHub."""
    bases: dict[tuple[str, str], set[str]] = {}
    for part in ("layers", "metrics", "models", "samplers", "tokenizers"):
        for path in (package / "src" / part).rglob("*.py"):
            if path.stem.endswith("_test"):
                continue
            module = ".".join(path.relative_to(package / "src").with_suffix("").parts)
            for node in ast.parse(path.read_text(encoding="utf-8")).body:
                if isinstance(node, ast.ClassDef):
                    bases[module, node.name] = {ast.unparse(b).split(".")[-1] for b in node.bases}
    if not bases:
        sys.exit(f"{package} holds no KerasHub")
    # Every task, such as a classifier, derives from PipelineModel.
    known = {"Sampler", "Model", "PipelineModel", "Loss", "LossFunctionWrapper", "Metric"}
    found = derived_from(known | set(dir(keras.layers)) - LEFT_OUT, bases)
    found |= {pair for pair in bases if pair[1] == "Sampler"}
    # KerasHub 0.26 to 0.28 give each line of this one's vocabulary to eval().
    return {pair for pair in found if pair[1] != "RWKVTokenizer"}


def cv_definitions(folder: Path) -> Iterator[tuple[str, str, ast.stmt]]:
    """The module, the name and the code of each global in one release of KerasCV."""
    package = folder / "keras_cv"
    root = package / "src" if (package / "src").is_dir() else package
    if not root.is_dir():
        sys.exit(f"{folder} holds no KerasCV")
    for path in root.rglob("*.py"):
        if "test" in path.stem.split("_"):
            continue
        module = ".".join(path.relative_to(root).with_suffix("").parts)
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef | ast.FunctionDef):
                yield module, node.name, node
            elif isinstance(node, ast.Assign):
                yield from ((module, ast.unparse(target), node) for target in node.targets)


def names_used(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield node.attr
    for child in ast.iter_child_nodes(node):
        if not (isinstance(child, ast.FunctionDef) and child.name in CV_UNCALLED):
            yield from names_used(child)


def cv_classes(folders: Iterable[Path]) -> tuple[Pairs, set[str]]:
    """The classes of KerasCV that only compute, and the registered names that do more.

    A registered name has no module, so a name is left out if it does more in any module or release.
    """
    uses: dict[str, set[str]] = defaultdict(set)
    bases: dict[tuple[str, str], set[str]] = defaultdict(set)
    registered = set()
    for module, name, node in (each for folder in folders for each in cv_definitions(folder)):
        uses[name] |= set(names_used(node))
        if getattr(node, "decorator_list", None):
            registered.add(name)
        if isinstance(node, ast.ClassDef):
            bases[module, name] |= {ast.unparse(base).split(".")[-1] for base in node.bases}
    reaching = set(CV_REACHING)
    while more := {name for name in uses.keys() - reaching if uses[name] & reaching}:
        reaching |= more
    known = {"Model", "Sequential", "Loss", "Metric", "FactorSampler"}
    found = derived_from(known | set(dir(keras.layers)) - LEFT_OUT, bases)
    return {pair for pair in found if pair[1] not in reaching}, reaching & registered


def only_computes(name: str, value: Any) -> bool:
    is_ours = inspect.isfunction(value) and (
        TENSORFLOW_MODULES.fullmatch(value.__module__) or name in TENSORFLOW_MORE
    )
    return bool(is_ours) and not TENSORFLOW_LEFT_OUT.fullmatch(name.split(".")[-1])


def tensorflow_symbols() -> set[str]:
    """Without "compat.v1.", so a name is kept only if it is harmless with and without that."""
    verdicts = defaultdict(list)
    for name, value in tf_export._NAME_TO_SYMBOL_MAPPING.items():
        name = name.removeprefix("compat.v1.")
        is_keras = FUNCTIONS.fullmatch(name) and name.split(".")[-1] not in LEFT_OUT
        is_public = not name.startswith(("raw_ops.", "__internal__.", "test."))
        is_good = (inspect.isfunction(value) and is_keras) or (
            is_public and only_computes(name, value)
        )
        verdicts[name].append(is_good)
    return {name for name, each in verdicts.items() if all(each)}


def tensorflow_pairs(symbols: set[str], refused: set[str]) -> tuple[Pairs, Pairs]:
    """Initializers, and functions such as tf.nn.gelu, by where they are defined.

    tf-keras looks a name up among its own before it regards the module, so none may be refused.
    """
    classes = {
        (module.__name__, name)
        for module in (init_ops, init_ops_v2)
        for name, value in vars(module).items()
        if inspect.isclass(value) and issubclass(value, module.Initializer)
        if name == value.__name__ and name not in refused
    }
    functions = {
        (value.__module__, value.__name__)
        for name, value in tf_export._NAME_TO_SYMBOL_MAPPING.items()
        if name in symbols and only_computes(name, value) and value.__name__ not in refused
        if only_computes(name, getattr(sys.modules[value.__module__], value.__name__, None))
    }
    return classes, functions


def tensorflow_ops() -> set[str]:
    """An operation with a function as an attribute could run any other."""
    return {
        name
        for name, value in vars(tf.raw_ops).items()
        if only_computes(name, value)
        and not any("func" in attr.type for attr in op_def_registry.get(name).attr)
    }


def table(name: str, about: str, words: Iterable[str]) -> str:
    lines = textwrap.wrap(" ".join(words), 73, break_long_words=False, break_on_hyphens=False)
    body = "\n".join(f'    "{line} "' for line in lines)
    return f"// {about}\nconstexpr char {name}[] =\n{body};\n"


def by_module(pairs: Pairs) -> Iterator[str]:
    for module in sorted({module for module, _ in pairs}):
        yield f"{module}:"
        yield from sorted(name for own, name in pairs if own == module)


def write(name: str, tables: Mapping[str, tuple[str, Iterable[str]]]) -> None:
    head = "// Written by tools/generate_keras_names.py. A space follows each word, and a\n"
    head += "// word with a colon is the module of those after it.\n"
    text = "\n".join([head, *(table(key, *rest) for key, rest in tables.items())])
    (TARGET / name).write_text(text, encoding="utf-8")


def main(folder: Path) -> None:
    classes, functions = keras_pairs()
    more_classes, more_functions, refused = bare_names(classes, functions)
    hubs = [folder / release / "keras_hub" for release in HUB_RELEASES]
    hubs += [folder / release / "keras_nlp" for release in NLP_RELEASES]
    of_hub = {pair for package in hubs for pair in hub_classes(package)}
    of_cv, cv_left_out = cv_classes(folder / release for release in CV_RELEASES)
    twins = cv_left_out & {name for _, name in classes | functions | of_hub}
    hub_functions = {("utils.keras_utils", "gelu_approximate")}
    symbols = tensorflow_symbols()
    tf_classes, tf_functions = tensorflow_pairs(symbols, refused)
    keras_tables = {
        "kClasses": ("The classes that only compute or hold settings.", by_module(classes)),
        "kFunctions": ("The functions that only compute.", by_module(functions)),
        "kBareClasses": ("Further classes, named without a module.", sorted(more_classes)),
        "kBareFunctions": ("The same for functions.", sorted(more_functions)),
        "kRefused": ("What else Keras finds by a name without a module.", sorted(refused)),
        "kBuiltins": ("What Python's module builtins holds.", dir(builtins)),
    }
    hub_tables = {
        "kHubClasses": ("The classes of keras_hub.src.", by_module(of_hub)),
        "kHubFunctions": ("Its functions.", by_module(hub_functions)),
    }
    cv_tables = {
        "kCvClasses": ("The classes of keras_cv.src.", by_module(of_cv)),
        "kCvTwins": ("What it registers that is left out, but listed elsewhere.", sorted(twins)),
    }
    tensorflow_tables = {
        "kSymbols": ("The functions that only compute.", sorted(symbols)),
        "kTensorFlowFunctions": ("The same by where they are defined.", by_module(tf_functions)),
        "kTensorFlowClasses": ("The initializers.", by_module(tf_classes)),
        "kOperations": ("The graph operations that only compute.", sorted(tensorflow_ops())),
    }
    write("keras_names.inc", keras_tables)
    write("hub_names.inc", hub_tables)
    write("cv_names.inc", cv_tables)
    write("tensorflow_names.inc", tensorflow_tables)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
