"""What tensorgate calls `ok` in the fuzz corpora, the references read the same or refuse.

$EXTRA_INPUTS adds a folder, such as the one in which tools/fuzz keeps all that it found.
"""

import collections
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

tensorgate = pytest.importorskip("tensorgate")

ROOT = Path(__file__).resolve().parents[2]
READERS = {
    "safetensors": "safetensors",
    "gguf": "gguf",
    "onnx": "onnx",
    "npy": "npy",
    "npz": "npz",
    "pickle": "pickle",
    "pytorch-legacy": "legacy",
    "pytorch": "torch_zip",
}
COMPRESSED = (
    b"\x1f\x8b\x08",
    b"BZh",
    b"\xfd7zXZ",
    b"]\0\0",
    b'\4"M\x18',
    b"(\xb5/\xfd",
    b"P*M\x18",
)
# By reader: a pattern in its refusal, and the rule that tensorgate then reports, if any. Each is
# explained under "Against the references" in docs/hardening.md.
OBJECTS = ("allow_pickle", None)
ODD_LITERAL = ("codec can't decode|invalid literal|could not convert", None)
ODD_EXTRA_FIELD = ("Corrupt (unicode path )?extra field", None)
DELIBERATE_REFUSALS = {
    "gguf": [("", "ggml-limit"), ("invalid ggml type 42", None)],
    "onnx": [
        ("MaxDepth", "protobuf-limit"),
        ("array is too big", None),
        ("cannot reshape|buffer size must be a multiple", "onnx-irregular"),
        ("Invoked with types: str, str, bytes", None),
    ],
    "npy": [OBJECTS, ("cannot reshape array of size 0", None)],
    "npz": [OBJECTS, ODD_EXTRA_FIELD],
    "pickle": [("^pickle [1-9]", "unaccounted-bytes"), ODD_LITERAL],
    "legacy": [ODD_LITERAL],
    "torch_zip": [("Bad CRC", "no-checksums"), ODD_LITERAL, ODD_EXTRA_FIELD],
}


def inputs():
    paths = [path for path in (ROOT / "corpus").rglob("*") if path.is_file()]
    if "EXTRA_INPUTS" in os.environ:
        paths += Path(os.environ["EXTRA_INPUTS"]).glob("*/inputs/*")
    return paths


def unbundle(source, folder):
    """See fuzz/bundle.h. The members of a checkpoint are zipped, as their fuzz target does."""
    first, *rest = source.read_bytes().split(b"\n@@file ")
    siblings = {
        name.decode(errors="replace"): data
        for name, _, data in (part.partition(b"@@\n") for part in rest)
    }
    plain = {
        name: data
        for name, data in siblings.items()
        if re.fullmatch(r"[\w.-]{1,99}(/\w+)?", name) and name.strip(".")
    }
    folder.mkdir()
    if "torch_members" in source.parts:
        with zipfile.ZipFile(folder / "model.pt", "w") as archive:
            for name, data in (plain | {"data.pkl": first}).items():
                archive.writestr("m/" + name, data)
        return folder / "model.pt"
    for name, data in plain.items():
        if "/" not in name:
            (folder / name).write_bytes(data)
    (folder / "model").write_bytes(first)
    return folder / "model"


def is_set(report):
    """No reference reader follows a shard index, or the other parts of a GGUF."""
    return report.parts and report.format != "onnx"


def is_wrapped(path, report):
    """Nor does one open a model in an archive; tools/readings unpacks those."""
    data = path.read_bytes()
    if data.startswith(b"PK\3\4"):
        own = {"pytorch": "data.pkl", "npz": ".npy"}.get(report.format)
        names = re.findall(rb"PK\x01\x02.{42}([ -~]*)", data, re.DOTALL)
        return own is None or not any(own.encode() in name.lower() for name in names)
    is_zlib = data[:1] == b"x" and data[8:9] != b"{"
    return is_zlib or data.startswith(COMPRESSED) or tarfile.is_tarfile(path)


@functools.cache
def is_allowed(module, name):
    """Whether a pickle that only imports this is `ok`."""
    if not isinstance(module, str) or not isinstance(name, str) or "\n" in module + name:
        return False
    try:
        model = tensorgate.open_bytes(f"\x80\x02c{module}\n{name}\n0N.".encode("latin-1"))
    except (tensorgate.Error, UnicodeError):
        return False
    return model.report.verdict == "ok"


def is_deliberate(reader, refusal, model):
    rules = {None, *(finding.rule for finding in model.report.findings)}
    known = DELIBERATE_REFUSALS.get(reader, [])
    return any(re.search(pattern, refusal) and rule in rules for pattern, rule in known)


def readable(model):
    return {name: (t.shape, bytes(t.read())) for name, t in model.items() if t.readable}


def differences(model, theirs):
    # ggml drops the NULs that end a name.
    ours = {name.rstrip("\0") if model.format == "gguf" else name: t for name, t in model.items()}
    for module, name in theirs.get("imports", []):
        if not is_allowed(module, name):
            yield f"imports {module}.{name}"
    if "copy" in theirs and readable(model) != readable(tensorgate.open(theirs["copy"])):
        yield "reads other members"
    if "tensors" in theirs and sorted(theirs["tensors"]) != sorted(ours):
        yield f"lists {sorted(theirs['tensors'])}, not {sorted(model)}"
    tensors = theirs.get("tensors") or theirs.get("some tensors", {})
    for name, (shape, digest, *dtype) in tensors.items():
        if name not in ours:
            yield f"has {name!r}"
        elif hashlib.sha256(ours[name].read(*dtype)).hexdigest() != digest:
            yield f"reads other bytes for {name!r}"
        elif model.format != "gguf" and list(ours[name].shape) != shape:
            yield f"reads {name!r} as {shape}"


def test_no_ok_input_reads_differently(tmp_path):
    sources = inputs()
    paths = [unbundle(source, tmp_path / str(number)) for number, source in enumerate(sources)]
    reports = tensorgate.check(paths, max_expanded_bytes=1 << 20).files
    asked = [
        (source, READERS[report.format], path)
        for source, path, report in zip(sources, paths, reports, strict=True)
        if report.verdict == "ok"
        and report.format in READERS
        and not is_set(report)
        and not is_wrapped(path, report)
    ]
    questions = "".join(json.dumps([reader, str(path)]) + "\n" for _, reader, path in asked)
    command = [sys.executable, Path(__file__).with_name("second_opinion.py")]
    answers = subprocess.run(command, input=questions, capture_output=True, text=True, check=True)
    tally, faults = collections.Counter(), []
    for (source, reader, path), line in zip(asked, answers.stdout.splitlines(), strict=True):
        theirs = json.loads(line)
        with tensorgate.open(path) as model:
            faults += [f"{source}: {reader} {what}" for what in differences(model, theirs)]
        if "refusal" in theirs and not is_deliberate(reader, theirs["refusal"], model):
            faults.append(f"{source}: {reader} refuses: {theirs['refusal']}")
        tally[reader, "refuses" if "refusal" in theirs else "agrees"] += 1
    print(f"{len(sources)} inputs:", *sorted(tally.items()), sep="\n")
    assert {reader for reader, outcome in tally if outcome == "agrees"} == set(READERS.values())
    assert not faults, "\n".join(faults)
