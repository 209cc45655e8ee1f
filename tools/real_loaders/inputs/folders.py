"""Composes an input: a file in some format, its name, and the folder around it."""

import json

from real_loaders.inputs import arrays, flat, names, polyglots
from real_loaders.inputs.case import Case
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.mutate import maybe_mutate
from real_loaders.inputs.payload import Payload, make_payload
from real_loaders.records import DECOY

# A format appears as often as it has ways to be misread.
FORMATS = (
    *polyglots.WRITERS,
    *("zip", "zip", "zip", "zip", "legacy", "legacy", "pickle", "pickle", "joblib", "npz", "text"),
    *["polyglot"] * 8,
)
WORDS = ("car", "truck", "cat", "inch", "cos", "getcwd", "(ios", "Vase", "N", ")R.", "I1", "0", "")
# Ways for a model to name a file, most of which leave its folder.
PATHS = (
    *(f"../{DECOY}", f"sub/../../{DECOY}", f"..\\{DECOY}", f"./../{DECOY}", f"..//{DECOY}"),
    *(f"../{DECOY}\0", "link.bin", f"up/{DECOY}"),
)


def make_file(c: Choices) -> tuple[bytes, str]:
    """The bytes of one file, and a name that suits them."""
    kind = c.trait("format", FORMATS)
    if kind == "text":
        words = c.random("words").choices(WORDS, k=c.any("lines", [2, 3, 6]))
        data = "".join(word + c.any("newline", ["\n", "\n", "\r\n"]) for word in words).encode()
    elif kind == "polyglot":
        host, guest = make_payload(c, 0), make_payload(c.within("guest"), 0.6)
        data, *formats = polyglots.polyglot(c, host, guest)
        kind = formats[c.any("named_as", [0, 1])]
    else:
        odds = {"pickle": 0.5, "joblib": 0.6, "npy": 0.3}.get(kind, 0.15)
        data = polyglots.WRITERS[kind](c, make_payload(c, odds))
    if c.flag("trailing", 0.03):
        data += bytes(c.size("trailing_size"))
    name = c.odd("name", c.any("usual_name", names.BY_FORMAT[kind]), names.ALL, 0.15)
    return maybe_mutate(c, "mutated_file", data), name


def reference_to(c: Choices, case: Case, name: str) -> str:
    """The path by which a model names the file `name`, or the copy of it outside the folder."""
    path = c.odd("path", name, [f"./{name}", *PATHS], 0.2)
    if name not in path:
        case.decoy = case.files.pop(name)
        targets = {"link.bin": f"../{DECOY}", "up": ".."}
        case.links = {step: targets[step] for step in targets if path.startswith(step)}
    return path


def add_index(c: Choices, case: Case, name: str, payload: Payload) -> str:
    weight_map = dict.fromkeys((w.name for w in payload.weights), reference_to(c, case, name))
    padding = " " * c.size("index_size") if c.flag("long_index") else ""
    stem = "model.safetensors" if name.endswith(".safetensors") else "pytorch_model.bin"
    index = stem + c.odd("index_name", ".index.json", [".index.fp16.json", ".index.other.json"])
    text = json.dumps({"metadata": {"note": padding}, "weight_map": weight_map})
    case.files[index] = text.encode()
    return index


def compose(c: Choices) -> Case:
    data, name = make_file(c)
    case = Case({name: data}, argument=name)
    layout = c.odd(
        "folder", "", ["beside_model", "beside_model", "onnx_data", "onnx_data", "index"], 0.4
    )
    outer = c.within("folder").often_calm("contents")
    payload = make_payload(outer, 0)
    if layout == "beside_model":
        case.files["other.safetensors"], case.argument = flat.safetensors(outer, payload), ""
    elif layout == "onnx_data":
        location = reference_to(outer, case, name)
        case.files["graph.onnx"], case.argument = flat.onnx(outer, payload, location=location), ""
    elif layout == "index":
        case.argument = outer.any("argument", ["", add_index(outer, case, name, payload)])
    # This is the one flag that a user with a joblib file is likely to pass.
    if arrays.JOBLIB_WRAPPER[1].encode() in data and c.flag("admit_wrapper", 0.8):
        case.admitted = (".".join(arrays.JOBLIB_WRAPPER),)
    return case
