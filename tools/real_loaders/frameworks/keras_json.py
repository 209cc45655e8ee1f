"""Changes a Keras configuration, so that it names what Keras must not build or open."""

import base64
import json
import marshal
from random import Random
from typing import Any

from real_loaders.frameworks.paths import OUTSIDE, PATHS
from real_loaders.profiles import documents, numbers
from real_loaders.profiles.picking import Inapplicable, pick
from real_loaders.records import MARKER_FUNCTION, MARKER_MODULE

# The worker stops Keras as soon as it has found one of these.
UNLISTED = (
    *(("os", MARKER_FUNCTION), (MARKER_MODULE, "check"), ("keras.utils", "set_random_seed")),
    *(("keras.utils", "load_img"), ("keras.src.utils.image_utils", "load_img")),
    *(("keras.saving", "load_model"), ("keras.config", "enable_unsafe_deserialization")),
)
BYTECODE = base64.b64encode(marshal.dumps(compile(numbers.CALL, "", "eval"))).decode()
KEYS = ("activation", "function", "vocabulary", "dtype", "layer", "loss", "module", "class_name")


def hostile_object(rng: Random) -> Any:
    module, name = rng.choice(UNLISTED)
    layers = {
        "Lambda": {"function": [BYTECODE, None, None], "function_type": "lambda"},
        "TFOpLambda": {"function": "io.read_file"},
        "TFSMLayer": {"filepath": OUTSIDE},
        "TorchModuleWrapper": {"module": ""},
        rng.choice(["StringLookup", "IntegerLookup"]): {"vocabulary": rng.choice(PATHS)},
    }
    layer = rng.choice(list(layers))
    return rng.choice(
        [
            {"module": module, "class_name": "function", "config": name, "registered_name": name},
            {"module": module, "class_name": name, "config": {}},
            {"class_name": "__typespec__", "module": module, "spec_name": name, "config": []},
            {"class_name": "__lambda__", "config": {"value": [BYTECODE, None, None]}},
            {"module": "keras.layers", "class_name": layer, "config": layers[layer]},
            {"class_name": layer, "config": layers[layer]},
        ]
    )


def plant(rng: Random, document: Any) -> str:
    everywhere = list(documents.places(document))
    field = pick(rng, sorted({str(key) for _, key in everywhere}))
    holder, key = rng.choice([place for place in everywhere if str(place[1]) == field])
    hostile = hostile_object(rng)
    if isinstance(holder[key], dict) and rng.random() < 0.7:
        # Only some of its keys, so that the object is half ordinary.
        holder[key] |= {name: each for name, each in hostile.items() if rng.random() < 0.6}
        if rng.random() < 0.4:
            holder[key][rng.choice(KEYS)] = rng.choice([hostile, OUTSIDE])
    else:
        name = rng.choice([*rng.choice(UNLISTED), ".".join(rng.choice(UNLISTED))])
        holder[key] = rng.choice([hostile, rng.choice(PATHS), name])
    return f"plant:{field}"


def change(rng: Random, data: bytes) -> tuple[bytes, str]:
    """It suits any JSON that holds paths, such as the manifest of a Core ML package."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise Inapplicable from None
    how = plant(rng, document) if rng.random() < 0.5 else documents.change(rng, document, ())
    text = json.dumps(document)
    if rng.random() < 0.15:
        # Python takes the last of two equal keys, however they are spelled.
        key = rng.choice(KEYS)
        rival = f'"{key}": {json.dumps(rng.choice([None, "Dense", "keras", MARKER_MODULE]))}'
        escaped = f'"\\u{ord(key[0]):04x}{key[1:]}":'
        text = text.replace(f'"{key}":', rng.choice([escaped, f"{rival}, {escaped}"]))
        how += f",spelling:{key}"
    return text.encode(), how
