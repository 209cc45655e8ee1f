"""Runs the command line, and makes the small files that the tests give it."""

import contextlib
import fcntl
import hashlib
import io
import json
import os
import resource
import struct
import subprocess
import termios
import zipfile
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


def on_terminal(folder, *arguments, columns=80):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    output = b""
    with subprocess.Popen(
        [BINARY, *arguments], stdout=theirs, stderr=theirs, cwd=folder, env=environment
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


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


def checkpoint(tensors, prelude=b""):
    """What torch.save writes for F32 vectors. Names that have one array share a storage."""

    def text(value):
        return b"X" + struct.pack("<I", len(value)) + value.encode()

    storages, items = {}, b""
    for name, array in tensors.items():
        key, _ = storages.setdefault(id(array), (str(len(storages)), array))
        count = b"J" + struct.pack("<i", array.size)
        storage = text("storage") + b"ctorch\nFloatStorage\n" + text(key) + text("cpu") + count
        items += text(name) + b"ctorch._utils\n_rebuild_tensor_v2\n((" + storage + b"tQK\0"
        items += count + b"\x85K\1\x85\x89ccollections\nOrderedDict\n)RtR"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("m/data.pkl", b"\x80\x02" + prelude + b"}(" + items + b"u.")
        archive.writestr("m/byteorder", "little")
        archive.writestr("m/version", "3\n")
        for key, array in storages.values():
            archive.writestr(f"m/data/{key}", array.tobytes())
    return out.getvalue()


def index(**shard_of):
    return json.dumps({"weight_map": shard_of}).encode()


def npz(save=np.savez, **tensors):
    out = io.BytesIO()
    save(out, **tensors)
    return out.getvalue()


def gguf_string(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def gguf_value(value):
    """Text, a list of texts, or a number as its type's id, its struct code and itself."""
    if isinstance(value, str):
        return struct.pack("<I", 8) + gguf_string(value)
    if isinstance(value, list):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(gguf_string, value))
    return struct.pack("<I" + value[1], value[0], value[2])


def gguf_file(metadata, tensors, alignment=32):
    """`tensors` maps each name to its bytes, its ggml type and its number of elements."""
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    head += b"".join(gguf_string(key) + gguf_value(value) for key, value in metadata.items())
    data = b""
    for name, (payload, ggml_type, elements) in tensors.items():
        head += gguf_string(name) + struct.pack("<IQIQ", 1, elements, ggml_type, len(data))
        data += payload + bytes(-len(payload) % alignment)
    return head + bytes(-len(head) % alignment) + data


def gguf(name="w", payload=ONES_AS_BYTES, ggml_type=0, elements=4, split=None, template=None):
    """One tensor. `split` is the part's index and the number of parts."""
    metadata = {"general.architecture": "test"}
    if template:
        metadata["tokenizer.chat_template"] = template
    if split:
        metadata["split.no"] = (2, "H", split[0])
        metadata["split.count"] = (2, "H", split[1])
        metadata["split.tensors.count"] = (5, "i", split[1])
    return gguf_file(metadata, {name: (payload, ggml_type, elements)})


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
