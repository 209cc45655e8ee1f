"""Runs the command line, and makes the small files that the tests give it."""

import hashlib
import io
import json
import os
import resource
import struct
import subprocess
from pathlib import Path

import numpy as np

BINARY = str(Path(os.environ["TENSORGATE"]).resolve())
RUNS_CODE = b"\x80\x02cos\ngetcwd\n)R."
RUNS_CODE_AS_TEXT = b"cos\ngetcwd\n(tR."
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 5\n"
ONES = np.ones(4, "f4")
ONES_AS_BYTES = ONES.tobytes()
DTYPES = {
    "f2": "F16",
    "f4": "F32",
    "f8": "F64",
    "i8": "I64",
    "u8": "U64",
    "u1": "U8",
    "c8": "C64",
    "i4": "I32",
}


def descriptor_limit(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


def run(*arguments, **options):
    command = [BINARY, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, **options)
    assert done.returncode in (0, 1, 2), done.stderr
    return done


class Checked:
    """The JSON report of `check`, or of a command like it, run in `folder`."""

    def __init__(self, folder, *arguments, command="check", **options):
        done = run(
            command, "--json", "--list-skipped", *(arguments or ["."]), cwd=folder, **options
        )
        self.report = report = json.loads(done.stdout)
        self.exit = done.returncode
        self.files = {entry["path"].removeprefix("./"): entry for entry in report["files"]}
        assert len(self.files) == len(report["files"])
        self.skipped = [path.removeprefix("./") for path in report["skipped"]]
        self.verdicts = {path: entry["verdict"] for path, entry in self.files.items()}
        self.rules = {
            path: [f["rule"] for f in entry["findings"]] for path, entry in self.files.items()
        }
        # Without the notes, and without the files that have nothing else.
        self.faults = {
            path: rules
            for path, entry in self.files.items()
            if (rules := [f["rule"] for f in entry["findings"] if f["severity"] != "note"])
        }


def write(folder, files):
    """Bytes become a file, and a string a symbolic link."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.symlink_to(content)
        else:
            path.write_bytes(content)
    return folder


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def git_hash(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def flipped(data):
    return data[:-1] + bytes([data[-1] ^ 1])


def cached(repository, revision, files):
    """What the Hugging Face client leaves for one revision."""
    layout = {f"{repository}/refs/main": b"f" * 40}
    for name, data in files.items():
        blob = git_hash(data) if name.endswith((".json", ".md")) else sha256(data)
        layout[f"{repository}/blobs/{blob}"] = data
        layout[f"{repository}/snapshots/{revision}/{name}"] = (
            "../" * (2 + name.count("/")) + f"blobs/{blob}"
        )
    return layout


def safetensors(**tensors):
    header, payload = {}, b""
    for name, array in (tensors or {"w": ONES}).items():
        offsets = [len(payload), len(payload) + array.nbytes]
        header[name] = {
            "dtype": DTYPES[array.dtype.str[1:]],
            "shape": array.shape,
            "data_offsets": offsets,
        }
        payload += array.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + payload


def index(**shard_of):
    return json.dumps({"weight_map": shard_of}).encode()


def npz(save=np.savez, **tensors):
    out = io.BytesIO()
    save(out, **tensors)
    return out.getvalue()


def gguf(name="w", payload=ONES_AS_BYTES, ggml_type=0, elements=4, split=None, template=None):
    """One tensor. `split` is the part's index and the number of parts."""

    def string(text):
        return struct.pack("<Q", len(text)) + text.encode()

    keys = [string("general.architecture") + struct.pack("<I", 8) + string("test")]
    if template:
        keys.append(string("tokenizer.chat_template") + struct.pack("<I", 8) + string(template))
    if split:
        keys.append(string("split.no") + struct.pack("<IH", 2, split[0]))
        keys.append(string("split.count") + struct.pack("<IH", 2, split[1]))
        keys.append(string("split.tensors.count") + struct.pack("<Ii", 5, split[1]))
    head = b"GGUF" + struct.pack("<IQQ", 3, 1, len(keys)) + b"".join(keys)
    head += string(name) + struct.pack("<IQIQ", 1, elements, ggml_type, 0)
    return head + bytes(-len(head) % 32) + payload + bytes(-len(payload) % 32)


def onnx(*locations):
    """A model with one external tensor of four floats in each location."""

    def varint(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        return varint(number << 3 | 2) + varint(len(value)) + value

    graph = field(2, b"g")
    for i, location in enumerate(locations):
        tensor = field(1, 4) + field(2, 1) + field(8, b"w%d" % i)
        for key, value in [(b"location", location.encode()), (b"length", b"16")]:
            tensor += field(13, field(1, key) + field(2, value))
        graph += field(5, tensor + field(14, 1))
    return field(1, 8) + field(7, graph) + field(8, field(2, 17))
