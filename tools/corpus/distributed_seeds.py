"""Writes corpus/distributed: bundles of a .metadata and its .distcp files."""

import io
import math
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence

from seeds import bundle, write_seeds

MODULE = "torch.distributed.checkpoint.metadata"
OLD_MODULE = "torch.distributed._shard.sharded_tensor.metadata"
FILE = "__0_0.distcp"
GETCWD = b"cos\ngetcwd\n)R"
Sizes = Sequence[int]
Box = tuple[Sizes, Sizes]
# A name, the offsets of a chunk, and the bytes that are saved for it.
Span = tuple[str, Sizes | None, bytes]


def dump(value: object) -> bytes:
    """The opcodes of a value. Bytes stand for themselves."""
    if isinstance(value, bytes):
        return value
    if value is None:
        return b"N"
    if isinstance(value, int):
        return b"K%c" % value if 0 <= value < 256 else b"\x8a\x08" + struct.pack("<q", value)
    if isinstance(value, str):
        return b"X" + struct.pack("<I", len(value)) + value.encode()
    if isinstance(value, tuple):
        return b"(" + b"".join(map(dump, value)) + b"t"
    if isinstance(value, list):
        return b"](" + b"".join(map(dump, value)) + b"e"
    assert isinstance(value, dict)
    return b"}(" + b"".join(dump(key) + dump(item) for key, item in value.items()) + b"u"


def imported(module: str, name: str) -> bytes:
    return f"c{module}\n{name}\n".encode()


def call(module: str, name: str, *arguments: object) -> bytes:
    return imported(module, name) + dump(arguments) + b"R"


def instance(name: str, state: object = None, module: str = MODULE) -> bytes:
    return imported(module, name) + b")\x81" + (b"" if state is None else dump(state) + b"b")


def size(sizes: Sizes) -> bytes:
    return call("torch", "Size", tuple(sizes))


