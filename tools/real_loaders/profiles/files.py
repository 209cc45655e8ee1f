"""Takes a sample apart into the parts that can be changed, and puts these together again."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import lz4.frame
import numpy as np

from real_loaders.profiles import documents, graph, numbers, picking, pickles
from real_loaders.profiles.graph import Node

CODECS: dict[bytes, Any] = {
    b"\x78": zlib,
    b"\x1f\x8b": gzip,
    b"BZh": bz2,
    b"\xfd7zXZ": lzma,
    b"\x5d\0": lzma,
    b"\x04\x22\x4d\x18": lz4.frame,
}
# How likely a change is made to each kind of part. One to a `zip` concerns its members.
WEIGHTS = {"pickle": 12.0, "json": 12.0, "script": 12.0, "array": 2.0, "bytes": 0.5, "zip": 0.5}


@dataclass
class Part:
    kind: str
    value: Any
    head: bytes = b""  # The bytes up to a pickle's first opcode, or the magic number of a codec.


def take_apart(name: str, data: bytes) -> Part:
    if data.startswith(b"PK\3\4") and not name.endswith(".distcp"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {each: take_apart(each, archive.read(each)) for each in archive.namelist()}
        return Part("zip", members)
    if name.endswith(".json"):
        return Part("json", json.loads(data))
    if name.endswith(".py"):
        return Part("script", data)
    if name.endswith(".npy") and b"'|O'" not in data[:128]:
        return Part("array", np.load(io.BytesIO(data)))
    if name.endswith(".joblib"):
        for magic, codec in CODECS.items():
            if data.startswith(magic):
                return Part("codec", take_apart(name, codec.decompress(data)), magic)
    if name.endswith((".pkl", ".joblib", ".metadata", ".npy")):
        start = data.index(b"\n") + 1 if name.endswith(".npy") else 0
        return Part("pickle", graph.read(io.BytesIO(data[start:])), data[: start + 2])
    return Part("bytes", data)


def put_together(part: Part) -> bytes:
    file = io.BytesIO()
    if part.kind == "zip":
        with zipfile.ZipFile(file, "w") as archive:
            for name, member in part.value.items():
                archive.writestr(zipfile.ZipInfo(name), put_together(member))
    elif part.kind == "json":
        file.write(json.dumps(part.value).encode())
    elif part.kind == "array":
        np.save(file, part.value)
    elif part.kind == "codec":
        options = {b"\x1f\x8b": {"mtime": 0}, b"\x5d\0": {"format": lzma.FORMAT_ALONE}}
        file.write(
            CODECS[part.head].compress(put_together(part.value), **options.get(part.head, {}))
        )
    elif part.kind == "pickle":
        file.write(part.head + graph.write(part.value)[2:])
    else:
        file.write(part.value)
    return file.getvalue()


def read(path: Path) -> dict[str, Part]:
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return {each.name: take_apart(each.name, each.read_bytes()) for each in paths}


def parts_of(files: dict[str, Part]) -> Iterator[Part]:
    for part in files.values():
        yield part.value if part.kind == "codec" else part
        if part.kind == "zip":
            yield from parts_of(part.value)


def graphs_of(files: dict[str, Part]) -> Iterator[Node]:
    return (part.value for part in parts_of(files) if part.kind == "pickle")


def change_members(rng: Random, members: dict[str, Part]) -> None:
    name, other = picking.pick(rng, list(members)), rng.choice(list(members))
    how = rng.choice(["drop", "swap", "case", "rival", "import"])
    importing = Part("bytes", b"cos\ngetcwd\n)R.")
    if how == "drop":
        del members[name]
    elif how == "swap":
        members[name], members[other] = members[other], members[name]
    elif how == "case":
        root, slash, rest = name.partition("/")
        members[root + slash + rest.upper()] = rng.choice([members[other], importing])
    elif how == "rival":
        added = rng.choice(
            ["data.pkl", "constants.pkl", "bytecode.pkl", "models/b.json", "version"]
        )
        members[f"{name.partition('/')[0]}/{added}"] = rng.choice([members[other], importing])
    else:
        members[name] = importing


def change_span(rng: Random, data: bytes) -> bytes:
    """Gives one save of a distributed checkpoint an import, or moves those behind it."""
    at = data.find(b"\x80\x02", rng.randrange(len(data)))
    if at < 0:
        raise picking.Inapplicable
    added = rng.choice([b"cos\ngetcwd\n)R.", b"\x80\x02N."])
    return data[:at] + added + data[at + rng.choice([0, len(added), len(added)]) :]


def mutate(
    rng: Random, files: dict[str, Part], pool: pickles.Pool, focus: Collection[picking.Name]
) -> str:
    """Makes one change, and says which."""
    parts = list(parts_of(files))
    (part,) = rng.choices(parts, [weight(part) for part in parts])
    if part.kind == "pickle":
        return pickles.mutate(rng, part.value, pool, focus)
    if part.kind == "json":
        return documents.change(rng, part.value, pool.globals)
    if part.kind == "array":
        how = rng.choice(list(numbers.ARRAY_CHANGES))
        part.value = numbers.ARRAY_CHANGES[how](rng, part.value)
        return f"member:{how}"
    if part.kind == "script":
        part.value = documents.change_script(rng, part.value)
    elif part.kind == "zip":
        change_members(rng, part.value)
    elif part.value.startswith(b"PK") and rng.random() < 0.5:
        part.value = change_span(rng, part.value)
        return "span"
    else:
        part.value = numbers.raw(rng, part.value)
    return part.kind


def weight(part: Part) -> float:
    if part.kind == "bytes" and len(part.value) > 1000:
        return 4  # All the spans of a distributed checkpoint.
    if part.kind == "json" and len(part.value) == 1:
        return 3  # A table of weights, beside the much larger program.
    return WEIGHTS[part.kind]
