"""Makes one change to one of a model's files, mostly to its structure."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import h5py
import msgpack
import numpy as np

from real_loaders.frameworks import bundles, keras_json, protobuf
from real_loaders.frameworks.paths import OUTSIDE, PATHS
from real_loaders.inputs.mutate import mutate
from real_loaders.profiles import documents, numbers
from real_loaders.profiles.picking import Inapplicable, pick

Changed = tuple[bytes, str]  # The file, and what was done to it.
NUMPY_TYPES = "bool uint8 int16 int32 uint32 float16 bfloat16 float32 float64 >f4 f4 float V4 O"
XML_TYPES = "f16 bf16 f32 f64 i4 i8 i32 i64 u1 u4 u8 boolean string FP32 dynamic Const Constant"


def change_word(rng: Random, data: bytes) -> Changed:
    """Keeps every address valid. Most of an HDF5 file is padding, so it aims near other bytes."""
    size = rng.choice([1, 1, 2, 4, 8])
    used = [each.start() for each in re.finditer(rb"[^\0]", data)]
    at, other = (
        max(0, pick(rng, used) + rng.choice([0, 0, 1, -1, 4])) // size * size for _ in "ab"
    )
    old = data[at : at + size]
    number = numbers.integer(rng, int.from_bytes(old, "little")) % 256**size
    new = rng.choice([number.to_bytes(size, "little")] * 3 + [data[other : other + size]])
    return data[:at] + new + data[at + size :], "word"


def change_msgpack(rng: Random, data: bytes) -> Changed:
    """A map is held as a list of pairs behind a tag, so that a key can repeat or be no text."""

    def pack(value: Any) -> bytes:
        if not isinstance(value, list):
            return bytes(msgpack.packb(value))
        if value[:1] == ["<ext>"] and len(value) == 3:
            return pack(msgpack.ExtType(value[1], pack(value[2])))
        if value[:1] == ["<map>"]:
            head = msgpack.Packer().pack_map_header(len(value) - 1)
            items = [each for pair in value[1:] for each in pair]
        else:
            head, items = msgpack.Packer().pack_array_header(len(value)), value
        return bytes(head) + b"".join(map(pack, items))

    def unpack(packed: bytes) -> Any:
        return msgpack.unpackb(
            packed,
            strict_map_key=False,
            ext_hook=lambda code, inner: ["<ext>", code, unpack(inner)],
            object_pairs_hook=lambda pairs: ["<map>", *map(list, pairs)],
        )

    try:
        tree = unpack(data)
        everywhere = list(documents.places(tree))
        (holder, at), (other, there) = pick(rng, everywhere), rng.choice(everywhere)
        value, how = holder[at], rng.choice(["value"] * 4 + ["graft", "drop", "repeat"])
        if how == "drop":
            del holder[at]
        elif how == "repeat":
            holder.insert(at, rng.choice([value, rng.choice(holder)]))
        elif how == "graft" or not isinstance(value, str | bytes | int):
            holder[at] = unpack(pack(other[there]))
        elif isinstance(value, str):
            key = rng.choice(["", "0", "1", "a.b", "shape", "__msgpack_chunked_array__", 0])
            holder[at] = rng.choice([key, value.encode(), rng.choice(NUMPY_TYPES.split())])
        elif isinstance(value, bytes):
            holder[at] = rng.choice([value[:-1], value * 2, value.decode("latin-1")])
        else:
            holder[at] = numbers.number(rng, value)
        return pack(tree), f"{how}:{type(value).__name__}"
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise Inapplicable from None


def change_hdf5(rng: Random, data: bytes) -> Changed:
    """libhdf5 runs unconfined here, so it is given only files that it wrote."""
    with h5py.File(buffer := io.BytesIO(data), "r+") as file:
        names = ["/"]
        file.visit(names.append)
        target = rng.choice(names)
        array = np.arange(12).reshape(3, 4).astype(rng.choice([*numbers.DTYPES[:-1], ">f2"]))
        additions: dict[str, Callable[[], Any]] = {
            "soft_link": lambda: h5py.SoftLink(rng.choice([target, "/added", "/absent"])),
            "hard_link": lambda: file[target],
            "external_link": lambda: h5py.ExternalLink(OUTSIDE, "/"),
            "named_type": lambda: array.dtype,
            "array": lambda: array,
        }
        settings: dict[str, dict[str, Any]] = {
            "unwritten": {"fillvalue": 1},
            "partly_written": {"chunks": (2, 3), "fillvalue": rng.choice([0, 1])},
            "compressed": {"compression": rng.choice(["gzip", "lzf"]), "shuffle": True},
            "external": {"external": [(OUTSIDE, 0, 128)]},
        }
        configurations = [key for key in ("model_config", "training_config") if key in file.attrs]
        how = rng.choice([*additions, *settings, "attribute", *configurations * 15])
        if how in additions:
            file["added"] = additions[how]()
        elif how in settings:
            dataset = file.create_dataset("added", array.shape, array.dtype, **settings[how])
            if how in ("partly_written", "compressed"):
                dataset[:2] = array[:2]
        elif how == "attribute":
            if getattr(file[target], "is_virtual", False):
                raise Inapplicable  # It would record the time, so no seed would fix the mutant.
            file[target].attrs["dtype"] = rng.choice(["bfloat16", array, h5py.Empty("f4")])
        else:
            text, change = keras_json.change(rng, file.attrs[how].encode())
            file.attrs[how], how = rng.choice([text.decode(), np.bytes_(text)]), change
    return buffer.getvalue(), how


def change_archive(rng: Random, data: bytes) -> Changed:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # Each codec has errors of its own.
        raise Inapplicable from None
    name = pick(rng, [*members, *["config.json"] * 4 * ("config.json" in members)])
    changed, how = (keras_json.change if name.endswith(".json") else change_word)(
        rng, members[name]
    )
    if rng.random() < 0.15:
        name = rng.choice([f"./{name}", name.upper(), f"a/{name}", "model.weights.npz", OUTSIDE])
        how = "rival"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for each, contents in (members | {name: changed}).items():
            archive.writestr(zipfile.ZipInfo(each), contents)
    return buffer.getvalue(), how


def fields_of(value: Any) -> Iterator[tuple[Any, str]]:
    for name, field in getattr(value, "__dict__", {}).items():
        yield value, name
        for child in field if isinstance(field, list) else [field]:
            yield from fields_of(child)


def change_tflite(rng: Random, data: bytes) -> Changed:
    import flatbuffers
    from ai_edge_litert.schema_py_generated import ModelT

    everywhere = list(fields_of(model := ModelT.InitFromPackedBuf(data, 0)))
    field = rng.choice(sorted({name for _, name in everywhere}))
    holder = rng.choice([holder for holder, name in everywhere if name == field])
    value = getattr(holder, field)
    if field == "customCode":
        value = f"Flex{rng.choice(protobuf.UNLISTED_OPERATIONS)}"
    elif isinstance(value, int):
        value = rng.choice([numbers.integer(rng, int(value)), 32])  # 32 is a custom operator.
    elif isinstance(value, bytes):
        value = rng.choice([None, b"", value + b"\0a", b"twin", rng.choice(PATHS)])
    elif isinstance(value, np.ndarray):
        value = rng.choice([numbers.element, numbers.shape])(rng, value).ravel()
    elif isinstance(value, list) and value:
        value = rng.choice([value[1:], value[::-1], [*value, rng.choice(value)]])
    else:
        raise Inapplicable
    setattr(holder, field, value)
    builder = flatbuffers.Builder()
    try:
        builder.Finish(model.Pack(builder), b"TFL3")
    except TypeError:  # The number does not fit.
        raise Inapplicable from None
    return bytes(builder.Output()), field


def change_xml(rng: Random, data: bytes) -> Changed:
    text = data.decode("latin-1")
    found = list(re.finditer(r'(\w+)="([^"]*)"', text))
    name = pick(rng, sorted({each[1] for each in found}))
    alike = [each for each in found if each[1] == name]
    match, other = rng.choice(alike), rng.choice(alike)[2]
    how = rng.choice(["value"] * 3 + ["spelling"] * 3 + ["rival", "drop", "element"])
    start, end, value = match.start(), match.end(), match[2]
    if how == "value":
        nearby = re.sub(r"\d{1,9}", lambda n: str(numbers.integer(rng, int(n[0]))), value, count=1)
        new = f'{name}="{rng.choice([nearby, nearby, other, rng.choice(XML_TYPES.split())])}"'
    elif how == "spelling":
        forms = [
            " {}",
            "{} ",
            "+{}",
            "0{}",
            "0x{}",
            "{}.0",
            "{},",
            "{}e1",
            "\t{}",
            "{}&#0;",
            "[{}]",
        ]
        escaped = "".join(f"&#{ord(each)};" for each in value)
        new = f'{name}="{rng.choice([rng.choice(forms).format(value), escaped, value.upper()])}"'
    elif how == "element":
        start, end = text.rfind("<", 0, start), text.find(">", end) + 1
        tag = text[start:end]
        rival = tag.replace(match[0], f'{name}="{other}"')
        around = rng.choice(["{}", "{}", "<!--{}-->", "<![CDATA[{}]]>", "<a>{}</a>", "<?a {}?>"])
        new = "".join(rng.sample([around.format(rival), tag], 2))
    else:
        rival = f'{rng.choice([name, name.upper(), f"a:{name}"])}="{other}"'
        new = " ".join(rng.sample([rival, match[0]], 2)) if how == "rival" else ""
    return (text[:start] + new + text[end:]).encode("latin-1"), f"{how}:{name}"


# These take any bytes.
BY_EXTENSION: dict[str, Callable[[Random, bytes], Changed]] = {
    "msgpack": change_msgpack,
    "keras": change_archive,
    "json": keras_json.change,
    "xml": change_xml,
    **dict.fromkeys(["pb", "meta", "mlmodel"], protobuf.change),
}
# These trust their input, so they get only what a framework wrote.
FOR_SAMPLES = {"h5": change_hdf5, "tflite": change_tflite}


def change(rng: Random, files: dict[str, bytes], is_sample: bool) -> str:
    """Changes one of the files, and says how."""
    changes = BY_EXTENSION | (FOR_SAMPLES if is_sample else {})
    structured = {*BY_EXTENSION, *FOR_SAMPLES, "index"}
    weights = [5 if name.rpartition(".")[2] in structured else 1 for name in files]
    (name,) = rng.choices(list(files), weights)
    stem, _, extension = name.rpartition(".")
    chance, data = rng.random(), files[name]
    if chance < 0.08:
        files[name], how = mutate(rng, data), "bytes"
    elif extension == "index":
        files[name], how = bundles.change(rng, data, files.get(f"{stem}.data-00000-of-00001", b""))
    elif extension in changes and chance > (0.4 if extension in FOR_SAMPLES else 0.15):
        files[name], how = changes[extension](rng, data)
    else:
        files[name], how = change_word(rng, data)
    return f"{extension}:{how}"
