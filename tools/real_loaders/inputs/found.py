"""Turns the inputs of the coverage-guided fuzzers into folders."""

import re
from pathlib import Path

from real_loaders import ROOT
from real_loaders.inputs import names, zips
from real_loaders.inputs.case import Case
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.mutate import mutate

# The name under which a corpus folder's or a fuzz target's files would be published.
NAMES = {
    "coreml": "model.mlmodel",
    "distributed": ".metadata",
    "export": "model.pt2",
    "flax": "flax_model.msgpack",
    "gguf": "model.gguf",
    "hdf5": "model.h5",
    "index": "model.safetensors.index.json",
    "joblib": "model.joblib",
    "keras": "model.keras",
    "npy": "model.npy",
    "npz": "model.npz",
    "onnx": "model.onnx",
    "onnx_save": "model.onnx",
    "openvino": "model.xml",
    "pickle": "model.pkl",
    "safetensors": "model.safetensors",
    "skops": "model.skops",
    "tensorflow": "saved_model.pb",
    "tflite": "model.tflite",
}
# These hold arguments for kernels and small parsers, not files.
NOT_FILES = {"bytes", "checksums", "convert", "dequantize", "gather", "path", "paths", "tiling"}


def all_inputs(fuzz_work: Path) -> list[tuple[str, Path]]:
    """Each file, with its corpus folder or its target."""
    found = [
        (folder.name, path)
        for root, pattern in [(ROOT / "corpus", "**/*"), (fuzz_work, "inputs/*")]
        for folder in root.glob("*/")
        for path in folder.glob(pattern)
    ]
    return sorted(each for each in found if each[0] not in NOT_FILES and each[1].is_file())


def unbundle(bundle: bytes) -> tuple[bytes, dict[str, bytes]]:
    """See fuzz/bundle.h. A sibling whose name could leave the folder is dropped."""
    first, *rest = bundle.split(b"\n@@file ")
    parts = {name.decode("latin-1"): data for name, _, data in (p.partition(b"@@\n") for p in rest)}
    step = r"[\w-][\w.-]{0,99}"
    return first, {
        name: data
        for name, data in parts.items()
        if re.fullmatch(rf"({step}/){{0,4}}{step}", name, re.ASCII)
        and not any(other.startswith(name + "/") for other in parts)
    }


def make_case(c: Choices, group: str, path: Path, mutated: bool) -> Case:
    # A fuzzer that is still running replaces its inputs with shorter ones.
    bundle = path.read_bytes() if path.exists() else b""
    first, files = unbundle(mutate(c.random("mutation"), bundle) if mutated else bundle)
    # Nothing is known of what is odd in such a file, so its failures are grouped by file.
    c.recipe["from"] = c.oddities["from"] = f"{group}/{path.name}"
    name = path.name if "." in path.name else NAMES.get(group, "model.pt")
    if group == "torch_members":
        members = {"data.pkl": first} | files
        entries = [zips.Member(f"m/{leaf}".encode(), data) for leaf, data in members.items()]
        first, files, name = zips.plain(entries), {}, "model.pt"
    if mutated:
        name = c.odd("name", name, names.ALL, 0.15)
    files = {each: data for each, data in files.items() if not each.startswith(name + "/")}
    argument = "" if c.flag("folder", 0.3) else name
    return Case(files | {name: first}, argument, source="mutated" if mutated else "corpus")
