"""What the reference readers make of files. Nothing here unpickles.

Reads lines of JSON, [reader, path], and answers each with a line. A reader may crash, so each
file is read in a child process.
"""

import ctypes
import hashlib
import io
import json
import os
import pickletools
import re
import resource
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import onnx
import safetensors

GGML = ctypes.CDLL(str(Path(sys.prefix) / "lib/libggml-base.so"))
MARK = object()


def described(shape, data):
    return [list(shape), hashlib.sha256(data).hexdigest()]


def described_array(array):
    native = array.astype(array.dtype.newbyteorder("="))
    return described(
        array.shape, (native.view("u1") != 0 if native.dtype == bool else native).tobytes()
    )


def read_safetensors(path):
    tensors = {}
    for name, tensor in safetensors.deserialize(path.read_bytes()):
        data = bytes(map(bool, tensor["data"])) if tensor["dtype"] == "BOOL" else tensor["data"]
        tensors[name] = described(tensor["shape"], data)
    return {"tensors": tensors}


def ggml(name, result, *arguments):
    function = getattr(GGML, name)
    function.restype = result
    return function(*arguments)


class GgufParameters(ctypes.Structure):
    _fields_ = [("no_alloc", ctypes.c_bool), ("context", ctypes.c_void_p)]


def read_gguf(path):
    log = path.with_name("ggml.log")
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    address = ggml("gguf_init_from_file", ctypes.c_void_p, bytes(path), GgufParameters(True, None))
    if not address:
        raise ValueError(log.read_text(errors="replace"))
    file, data, tensors = ctypes.c_void_p(address), path.read_bytes(), {}
    start = ggml("gguf_get_data_offset", ctypes.c_size_t, file)
    for i in map(ctypes.c_int64, range(ggml("gguf_get_n_tensors", ctypes.c_int64, file))):
        name = ggml("gguf_get_tensor_name", ctypes.c_char_p, file, i)
        offset = start + ggml("gguf_get_tensor_offset", ctypes.c_size_t, file, i)
        size = ggml("gguf_get_tensor_size", ctypes.c_size_t, file, i)
        # ggml tells no shape without building a graph; the size stands for it.
        tensors[name.decode(errors="surrogateescape")] = described([], data[offset : offset + size])
    return {"tensors": tensors}


def read_onnx(path):
    model = onnx.load(path, format="protobuf")
    tensors = {}
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.STRING or not tensor.name:
            continue
        array = onnx.numpy_helper.to_array(tensor)
        name = (
            tensor.name
            if isinstance(tensor.name, str)
            else tensor.name.decode(errors="surrogateescape")
        )
        # The bits that pad a last byte are no element, so packed types compare as numbers.
        is_packed = re.match(r"u?int[24]|float[46]_", array.dtype.name)
        tensors[name] = (
            [*described_array(array.astype("f4")), "F32"] if is_packed else described_array(array)
        )
    return {"some tensors": tensors}


def imports_of(stream):
    """Follows the stack only as far as it takes to know the operands of STACK_GLOBAL."""
    stack, memo = [], {}
    for opcode, argument, _ in pickletools.genops(stream):
        if opcode.name in ("GLOBAL", "INST"):
            yield argument.split(" ", 1)
        elif opcode.name == "STACK_GLOBAL":
            yield [None if operand is MARK else operand for operand in (stack[-2], stack[-1])]
        elif opcode.name.startswith("EXT") or (opcode.name == "PROTO" and argument > 5):
            raise ValueError(f"no unpickler gets past {opcode.name} {argument}")
        if opcode.name == "MEMOIZE" or opcode.name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif opcode.name == "DUP" or opcode.name.endswith("GET"):
            stack.append(stack[-1] if argument is None else memo[argument])
        else:
            taken = opcode.stack_before
            if pickletools.markobject in taken:
                while stack.pop() is not MARK:
                    pass
                taken = taken[: taken.index(pickletools.markobject)]
            for _ in taken:
                if stack.pop() is MARK and opcode.name != "POP":
                    raise ValueError("stack underflow")
            value = (
                MARK if opcode.name == "MARK" else argument if isinstance(argument, str) else None
            )
            stack += [value] * len(opcode.stack_after)


def are_names(pair):
    """Bytes after a pickle count as an import only if they spell two dotted names."""
    return all(isinstance(name, str) and re.fullmatch(r"[\w.-]+", name) for name in pair)


def scan(data, pickles):
    """The imports that come before an error count too, since an unpickler makes them."""
    stream, imports = io.BytesIO(data), []
    for number in range(pickles):
        try:
            if stream.tell() < len(data):
                imports.extend(
                    pair for pair in imports_of(stream) if number == 0 or are_names(pair)
                )
        except (ValueError, IndexError, KeyError) as error:
            return {"imports": imports, "refusal": f"pickle {number}: {error}"}
    return {"imports": imports}


def read_pickle(path):
    return scan(path.read_bytes(), pickles=1000)


def read_legacy(path):
    return scan(path.read_bytes(), pickles=5)


def read_torch_zip(path):
    with zipfile.ZipFile(path) as archive:
        members = {info.filename: archive.read(info) for info in archive.infolist()}
    (pickled,) = (
        data
        for name, data in members.items()
        if re.fullmatch(r"([^/]*[/\\])?data\.pkl", name, re.I)
    )
    with zipfile.ZipFile(copy := path.with_name("as-zipfile-reads-it.pt"), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return scan(pickled, pickles=1) | {"copy": str(copy)}


def described_numbers(name, array):
    """Strings are no tensors, and a record gives one for each field."""
    if not isinstance(array, np.ndarray) or array.dtype.kind in "US":
        return {}
    if array.dtype.names is None:
        return {name: described_array(array)}
    fields = (described_numbers(f"{name}.{key}", array[key]) for key in array.dtype.names)
    return {key: value for field in fields for key, value in field.items()}


def read_npz(path):
    with np.load(path, allow_pickle=False) as archive:
        members = [described_numbers(name, archive[name]) for name in archive.files]
    return {"tensors": {key: value for member in members for key, value in member.items()}}


def read_npy(path):
    return {"some tensors": described_numbers("tensor", np.load(path, allow_pickle=False))}


def answer(reader, path):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        return globals()[f"read_{reader}"](Path(path))
    except BaseException as error:
        return {"refusal": f"{type(error).__name__}: {error}"}


def main():
    warnings.simplefilter("ignore")
    # Some readers print.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            print(json.dumps(answer(*json.loads(line))), file=answers, flush=True)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            print(json.dumps({"refusal": "crashed"}), file=answers, flush=True)


if __name__ == "__main__":
    main()
