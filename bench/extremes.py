"""Files with a chosen number of one thing, for limits.py. Each writer takes a path and a count."""

import io
import json
import random
import struct
import tarfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

BYTE_ENTRY = '"t{0}":{{"dtype":"U8","shape":[1],"data_offsets":[{1},{2}]}}'


def safetensors_bytes(entries: Iterable[str], payload: int, header_size: int = 0) -> bytes:
    header = f"{{{','.join(entries)}}}".encode().ljust(header_size)
    return struct.pack("<Q", len(header)) + header + bytes(payload)


def safetensors_tensors(path: Path, count: int) -> None:
    entries = (BYTE_ENTRY.format(i, i, i + 1) for i in range(count))
    path.write_bytes(safetensors_bytes(entries, count))


def safetensors_header(path: Path, size: int) -> None:
    count = size // 75
    entries = (BYTE_ENTRY.format(i, i, i + 1) for i in range(count))
    path.write_bytes(safetensors_bytes(entries, count, size))


def safetensors_rank(path: Path, rank: int) -> None:
    entry = BYTE_ENTRY.format(0, 0, 1).replace("[1]", str([1] * rank))
    path.write_bytes(safetensors_bytes([entry], 1))


def shards(path: Path, count: int) -> None:
    for i in range(count):
        data = safetensors_bytes([BYTE_ENTRY.format(i, 0, 1)], 1)
        path.with_name(f"{i}.safetensors").write_bytes(data)
    path.write_text(json.dumps({"weight_map": {f"t{i}": f"{i}.safetensors" for i in range(count)}}))


def add_shards(archive: tarfile.TarFile, count: int) -> None:
    index = {"weight_map": {f"t{i}": f"{i}.safetensors" for i in range(count)}}
    members = {
        f"{i}.safetensors": safetensors_bytes([BYTE_ENTRY.format(i, 0, 1)], 1) for i in range(count)
    }
    # Noise, so that the archive grows as one of weights does.
    members |= {f"{i}.dat": b"\xff" + random.randbytes(32 << 10) for i in range(count)}
    members["model.safetensors.index.json"] = json.dumps(index).encode()
    for name, data in sorted(members.items()):
        info = tarfile.TarInfo(name)
        info.size = len(data)
        archive.addfile(info, io.BytesIO(data))


def shards_in_gzip(path: Path, count: int) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        add_shards(archive, count)


def shards_in_xz(path: Path, count: int) -> None:
    with tarfile.open(path, "w:xz", preset=0) as archive:
        add_shards(archive, count)


def gguf_text(text: str) -> bytes:
    return struct.pack("<Q", len(text)) + text.encode()


def write_gguf(path: Path, key: str, value: bytes, tensors: int = 0) -> None:
    shape = struct.pack("<IQI", 1, 8, 0)
    table = b"".join(gguf_text(f"t{i}") + shape + struct.pack("<Q", 32 * i) for i in range(tensors))
    head = b"GGUF" + struct.pack("<IQQ", 3, tensors, 1) + gguf_text(key) + value + table
    path.write_bytes(head + bytes(-len(head) % 32 + 32 * tensors))


def gguf_tensors(path: Path, count: int) -> None:
    write_gguf(path, "general.architecture", struct.pack("<I", 8) + gguf_text("test"), count)


def gguf_tokens(path: Path, count: int) -> None:
    tokens = b"".join(gguf_text(f"token{i}") for i in range(count))
    write_gguf(path, "tokenizer.ggml.tokens", struct.pack("<IIQ", 9, 8, count) + tokens)


def gguf_depth(path: Path, depth: int) -> None:
    nested = struct.pack("<IQ", 9, 1) * (depth - 1) + struct.pack("<IQ", 0, 0)
    write_gguf(path, "nested", struct.pack("<I", 9) + nested)


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def proto_field(number: int, body: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(body)) + body


def onnx_tensors(path: Path, count: int) -> None:
    one_byte = b"\x08\x01\x10\x02" + proto_field(9, b"\0")
    tensors = (proto_field(5, one_byte + proto_field(8, b"t%d" % i)) for i in range(count))
    graph = proto_field(2, b"g") + b"".join(tensors)
    path.write_bytes(b"\x08\x08" + proto_field(7, graph) + proto_field(8, b"\x10\x11"))


def pickled_text(text: str) -> bytes:
    return b"X" + struct.pack("<I", len(text)) + text.encode()


# Leaves in the memo: 0 the function, 1 the storage class, 2 the hooks' class.
TORCH_GLOBALS = (
    b"ctorch._utils\n_rebuild_tensor_v2\nq\x000ctorch\nByteStorage\nq\x010"
    b"ccollections\nOrderedDict\nq\x020"
)


def pickled_tensor(storage: int = 0, length: int = 1) -> bytes:
    """`length` times the one byte of its storage."""
    key = pickled_text("storage") + b"h\x01" + pickled_text(str(storage)) + pickled_text("cpu")
    return b"h\x00((" + key + b"K\x01tQK\x00L%d\n\x85K\x00\x85\x89h\x02)RtR" % length


def write_checkpoint(path: Path, value: bytes, storages: int = 1) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("m/data.pkl", b"\x80\x02" + TORCH_GLOBALS + value + b".")
        archive.writestr("m/byteorder", "little")
        for i in range(storages):
            archive.writestr(zipfile.ZipInfo(f"m/data/{i}"), b"\1")


def checkpoint_tensors(path: Path, count: int) -> None:
    items = b"".join(pickled_text(f"t{i}") + pickled_tensor(i) for i in range(count))
    write_checkpoint(path, b"(" + items + b"d", count)


def shared_references(path: Path, count: int) -> None:
    """One tensor under `count` names: a list of one list of a thousand, again and again."""
    rows, rest = divmod(count, 1000)
    row = pickled_tensor() + b"q\x030(" + b"h\x03" * 1000 + b"lq\x040"
    write_checkpoint(path, row + b"(" + b"h\x04" * rows + b"h\x03" * rest + b"l")


def doubling_references(path: Path, count: int) -> None:
    """`count` lists without tensors. Each holds the one before it twice, in chains of 500."""
    chain = b"K\x01\x85" + b"2\x86" * 499
    write_checkpoint(path, b"(" + pickled_tensor() + chain * (count // 500) + b"l")


def long_key_paths(path: Path, count: int) -> None:
    """`count` names, each of 100 keys of 10 letters."""
    leaves = pickled_tensor() + b"q\x030(" + b"h\x03" * count + b"l"
    write_checkpoint(path, (b"}" + pickled_text("k" * 10)) * 100 + leaves + b"s" * 100)


def name_length(path: Path, length: int) -> None:
    write_checkpoint(path, b"}" + pickled_text("k" * length) + pickled_tensor() + b"s")


def zero_stride(path: Path, length: int) -> None:
    write_checkpoint(path, pickled_tensor(length=length))


def pickle_depth(path: Path, depth: int) -> None:
    path.write_bytes(b"\x80\x02N" + b"\x85" * depth + b".")


def pickle_lists(path: Path, count: int) -> None:
    path.write_bytes(b"\x80\x02(" + b"]" * count + b"l.")


def pickle_nones(path: Path, count: int) -> None:
    path.write_bytes(b"\x80\x02(" + b"N" * count + b"l.")