def archive(members: Mapping[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as writer:
        for name, data in members.items():
            writer.writestr(zipfile.ZipInfo("a/" + name), data, method)
    return out.getvalue()


def save(value: object, data: bytes | None = None, method: int = zipfile.ZIP_STORED) -> bytes:
    members = {"data.pkl": b"\x80\x02" + dump(value) + b".", "byteorder": b"little"}
    return archive(members | ({} if data is None else {"data/0": data}), method)


def with_zip64(saved: bytes) -> bytes:
    """With the further end records that torch.save writes."""
    count, length, offset = struct.unpack("<HII", saved[-12:-2])
    record = struct.pack("<4sQHHII4Q", b"PK\6\6", 44, 45, 45, 0, 0, count, count, length, offset)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, len(saved) - 22, 1)
    return saved[:-22] + record + locator + saved[-22:]


def view(shape: Sizes, count: int, strides: Sizes | None = None, dtype: str = "uint8") -> bytes:
    storage = ("storage", imported("torch.storage", "UntypedStorage"), "0", "cpu", count)
    if strides is None:
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    arguments = (dump(storage) + b"Q", 0, tuple(shape), tuple(strides), b"\x89")
    hooks = call("collections", "OrderedDict")
    return call("torch._utils", "_rebuild_tensor_v3", *arguments, hooks, imported("torch", dtype))


def holding(data: bytes) -> bytes:
    return save(view([len(data)], len(data)), data)


def chunk(
    shape: Sizes, strides: Sizes | None = None, dtype: str = "uint8", spare: int = 0
) -> bytes:
    count = math.prod(shape) + spare
    return save(view(shape, count, strides, dtype), bytes(range(count)))


def zstd(data: bytes) -> bytes:
    """One frame of one block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\0\x30" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def properties(dtype: bytes, module: str = MODULE) -> bytes:
    layout = call("torch.serialization", "_get_layout", "torch.strided")
    encoding = call(module, ("_" if module == MODULE else "") + "MEM_FORMAT_ENCODING", 0)
    return instance("TensorProperties", (dtype, layout, b"\x89", encoding, b"\x89"), module)


def entry(shape: Sizes, boxes: Sequence[Box], dtype: str = "uint8", **other: object) -> bytes:
    chunks = [
        instance("ChunkStorageMetadata", {"offsets": size(offsets), "sizes": size(sizes)})
        for offsets, sizes in boxes
    ]
    fields = {"properties": properties(imported("torch", dtype)), "size": size(shape)}
    return instance("TensorStorageMetadata", {**fields, "chunks": chunks, **other})


def index(name: object, offsets: Sizes | None = None, **other: object) -> bytes:
    fields = {"fqn": name} | ({} if offsets is None else {"offset": size(offsets)})
    return instance("MetadataIndex", fields | other)


def place(**fields: object) -> bytes:
    return instance("_StorageInfo", fields, "torch.distributed.checkpoint.filesystem")


def metadata(items: object, places: object, **other: object) -> bytes:
    fields = {"state_dict_metadata": items, "storage_data": places, **other}
    return b"\x80\x02" + instance("Metadata", fields) + b"."


def checkpoint(
    items: Mapping[str, bytes],
    spans: Sequence[Span],
    before: bytes = b"",
    after: bytes = b"",
    **changed: object,
) -> bytes:
    """All spans in one file. `changed` replaces fields of each _StorageInfo."""
    data, places = before, {}
    for number, (name, offsets, saved) in enumerate(spans):
        fields = {"relative_path": FILE, "offset": len(data), "length": len(saved)}
        places[index(name, offsets, index=number)] = place(**fields | changed)
        data += saved
    return bundle(metadata(dict(items), places), {FILE: data + after})


def tiled(shape: Sizes, boxes: Sequence[Box], dtype: str = "uint8") -> bytes:
    spans = [("w", offsets, chunk(sizes, dtype=dtype)) for offsets, sizes in boxes]
    return checkpoint({"w": entry(shape, boxes, dtype)}, spans)


BYTES = instance("BytesStorageMetadata")
ONE = {"w": entry([2], [([0], [2])])}
COLUMNS: list[Box] = [([0, 0], [2, 2]), ([0, 2], [2, 2])]
PINWHEEL: list[Box] = [
    ([0, 0], [1, 2]),
    ([0, 2], [2, 1]),
    ([2, 1], [1, 2]),
    ([1, 0], [2, 1]),
    ([1, 1], [1, 1]),
]
ZSTD = ["stream.zstd/1"]
ARRAY = (
    call("numpy.core.multiarray", "_reconstruct", imported("numpy", "ndarray"), (0,), b"C\1b")
    + b"(K\1(K\2t"
    + call("numpy", "dtype", "u1", b"\x89", b"\x88")
    + dump((3, "|", None, None, None, b"J\xff\xff\xff\xff", b"J\xff\xff\xff\xff", 0))
    + b"b\x89C\2abtb"
)


def one(saved: bytes, before: bytes = b"", after: bytes = b"", **changed: object) -> bytes:
    return checkpoint(ONE, [("w", [0], saved)], before, after, **changed)


def item(saved: bytes) -> bytes:
    return checkpoint({"x": BYTES}, [("x", None, saved)])


def columns(left: bytes, right: bytes, packed: bool = False) -> bytes:
    spans = [("w", [0, 0], left), ("w", [0, 2], right)]
    items = {"w": entry([2, 4], COLUMNS)}
    if not packed:
        return checkpoint(items, spans)
    spans = [(name, offsets, zstd(saved)) for name, offsets, saved in spans]
    return checkpoint(items, spans, transform_descriptors=ZSTD)


def two_ranks() -> bytes:
    saved = with_zip64(chunk([2, 2]))
    files = {f"__{rank}_0.distcp": saved for rank in (0, 1)}
    places = {
        index("w", offsets): place(relative_path=name, offset=0, length=len(saved))
        for name, (offsets, _) in zip(files, COLUMNS, strict=True)
    }
    # Protocol 4 names the first global as torch's own files do.
    head = b"\x80\x04\x8c%c%s\x94\x8c\x08Metadata\x94\x93" % (len(MODULE), MODULE.encode())
    rest = metadata({"w": entry([2, 4], COLUMNS)}, places).partition(b"Metadata\n")[2]
    return bundle(head + rest, files)


def planned(paths: object, *names: str) -> bytes:
    """Items with these names, and `paths` as their planner_data."""
    saved = save(7)
    places = {
        index(name): place(relative_path=FILE, offset=number * len(saved), length=len(saved))
        for number, name in enumerate(names)
    }
    pickled = metadata(dict.fromkeys(names, BYTES), places, planner_data=paths)
    return bundle(pickled, {FILE: saved * len(names)})


def central_header(name: bytes, offset: int, method: int = 0) -> bytes:
    fields = (b"PK\1\2", 20, 20, 0, method, 0, 0, 0, 1, 1, len(name), 0, 0, 0, 0, 0, offset)
    return struct.pack("<4s6H3I5H2I", *fields) + name


def hiding(directory: bytes, at_record: bool = False, reordered: bool = False) -> bytes:
    """The last save's offsets, counted from the file's start, lead to `directory`."""
    last = with_zip64(holding(bytes(400)))
    target = len(last) - 98 if at_record else struct.unpack("<I", last[-6:-2])[0]

    def first(data: bytes) -> bytes:
        pickled = b"\x80\x02" + view([len(data)], len(data)) + b"."
        members = {"data.pkl": pickled, "byteorder": b"little", "data/0": data}
        return archive(dict(reversed(members.items())) if reordered else members)

    blank = b"\xee" * (1000 + len(directory))
    start = target - first(blank).index(blank)
    data = (bytes(start) + directory).ljust(len(blank), b"\0")
    items = {"a": entry([len(data)], [([0], [len(data)])]), "b": entry([400], [([0], [400])])}
    return checkpoint(items, [("a", [0], first(data)), ("b", [0], last)])


def damaged(saved: bytes, data: bytes) -> bytes:
    assert saved.count(struct.pack("<I", zlib.crc32(data))) == 2
    return saved.replace(b"data/0" + data, b"data/0" + data[::-1])


def scattered(rank: int) -> bytes:
    """One chunk in the middle, whose corners double with each axis."""
    return checkpoint({"w": entry([3] * rank, [([1] * rank, [1] * rank)])}, [])


SQUARE = chunk([2, 2])
TRANSPOSED = chunk([2, 2], [1, 2])
PAIR = chunk([2])
VALUE = save({"lr": 1, "betas": [1, [2, 3], 4], "name": "adam"})
PLACE = {"relative_path": FILE, "offset": 0, "length": 1}
NAMESPACE = imported("argparse", "Namespace") + b")\x81" + dump({"storage_data": {}}) + b"b"
F4 = "float4_e2m1fn_x2"

CHECKPOINTS = {
    "ok.one_chunk": one(PAIR),
    "ok.two_ranks": two_ranks(),
    "ok.rows": tiled([3, 2], [([0, 0], [2, 2]), ([2, 0], [1, 2]), ([3, 0], [0, 2])]),
    "ok.pinwheel": tiled([3, 3], PINWHEEL),
    "ok.middle_axis": tiled([2, 2, 2], [([0, 1, 0], [2, 1, 2]), ([0, 0, 0], [2, 1, 2])]),
    "ok.scalar": tiled([], [([], [])]),
    "ok.empty": tiled([0, 2], [([0, 0], [0, 2])]),
    "ok.no_items": metadata({}, {}),
    "ok.pairs_of_f4": tiled([2, 4], COLUMNS, F4),
    "ok.scalar_of_f4": tiled([], [([], [])], F4),
    "ok.views": columns(TRANSPOSED, chunk([2, 2], spare=1)),
    "ok.zip64": columns(with_zip64(SQUARE), with_zip64(SQUARE)),
    "ok.zip64_longer_last": columns(SQUARE, with_zip64(chunk([2, 2], spare=200))),
    "ok.zstd": columns(SQUARE, TRANSPOSED, packed=True),
    "ok.zstd_minor_version": one(zstd(PAIR), transform_descriptors=["stream.zstd/1.1"]),
    "ok.old_properties": checkpoint(
        {
            "w": entry(
                [2], [([0], [2])], properties=properties(imported("torch", "uint8"), OLD_MODULE)
            )
        },
        [("w", [0], PAIR)],
    ),
    "ok.dict_item": item(VALUE),
    "ok.number_item": item(save(7)),
    "ok.empty_item": item(save({})),
    "ok.item_with_key_value": item(save({"value": 1})),
    "ok.array_item": item(save(ARRAY)),
    "ok.item_with_tensor": item(save((1, view([2], 2)), b"ab")),
    "ok.unused_value": checkpoint({}, [("x", None, VALUE)]),
    "ok.paths": planned(
        {"a.0.b": ("a", 0, "b"), "a.1": ["a", 1], "c.d.0": ("c.d", "0"), "unused": 1},
        *("a.0.b", "a.1", "c.d.0", "c"),
    ),
    "ok.other_planner": planned(["w"], "w"),
    "ok.directory_of_first_save": hiding(central_header(b"a/data.pkl", 0)),
    "byte-order-assumed.span": item(archive({"data.pkl": b"\x80\x02K\1."})),
    "other-reading.hidden_pickle": hiding(central_header(b"a/data.pkl", 9)),
    "other-reading.hidden_constants": hiding(central_header(b"a/constants.pkl", 0)),
    "other-reading.hidden_deflated": hiding(central_header(b"a/data.pkl", 0, 8)),
    "other-reading.hidden_long_header": hiding(central_header(b"a" * 9000, 0)),
    "other-reading.hidden_cut_header": hiding(b"PK\1\2" + b"\xff" * 42),
    "other-reading.hidden_record": hiding(
        b"PK\6\6"
        + bytes(44)
        + struct.pack("<Q", len(holding(bytes(400))) - 22 + 56)
        + central_header(b"a/data.pkl", 9),
        at_record=True,
    ),
    "other-reading.storage_first": hiding(central_header(b"a/data.pkl", 0), reordered=True),
    "other-reading.trailing_bytes": one(PAIR, after=b"\0\0"),
    "unaccounted-bytes.before": one(PAIR, before=b"\0\0"),
    "pickle-dangerous-global.in_gap": one(PAIR, after=b"\x80\x02" + GETCWD + b"."),
    "pickle-dangerous-global.in_item": item(save(GETCWD)),
    "pickle-dangerous-global.in_unused_span": checkpoint({}, [("x", None, save(GETCWD))]),
    "pickle-dangerous-global.in_metadata": metadata({}, {}, planner_data=GETCWD),
    "pickle-global.own_class_in_item": item(save(BYTES)),
    "pickle-misuse.called_class": metadata({}, {}, storage_meta=call(MODULE, "StorageMeta")),
    "unnamed-array.in_metadata": metadata({}, {}, planner_data=[ARRAY]),
    "unnamed-array.unused_chunk": checkpoint({}, [("w", [0], PAIR)]),
    "chunk-tiling.gap": tiled([3, 3], PINWHEEL[:4]),
    "chunk-tiling.overlap": tiled([3], [([0], [2]), ([1], [2])]),
    "chunk-tiling.outside": tiled([3], [([0], [4])]),
    "chunk-tiling.rank_of_offsets": tiled([2], [([0, 0], [2])]),
    "chunk-tiling.rank_of_sizes": tiled([2], [([0], [2, 1])]),
    "chunk-tiling.no_span": checkpoint(ONE, []),
    "chunk-tiling.other_shape": one(chunk([3])),
    "chunk-tiling.other_dtype": one(chunk([2], dtype="int8")),
    "chunk-tiling.no_tensor": one(VALUE),
    "chunk-tiling.tensor_in_list": one(save([view([2], 2)], b"ab")),
    "chunk-tiling.numpy_array": one(save(ARRAY)),
    "torch-feature.deflated": one(save(view([2], 2), b"ab", zipfile.ZIP_DEFLATED)),
    "torch-feature.one_rank.__0": tiled([2, 4], COLUMNS[:1]),
    "missing-storage.in_chunk": one(save(view([2], 2))),
    "bad-crc.joined": columns(SQUARE, damaged(SQUARE, bytes(range(4)))),
    "chunk-tiling.many_corners": scattered(8),
    "duplicate-name.two_places": checkpoint(ONE, [("w", [0], PAIR)] * 2),
    "overlap.spans": checkpoint({}, [("x", None, VALUE), ("y", None, VALUE)], offset=0),
    "truncated.span": one(PAIR, length=1000),
    "truncated.archive": one(PAIR[:-30]),
    "truncated.zstd": one(zstd(PAIR)[:-9], transform_descriptors=ZSTD),
    "missing-file.rank": one(PAIR, relative_path="__1_0.distcp"),
    "unsafe-path.parent": one(PAIR, relative_path="../" + FILE),
    "unsupported-format.transform": one(PAIR, transform_descriptors=["stream.rot13/1"]),
    "unsupported-format.two_transforms": one(PAIR, transform_descriptors=ZSTD * 2),
    "torch-structure.other_file": one(PAIR, relative_path="model.pt"),
    "torch-structure.unknown_span": one(b"\xff\xfe\xfd" * 9),
    "torch-structure.bare_pickle": item(b"\x80\x02K\1."),
    "torch-structure.item_without_span": checkpoint({"x": BYTES}, []),
    "torch-structure.root": b"\x80\x02" + instance("Metadata") + b"\x85.",
    "torch-structure.items": metadata([], {}),
    "torch-structure.places": metadata({}, None),
    "torch-structure.name": metadata({1: BYTES}, {}),
    "torch-structure.entry": metadata({"w": NAMESPACE}, {}),
    "torch-structure.properties": metadata({"w": entry([], [], properties=1)}, {}),
    "torch-structure.dtype": metadata(
        {"w": entry([], [], properties=instance("TensorProperties"))}, {}
    ),
    "torch-structure.chunks": metadata({"w": entry([], [], chunks=1)}, {}),
    "torch-structure.chunk": metadata({"w": entry([], [], chunks=[1])}, {}),
    "torch-tensor.size": metadata({"w": entry([], [], size=1)}, {}),
    "torch-structure.index": metadata({}, {1: place(**PLACE)}),
    "torch-structure.fqn": metadata({}, {index(1): place(**PLACE)}),
    "torch-structure.place": metadata({}, {index("x"): 1}),
    "torch-structure.path": one(PAIR, relative_path=1),
    "torch-structure.offset": one(PAIR, offset=-1),
    "torch-structure.length": one(PAIR, length=None),
    "torch-structure.transforms": one(PAIR, transform_descriptors="stream.zstd/1"),
    "torch-structure.transform": one(PAIR, transform_descriptors=[1]),
    "torch-structure.path_of_another": planned({"w": ("w",), "junk": ("w",)}, "w", "junk"),
    "torch-structure.path_too_short": planned({"a.b": ("a",)}, "a.b"),
    "torch-structure.path_without_dot": planned({"ab": ("a", "b")}, "ab"),
    "torch-structure.path_empty": planned({"": ()}, ""),
    "torch-structure.path_as_text": planned({"w": "w"}, "w"),
    "torch-structure.path_with_bool": planned({"a.1": ("a", b"\x88")}, "a.1"),
    "torch-structure.path_from_end": planned({"a.0": ("a", 0), "a.-1": ("a", -1)}, "a.0", "a.-1"),
    "torch-structure.path_through_item": planned({"a.0": ("a", 0)}, "a.0", "a"),
    "torch-structure.planner_key": planned({1: ("w",)}, "w"),
    "torch-structure.planner_object": planned(NAMESPACE, "w"),
    "pickle-global.planner_class": planned(instance("Plan", module="mine"), "w"),
    "pickle-global.another_class_first": b"\x80\x02" + BYTES + b".",
    "other-reading.imitation.__0": b"\x80\x02" + NAMESPACE + b".",
}

DATA_FILES = {
    "unknown-archive.saves": with_zip64(PAIR) + VALUE,
    "unknown-archive.zstd": zstd(PAIR),
    "pickle-dangerous-global.first_save": save(GETCWD) + PAIR,
    "pickle-dangerous-global.pickle": b"\x80\x02" + GETCWD + b".",
    "truncated.last_save": PAIR[:-30],
}

if __name__ == "__main__":
    write_seeds(
        "distributed",
        {f"{name}.metadata": data for name, data in CHECKPOINTS.items()}
        | {f"{name}.distcp": data for name, data in DATA_FILES.items()},
    )
