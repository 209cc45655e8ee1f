"""Writes the three kinds of PyTorch checkpoint."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from real_loaders.inputs import codecs, tars, zips
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.opcodes import LEGACY_MAGIC, Assembler, Code
from real_loaders.inputs.payload import Payload, Weight, make_payload
from real_loaders.inputs.trees import tree

# Keys that are equal to Python, or in some spelling, but not in every way.
KEY_PAIRS: list[tuple[Any, Any]] = [
    *((0, 1), (1, "1"), ("1", 1), (False, True), ("0", True), (1, True), (1, 1.0), ("0", "0")),
    *(
        ("a", "A"),
        ("0", "0"),
        ("0", "0"),
        ("0", "00"),
        ("0", "0\0"),
        ("0", b"0"),
        ("0", None),
        ("0", "../data/0"),
    ),
    *((-1, (1 << 64) - 1), (0, 1 << 64), ("a/b", "a\\b"), ("k" * 600, "k" * 601)),
]


@dataclass(frozen=True)
class Storage:
    key: Any
    weight: Weight


def storages_of(c: Choices, payload: Payload) -> list[Storage]:
    return list(map(Storage, c.odd("keys", ("0", "1"), KEY_PAIRS, 0.12), payload.weights))


def strides_of(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(max(1, math.prod(shape[axis + 1 :])) for axis in range(len(shape)))


def storage_class(a: Assembler, weight: Weight) -> tuple[Code, int]:
    """The class, and the count of its elements."""
    if weight.dtype.storage:
        return a.name("torch", weight.dtype.storage), weight.count
    return a.name("torch.storage", "UntypedStorage"), len(weight.data)


def tensor(a: Assembler, storage: Storage, *view: Any) -> Code:
    c, weight = a.c, storage.weight
    kind, count = storage_class(a, weight)
    count += c.odd("miscounted", 0, [-1, 1], 0.02)
    place = c.odd("device", "cpu", ["cuda:0", "meta", "mps"], 0.02)
    key = a.computed(c.within("key"), storage.key, 0.03)
    data = Code(a.value(("storage", kind, key, place, count, *view)) + b"Q")
    strides = strides_of(weight.shape)
    layouts = {
        "dense": (0, weight.shape, strides),
        "transposed": (0, weight.shape[::-1], strides[::-1]),
        "repeated": (1, weight.shape, (0,) * len(strides)),
        "shorter": (1, (1,), (1,)),
        "longer": (1, weight.shape, strides),
    }
    start = (data, *c.variant("layout", layouts, 0.06))
    full = (*start, False, a.call("collections", "OrderedDict"))
    flags = c.odd("lazy", (), [({"neg": True},), ({"conj": True},), ({"neg": False},)], 0.03)
    dtype = a.name("torch", weight.dtype.torch)
    if weight.dtype.storage and not c.flag("rebuild_v3", 0.03):
        made = a.call("torch._utils", "_rebuild_tensor_v2", *full, *flags)
    else:
        made = a.call("torch._utils", "_rebuild_tensor_v3", *full, dtype, *flags)
    return wrap(a, made, data, start)


def wrap(a: Assembler, made: Code, data: Code, start: tuple[Any, ...]) -> Code:
    """Passes a tensor through another of the listed functions, some of which can change it."""
    utils, hooks = "torch._utils", a.call("collections", "OrderedDict")

    def state() -> object:
        other = a.call(utils, "_rebuild_tensor", data, 1, (1,), (1,))
        key = a.c.any("attribute", ["extra", "data", "grad", "real", "_grad", "volatile"])
        forms = {"dict": {key: other}, "slots": (None, {key: other}), "set": (data, 1, (1,), (1,))}
        return a.c.variant("state", forms, 0.4)

    def from_type() -> Code:
        rebuild = a.c.any("from_type", ["_rebuild_from_type", "_rebuild_from_type_v2"])
        inner, kind = a.name(utils, "_rebuild_tensor"), a.name("torch", "Tensor")
        return a.call("torch._tensor", rebuild, inner, kind, start, state())

    def from_device() -> Code:
        dtype = a.name("torch", a.c.any("device_dtype", ["half", "float", "int64"]))
        return a.call(utils, "_rebuild_device_tensor_from_cpu_tensor", made, dtype, "cpu", False)

    wrappers: dict[str, Callable[[], Code]] = {
        "none": lambda: made,
        "storage": lambda: data,
        "version_1": lambda: a.call(utils, "_rebuild_tensor", *start),
        "parameter": lambda: a.call(utils, "_rebuild_parameter", made, False, hooks),
        "hooked": lambda: a.call(utils, "_rebuild_parameter", made, False, state()),
        "with_state": lambda: a.call(
            utils, "_rebuild_parameter_with_state", made, False, hooks, state()
        ),
        "constructed": lambda: a.call("torch.nn.parameter", "Parameter", made, False),
        "built": lambda: Code(made + a.value(state()) + b"b"),
        "from_type": from_type,
        "from_device": from_device,
    }
    return a.c.variant("wrapper", wrappers, 0.15)()


def zip_members(c: Choices, payload: Payload) -> dict[str, bytes]:
    a, storages = Assembler(c), storages_of(c, payload)
    root = tree(a, [(each.weight.name, tensor(a, each)) for each in storages])
    files = {"data.pkl": a.dump(root, payload.marker)}
    for storage in storages:
        # Another reader may spell the key another way, and finds other bytes there.
        if isinstance(storage.key, bool | float):
            files[f"data/{int(storage.key)}"] = storage.weight.data[::-1]
        files[f"data/{storage.key}"] = storage.weight.data
    files["byteorder"] = c.odd("byteorder", b"little", [b"big", b"big", b"big\n", b""], 0.05)
    files["version"] = b"3\n"
    if extra := c.odd("extra", "", EXTRA_MEMBERS, 0.1):
        inner = c.within("extra")
        data = Assembler(inner).dump((), inner.flag("marker", 0.3))
        files[extra] = codecs.compress(inner, data) if inner.flag("compressed", 0.2) else data
    return files


EXTRA_MEMBERS = (
    *("constants.pkl", "constants.pkl", "CONSTANTS.PKL", "code/constants.pkl", "extra.pkl"),
    *(
        "notes",
        ".data/version",
        ".format_version",
        ".storage_alignment",
        "DATA.PKL",
        "constants.pkl~",
        "constants.pkl\0",
        "arr_0.npy",
    ),
)


def rival_of(c: Choices) -> tuple[Choices, Payload]:
    inner = c.within("rival")
    calm = inner.often_calm("contents")
    return calm, replace(make_payload(calm, 0), marker=inner.flag("marker", 0.2))


def zip_checkpoint(c: Choices, payload: Payload) -> bytes:
    roots = [b"a\\b", b"a\\b", b"a\\b", b"a/b", b"", b".", "é".encode(), b"\xff"]
    root = c.odd("zip.folder", b"archive", roots, 0.2)
    if c.flag("zip.long_folder", 0.04):
        # miniz cuts a name at 511 bytes, which this puts within the members' own names.
        root = root.ljust(c.any("zip.folder_length", range(495, 513)), b"r")
    files = zip_members(c.often_calm("contents"), payload)
    return zips.archive(c.within("zip"), root, files, lambda: zip_members(*rival_of(c)))


def legacy_checkpoint(c: Choices, payload: Payload) -> bytes:
    a, storages = Assembler(c), storages_of(c, payload)
    # torch keeps views and storages in one table, under their keys.
    view_keys = c.odd("views", None, [("v", "u"), ("v", "v"), ("1", "0"), ("v", "0")], 0.12)
    pairs = []
    for index, storage in enumerate(storages):
        view = view_keys and (view_keys[index], 0, storage_class(a, storage.weight)[1])
        pairs.append((storage.weight.name, tensor(a, storage, view)))
    orders = {"same": storages, "reversed": storages[::-1], "twice": storages * 2, "none": []}
    written = c.variant("key_list", orders, 0.06)
    if c.flag("no_tensors", 0.5 if payload.marker else 0.03):
        pairs, written = [], []
    system = {"protocol_version": 1001, "little_endian": not c.flag("big_endian", 0.02)}
    values = {
        "magic": a.computed(c.within("magic"), LEGACY_MAGIC, 0.1),
        "version": a.computed(c.within("version"), 1001, 0.03),
        "system": system,
        "object": tree(a, pairs) if pairs else {},
        "key_list": [storage.key for storage in written],
    }
    marked = payload.marker and c.odd("marker_in", "object", list(values), 0.4)
    data = b"".join(
        (a if part == "object" else Assembler(c.within(part))).dump(value, part == marked)
        if part in ("magic", "object", marked)
        else b"\x80\x02" + a.value(value) + b"."
        for part, value in values.items()
    )
    for index, storage in enumerate(written):
        count = storage_class(a, storage.weight)[1]
        data += struct.pack("<q", count) + storage.weight.data[:: 1 if index < 2 else -1]
    return data


def tar_members(c: Choices, payload: Payload) -> dict[str, bytes]:
    a = Assembler(c)

    def dump(value: Any) -> bytes:
        return b"\x80\x02" + a.value(value) + b"."

    keys = c.odd("keys", (1, 2), KEY_PAIRS, 0.1)
    ids = c.odd("tensor_keys", (11, 12), [(1, 2), (2, 1), (11, 11), ("11", 11)], 0.08)
    storages = tensors = dump(2)
    for key, tensor_id, weight in zip(keys, ids, payload.weights, strict=True):
        kind, count = storage_class(a, weight)
        storages += dump((key, "cpu", kind)) + struct.pack("<q", count) + weight.data
        numbers = (len(weight.shape), *weight.shape, *strides_of(weight.shape), 0)
        tensors += dump((tensor_id, key, a.name("torch", "FloatTensor")))
        tensors += struct.pack(f"<{len(numbers)}q", *numbers)
    storages += dump(c.odd("views", [], [[(3, 1, 0, 4)], [(1, 2, 0, 4)], [(True, 2, 0, 4)]]))
    spelling = c.odd("id_spelling", "%s", [" %s", "+%s", "0%s", "0_%s"], 0.05)
    pairs = [
        (weight.name, Code(a.value(spelling % each) + b"Q"))
        for weight, each in zip(payload.weights, ids, strict=True)
    ]
    return {
        "sys_info": dump({"protocol_version": 1000, "little_endian": True}),
        "pickle": a.dump(tree(a, pairs), payload.marker),
        "tensors": tensors,
        "storages": storages,
    }


def tar_checkpoint(c: Choices, payload: Payload) -> bytes:
    files = tar_members(c, payload)
    return tars.archive(c.within("tar"), files, lambda: tar_members(*rival_of(c)))
