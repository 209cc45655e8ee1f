"""Writes corpus/hdf5."""

import json
import struct
import zlib
from collections.abc import Callable, Sequence

import hdf5_writer as h5
from hdf5_writer import (
    F32,
    F64,
    I16,
    LINK_INFO,
    NOWHERE,
    TEXT,
    U8,
    File,
    attribute,
    chunk_key,
    chunked,
    compact,
    contiguous,
    dataspace,
    datatype,
    described,
    filters,
    link,
    message,
    u64,
)
from seeds import bundle, write_seeds

DEFLATE, SHUFFLE, CHECKSUM = (1, 4), (2, 2), (3,)
NULL_SPACE = b"\2\0\0\2"
BYTE = described(U8) + compact(b"\7")
BOOL = h5.enumeration([b"FALSE", b"TRUE"], b"\0\1")
OPAQUE = datatype(5, 0, 2)


def one(make: Callable[[File], int], name: bytes = b"w", version: int = 1) -> bytes:
    """A file whose root has one member."""
    file = File(version)
    return file.finish(file.group({name: make(file)}))


def member(messages: bytes) -> bytes:
    return one(lambda file: file.header(messages))


def root(make: Callable[[File], bytes]) -> bytes:
    """A file whose root keeps its links as messages."""
    file = File()
    return file.finish(file.header(LINK_INFO + make(file)))


def root_with(messages: bytes) -> bytes:
    return root(lambda _: messages)


def typed(kind: bytes) -> bytes:
    return member(described(kind) + compact(bytes(int.from_bytes(kind[4:8], "little"))))


def patched(data: bytes, mark: bytes, distance: int, new: bytes) -> bytes:
    at = data.index(mark) + distance
    return data[:at] + new + data[at + len(new) :]


def chunks(keys: Sequence[bytes], stored: Sequence[bytes], more: bytes = b"") -> bytes:
    """Four I16 numbers in chunks of two."""

    def make(file: File) -> int:
        tree = file.tree(1, keys, [file.put(data) for data in stored])
        return file.header(described(I16, 4) + chunked(tree, 2, 2) + more)

    return one(make)


def first_chunk(data: bytes, *steps: Sequence[int], skipped: int = 0) -> bytes:
    keys = [chunk_key(0, 0, size=len(data), skipped=skipped), chunk_key(2, 2)]
    return chunks(keys, [data], filters(*steps, version=2))


def unwritten(more: bytes) -> bytes:
    return member(described(I16, 3) + contiguous(NOWHERE, 6) + more)


def with_filters(*steps: Sequence[int], version: int = 1) -> bytes:
    return member(described(I16, 4) + chunked(NOWHERE, 2, 2) + filters(*steps, version=version))


def types() -> bytes:
    f = File()
    big = h5.floating(4, 8, big_endian=True)
    members = {
        b"bf16": f.array(OPAQUE, [1], b"\xc0\x3f", f.text(b"dtype", b"bfloat16")),
        b"bf16_float": f.array(h5.floating(2, 8), [1], b"\xc0\x3f"),
        b"big": f.array(h5.integer(2, 9), [2], b"\1\2\xff\xfe"),
        b"bool": f.array(BOOL, [2], b"\1\0"),
        b"c128": f.array(h5.pair(F64, F64, 8, version=3), [], struct.pack("<2d", 1, 2)),
        b"c64": f.array(h5.pair(big, big, 4), [1], struct.pack(">2f", 1, 2)),
        b"empty": f.header(described(F32, 0, 3) + contiguous(NOWHERE, 0)),
        b"enum": f.array(h5.enumeration([b"A", b"B"], b"\3\4", version=3), [1], b"\4"),
        b"f16": f.array(h5.floating(2, 5), [], b"\0\x3e"),
        b"u8": f.header(BYTE + message(18, bytes(8)) + message(0, bytes(8))),
    }
    return f.finish(f.group(members))


def attributes(f: File) -> bytes:
    later = (
        attribute(b"names", TEXT, dataspace(3), f.strings(b"a", b"bc") + bytes(16))
        + attribute(b"none", F64, dataspace(0), b"")
        + attribute(b"null", TEXT, NULL_SPACE, b"", version=2)
        + attribute(b"signed", h5.integer(2, 9), b"\2\1\0\1" + u64(2), b"\xff\xfe\0\3", version=3)
        + attribute(b"unsigned", U8, b"\2\0\0\0", b"\xff")
        + attribute(b"flag", BOOL, dataspace(), b"\1")
        + attribute(b"c64", h5.pair(F32, F32, 4, version=2), dataspace(), struct.pack("<2f", 1, 2))
        + attribute(b"c128", h5.pair(F64, F64, 8), dataspace(), struct.pack("<2d", 3, 4))
        + attribute(b"bytes", datatype(5, 8, 2, bytes(8)), dataspace(), b"xy")
    )
    return (
        h5.fixed_text(b"ended", b"ab\0c", 0)
        + h5.fixed_text(b"zeros", b"A model.\0")
        + h5.fixed_text(b"spaces", b"ab  ", 2)
        + message(16, u64(f.put(later), len(later)))
        + link(b"w", u64(f.header(BYTE + f.text(b"unit", b"m"))))
    )


def keras(layer: dict[str, object]) -> bytes:
    model = {"class_name": "Sequential", "config": {"name": "m", "layers": [layer]}}
    return root(lambda file: file.text(b"model_config", json.dumps(model).encode()))


def shared_groups(depth: int) -> bytes:
    """Each group has two links to the next."""
    file = File()
    inner = file.counting([3], [2], [CHECKSUM])
    for _ in range(depth):
        inner = file.group({b"a": inner, b"b": inner})
    return file.finish(inner)


def cached(in_superblock: bool, stale: bool) -> bytes:
    file = File()
    table = file.table({})
    cache = u64(1) + (u64(8, 8) if stale else table[8:])
    if in_superblock:
        return file.finish(file.header(table), cache)
    return file.finish(file.header(file.table({b"g": file.header(table)}, cache)))


def listing(*names: bytes) -> bytes:
    file = File()
    return file.finish(file.group(dict.fromkeys(names, file.header(BYTE))))


def collection(body: bytes) -> bytes:
    def make(file: File) -> bytes:
        address = file.put(b"GCOL\1\0\0\0" + u64(16 + len(body)) + body)
        return attribute(b"a", TEXT, dataspace(), struct.pack("<IQI", 1, address, 1))

    return root(make)


def heap_with(data: bytes, first_free: int) -> bytes:
    return one(
        lambda f: f.header(message(17, u64(f.tree(0, [u64(0)], []), f.heap(data, first_free))))
    )


def large_chunk(file: File, length: int = 2 << 20) -> int:
    """More than is held whole, and than fits a block."""
    count = (1 << 20) + 8
    data = zlib.compress(bytes(length + 16), 9)
    tree = file.tree(1, [chunk_key(0, 0, size=len(data)), chunk_key(count, 2)], [file.put(data)])
    return file.header(described(I16, 5) + chunked(tree, count, 2) + filters(SHUFFLE, DEFLATE))


def external_storage(file: File) -> int:
    files = struct.pack("<B3xHH", 1, 1, 1) + u64(file.heap(bytes(8) + b"notes.txt\0"), 8, 0, 6)
    return file.header(described(I16, 3) + contiguous(NOWHERE, 6) + message(7, files))


def in_safetensors(data: bytes) -> bytes:
    """The signature is at byte 512, within a tensor."""
    payload = b"\xff" * 400 + data
    entry = {"dtype": "U8", "shape": [len(payload)], "data_offsets": [0, len(payload)]}
    return u64(104) + json.dumps({"w": entry}).encode().ljust(104) + payload


def in_gzip(data: bytes) -> bytes:
    """The signature is at byte 512, within a block that is stored as it is."""
    content = bytes(512 - 15) + data
    head = b"\x1f\x8b\x08" + bytes(7) + struct.pack("<BHh", 1, len(content), ~len(content))
    return head + content + struct.pack("<II", zlib.crc32(content), len(content))


def matlab(attributes: Callable[[File], bytes], version: bytes = b"\0\2IM") -> bytes:
    """A MAT-file of version 7.3 with one variable."""
    header = b"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .".ljust(116) + bytes(8) + version
    return header.ljust(512, b"\0") + one(lambda f: f.array(U8, [1], b"\7", attributes(f)))


def of_class(name: bytes, more: bytes = b"") -> Callable[[File], bytes]:
    return lambda _: h5.fixed_text(b"MATLAB_class", name) + more


def octave_value(f: File, type_name: bytes, value: int, soft: bool = False) -> int:
    """With `soft`, the type is behind a soft link."""
    text = f.array(datatype(3, 0, len(type_name) + 1), [], type_name + b"\0")
    members = link(b"other" if soft else b"type", u64(text)) + link(b"value", u64(value))
    members += link(b"type", b"other", 1) if soft else b""
    return f.header(LINK_INFO + members + attribute(b"OCTAVE_NEW_FORMAT", U8, dataspace(), b"\1"))


def octave(type_name: bytes, soft: bool = False) -> bytes:
    """A struct with one field of this type."""

    def make(f: File) -> int:
        field = octave_value(f, type_name, f.header(BYTE), soft)
        return octave_value(f, b"scalar struct", f.group({b"field": field}))

    return one(make)


def characters(name: bytes) -> Callable[[File], bytes]:
    kind = datatype(9, 0, 16, datatype(3, 0, 1))
    return lambda file: h5.attribute(name, kind, h5.dataspace(2), file.strings(b"a", b"bc"))


def shards(name: str, path: str = "tf_model-00001-of-00001.h5") -> bytes:
    index = {"metadata": {"total_size": 1}, "weight_map": {name: path}}
    shard = one(lambda file: file.header(BYTE), b"w:0")
    return bundle(json.dumps(index).encode(), {path: shard})


PLAIN = one(lambda file: file.array(F32, [2], struct.pack("<2f", 1, 2)), version=0)
WIDE = listing(*(b"w%02d" % number for number in range(11)))
FOUR = b"\1\0\2\0"
SUMMED = h5.filtered(FOUR, [CHECKSUM])
LAMBDA: dict[str, object] = {
    "class_name": "Lambda",
    "config": {"function": ["4wEAAAA=", None, None], "function_type": "lambda"},
}

OK = {
    "plain": PLAIN,
    "types": types(),
    "attributes": root(attributes),
    "wide": WIDE,
    "shared_groups": shared_groups(2),
    "cached_root": cached(in_superblock=True, stale=False),
    "cached_group": cached(in_superblock=False, stale=False),
    "named_type": member(message(3, F32) + message(13, b"note\0") + message(14, bytes(16))),
    "link_fields": root(
        lambda f: message(6, b"\1\x15" + bytes(9) + b"\1\0w" + u64(f.header(BYTE)))
    ),
    "link_order": member(message(2, b"\0\1" + u64(0, NOWHERE, NOWHERE))),
    "keras": keras({"class_name": "Dense", "config": {"name": "d", "units": 1}}),
    "chunks": one(lambda file: file.counting([5, 7], [2, 3])),
    "chunks_old_superblock": one(lambda file: file.counting([3], [2]), version=0),
    "chunks_filtered": one(
        lambda f: f.counting([3, 2, 3], [2, 2, 2], [SHUFFLE, DEFLATE, CHECKSUM])
    ),
    "chunks_checksum_first": one(lambda f: f.counting([7], [3], [CHECKSUM, (2, 4), DEFLATE])),
    "chunks_sparse": one(lambda f: f.counting([6], [2], more=h5.fill(b"\xff\xff"), every=2)),
    "chunks_large": one(large_chunk),
    "chunks_empty": member(described(I16, 0, 2) + chunked(NOWHERE, 1, 1, 2)),
    "chunks_in_rows": member(described(U8, 2, 1 << 18) + chunked(NOWHERE, 2, 1, 1) + h5.fill(b"")),
    "skipped_filter": first_chunk(FOUR, DEFLATE, skipped=1),
    "skipped_checksum": first_chunk(zlib.compress(FOUR), DEFLATE, CHECKSUM, skipped=2),
    "old_checksum": first_chunk(FOUR + bytes(SUMMED[at] for at in (5, 4, 7, 6)), CHECKSUM),
    "checksum_of_zeros": first_chunk(bytes(8), CHECKSUM),
    "unwritten": unwritten(h5.fill(b"")),
    "fill_undefined": member(BYTE + message(5, b"\2\1\2\0")),
    "fill": unwritten(h5.fill(b"\5\0") + message(4, b"\2\0\0\0\6\0")),
    "fill_old": unwritten(message(4, b"\2\0\0\0\6\0")),
    "fill_new": unwritten(message(5, b"\3\x2a\2\0\0\0\7\0")),
    "fill_never": unwritten(h5.fill(b"\5\0", when=1)),
    "big_endian_byte": typed(h5.integer(1, 9)),
    "unused_cache": (lambda f: f.finish(f.header(LINK_INFO), u64(1, 8, 8)))(File()),
    "layout_4": member(described(U8) + message(8, b"\4\0\1\0\7")),
}

MALFORMED = {
    "end_in_superblock": patched(PLAIN, h5.SIGNATURE, 40, u64(50)),
    "root_cache_type": patched(PLAIN, h5.SIGNATURE, 72, b"\3"),
    "root_is_dataset": (lambda file: file.finish(file.header(BYTE)))(File()),
    "stale_root": cached(in_superblock=True, stale=True),
    "stale_group": cached(in_superblock=False, stale=True),
    "header_past_end": one(lambda _: 1 << 40),
    "header_version": one(lambda file: file.put(bytes(16))),
    "message_size": member(struct.pack("<HH4x", 0, 4) + bytes(4)),
    "message_leaves_header": member(struct.pack("<HH4x", 0, 8)),
    "two_layouts": member(BYTE + compact(b"\1")),
    "no_kind": member(b""),
    "no_layout": member(described(U8)),
    "group_and_dataset": member(LINK_INFO + BYTE),
    "group_with_layout": member(LINK_INFO + message(1, dataspace()) + compact(b"\1")),
    "two_kinds_of_group": one(lambda file: file.group({}, LINK_INFO)),
    "links_beside_table": one(lambda file: file.group({}, link(b"s", b"/", 1))),
    "tree_signature": patched(PLAIN, b"TREE", 4, b"\1"),
    "tree_count": patched(PLAIN, b"TREE", 6, b"\5"),
    "tree_level": patched(WIDE, b"TREE", 5, b"\1"),
    "tree_left_sibling": patched(PLAIN, b"TREE", 8, u64(8)),
    "tree_right_sibling": patched(PLAIN, b"TREE", 16, u64(8)),
    "tree_skips_sibling": patched(WIDE, b"TREE", 16, u64(8)),
    "key_below_name": patched(PLAIN, b"TREE", 40, u64(0)),
    "key_outside_heap": patched(PLAIN, b"TREE", 40, u64(999)),
    "names_out_of_order": listing(b"b", b"a"),
    "name_with_slash": listing(b"a/b"),
    "name_is_dot": listing(b"."),
    "name_is_empty": root_with(link(b"", b"/", 1)),
    "name_outside_heap": patched(PLAIN, b"SNOD", 8, u64(999)),
    "symbol_signature": patched(PLAIN, b"SNOD", 4, b"\2"),
    "symbol_count": patched(PLAIN, b"SNOD", 6, b"\3"),
    "symbol_cache_type": patched(PLAIN, b"SNOD", 24, b"\7"),
    "soft_path_outside_heap": patched(PLAIN, b"SNOD", 24, u64(2, 999)),
    "heap_signature": patched(PLAIN, b"HEAP", 4, b"\1"),
    "heap_size": patched(PLAIN, b"HEAP", 8, u64(1 << 40)),
    "free_list_loop": heap_with(u64(0, 8, 16), 8),
    "free_list_outside": heap_with(u64(0, 0, 0), 64),
    "free_block_size": heap_with(u64(0, 1, 64), 8),
    "string_length": collection(u64(1, 2) + b"ab" + bytes(6)),
    "string_absent": collection(u64(2, 0)),
    "string_twice": collection(u64(1, 1, 97, 1, 1, 98)),
    "endless_free_space": collection(u64(0, 0, 0, 0)),
    "collection_signature": patched(collection(b""), b"GCOL", 4, b"\2"),
    "collection_size": patched(collection(b""), b"GCOL", 8, u64(8)),
    "string_dataset": member(described(TEXT) + compact(struct.pack("<IQI", 1, 1 << 40, 1))),
    "type_of_no_size": typed(datatype(3, 0, 0)),
    "enumeration_names": typed(datatype(8, 9, 1, h5.integer(1))),
    "rank": member(message(1, dataspace(*[1] * 33))),
    "space_kind": member(message(1, b"\2\0\0\3")),
    "scalar_with_rank": member(message(1, b"\2\1\0\0" + u64(1))),
    "above_maximum": member(message(1, dataspace(2)[:-8] + u64(1))),
    "short_dataspace": member(message(1, dataspace(2)[:8])),
    "short_filters": member(message(11, b"\1\1")[:8] + b"\2\7" + bytes(6)),
    "short_fill": member(message(5, b"\2\2\2\1\xff")),
    "short_link": member(message(6, b"\1\0\xff")),
    "short_attribute": member(message(12, b"\1\0\xff")),
    "short_attribute_data": member(attribute(b"a", F64, dataspace(2), bytes(8))),
    "attribute_name": member(attribute(b"model_config\0x", U8, dataspace(), b"\1")),
    "attribute_name_without_end": patched(root_with(h5.fixed_text(b"ab", b"x")), b"ab\0", 2, b"c"),
    "attribute_type": member(attribute(b"a", b"", dataspace(), b"")),
    "attribute_space": member(attribute(b"a", U8, b"", b"")),
    "many_filters": member(message(11, b"\1\x21")),
    "filter_name_size": patched(with_filters(DEFLATE), b"filter", -6, b"\7"),
    "filter_name_without_end": patched(with_filters(DEFLATE), b"filter", 6, b"ed"),
    "filters_without_chunks": member(BYTE + filters(DEFLATE)),
    "fill_string": member(described(TEXT) + compact(bytes(16)) + h5.fill(b"\1" * 16)),
    "external_names": member(BYTE + message(7, bytes(24))[:16] + u64(1 << 40, 0)),
    "fill_time": unwritten(h5.fill(b"\5\0", when=3)),
    "fill_size": unwritten(h5.fill(b"\1")),
    "data_past_end": member(described(U8) + contiguous(1 << 40, 1)),
    "chunked_scalar": member(described(I16) + chunked(NOWHERE, 2)),
    "chunk_rank": member(described(I16, 4) + chunked(NOWHERE, 2, 2, 2)),
    "chunk_element": member(described(I16, 4) + chunked(NOWHERE, 2, 4)),
    "chunk_of_nothing": member(described(I16, 4) + chunked(NOWHERE, 0, 2)),
    "chunk_of_4_gib": member(described(I16, 4) + chunked(NOWHERE, 1 << 31, 2)),
    "chunk_off_grid": chunks([chunk_key(1, 0, size=4), chunk_key(4, 0)], [FOUR]),
    "chunk_in_element": chunks([chunk_key(0, 2, size=4), chunk_key(4, 0)], [FOUR]),
    "chunk_outside": chunks([chunk_key(4, 0, size=4), chunk_key(6, 0)], [FOUR]),
    "chunk_twice": chunks([chunk_key(0, 0, size=4)] * 2 + [chunk_key(4, 0)], [FOUR, FOUR]),
    "chunk_past_end": chunks([chunk_key(0, 0, size=1 << 20), chunk_key(4, 0)], [FOUR]),
    **{f"empty_message_{kind}": member(message(kind, b"")) for kind in (2, 3, 4, 6, 8, 16, 17)},
}

NOT_READ = {
    "superblock_3": h5.SIGNATURE + b"\3\x08\x08" + bytes(37),
    "narrow_addresses": patched(PLAIN, h5.SIGNATURE, 13, b"\4"),
    "narrow_lengths": patched(PLAIN, h5.SIGNATURE, 14, b"\4"),
    "superblock_extension": patched(PLAIN, h5.SIGNATURE, 32, u64(96)),
    "header_2": one(lambda file: file.put(b"OHDR\2" + bytes(11))),
    "dense_links": member(message(2, b"\0\0" + u64(8, 8))),
    "link_info_version": member(message(2, b"\1\0" + u64(NOWHERE, NOWHERE))),
    "dense_attributes": member(BYTE + message(21, bytes(18))),
    "unknown_message": member(BYTE + message(9, bytes(8))),
    "shared_message": member(message(3, b"\2\2" + u64(96), flags=2)),
    "shared_attribute_type": root_with(message(12, b"\2\1")),
    "user_link": root_with(link(b"u", b"x", 65)),
    "reference": root_with(attribute(b"a", datatype(7, 0, 8), dataspace(), u64(96))),
    "list_as_configuration": root_with(
        attribute(b"training_config", datatype(3, 1, 2), dataspace(1), b"{}")
    ),
    "rewritten_pickle": root_with(
        h5.fixed_text(b"FILTERS", b"U\x11(ctables.Leaf\nNU\2U\x0fcos\ngetcwd\n(tR..")
    ),
    "layout_2": member(described(U8) + message(8, b"\2\1\1" + bytes(21))),
    "layout_1": member(described(U8) + message(8, b"\1\3")),
    "chunk_index": member(described(U8, 1) + message(8, b"\4\2" + bytes(22))),
    "lzf": with_filters((32000,), version=2),
    "filter_twice": with_filters(DEFLATE, DEFLATE),
    "shuffle_last": with_filters(DEFLATE, SHUFFLE),
    "shuffle_of_nothing": with_filters((2,)),
    "shuffle_too_wide": with_filters((2, 17)),
    "version_0": member(message(1, b"\0")),
    **{f"version_of_{kind}": member(message(kind, b"\x09")) for kind in (1, 5, 6, 11, 12)},
}

UNKNOWN_TYPES = {
    "12_bits": datatype(0, 0, 2, struct.pack("<HH", 0, 12)),
    "shifted": datatype(0, 0, 2, struct.pack("<HH", 1, 16)),
    "3_bytes": h5.integer(3),
    "16_bytes": h5.integer(16),
    "version_0": datatype(0, 0, 1, U8[8:], version=0),
    "version_4": datatype(0, 0, 1, U8[8:], version=4),
    "exponent": h5.floating(4, 7),
    "float_precision": F32[:10] + b"\x18" + F32[11:],
    "padded_float": datatype(1, 63 << 8 | 0x20, 8, F64[8:12] + F32[12:]),
    "vax": F32[:1] + b"\x61" + F32[2:],
    "opaque": OPAQUE,
    "tagged": datatype(5, 8, 8, b"NUMPY:O\0"),
    "string_padding": datatype(3, 3, 1),
    "sequence": datatype(9, 0, 16, U8),
    "wide_characters": datatype(9, 1, 16, I16),
    "short_pointer": datatype(9, 1, 8, U8),
    "swapped_bool": h5.enumeration([b"TRUE", b"FALSE"], b"\0\1"),
    "other_bool": h5.enumeration([b"FALSE", b"TRUE"], b"\1\0"),
    "enumeration_size": datatype(8, 0, 2, U8),
    "record": h5.pair(F32, F32, 4, names=b"xy"),
    "second_name": h5.pair(F32, F32, 4, names=b"rx"),
    "pair_of_integers": h5.pair(h5.integer(4), F32, 4),
    "pair_of_bytes": h5.pair(U8, U8, 1),
    "mixed_orders": h5.pair(F32, h5.floating(4, 8, big_endian=True), 4),
    "member_array": patched(h5.pair(F32, F32, 4), b"r\0", 12, b"\1"),
    "member_offset": patched(h5.pair(F32, F32, 4), b"r\0", 8, b"\4"),
    "one_member": datatype(6, 1, 8),
}

OTHERS = {
    "hdf5-user-block.zeros": bytes(512) + PLAIN,
    "unaccounted-bytes.trailing": PLAIN + b"more",
    "truncated.superblock": PLAIN[:50],
    "truncated.data": PLAIN[:-8],
    "hdf5-cycle.root": root(lambda file: link(b"again", u64(len(file.data)))),
    "overlap.continuation_loop": root(lambda file: message(16, u64(len(file.data) + 16, 8))),
    "overlap.data_in_superblock": member(described(U8) + contiguous(8, 1)),
    "overlap.data_runs_into_header": member(described(U8, 9) + contiguous(102, 9)),
    "overlap.tree_loop": patched(PLAIN, b"TREE", 32, u64(PLAIN.index(b"TREE"))),
    "duplicate-name.attributes": root_with(h5.fixed_text(b"a", b"x") * 2),
    "duplicate-name.links": root(lambda file: link(b"w", u64(file.header(BYTE))) * 2),
    "hdf5-soft-link.entry": (lambda file: file.finish(file.group({b"s": b"/w"})))(File()),
    "hdf5-soft-link.message": root_with(link(b"s", b"/w", 1)),
    "hdf5-other-file.link": root_with(link(b"e", b"\0other.h5\0/w\0", 64)),
    "hdf5-other-file.storage": one(external_storage),
    "hdf5-other-file.virtual": member(described(U8, 1) + message(8, b"\4\3" + bytes(12))),
    "hdf5-other-file.driver": patched(PLAIN, h5.SIGNATURE, 48, u64(96)),
    "hdf5-plugin.blosc": with_filters((32001, 1, 2)),
    "hdf5-plugin.in_group": root_with(filters((307,))),
    "hdf5-checksum.plain": first_chunk(FOUR + bytes(4), CHECKSUM),
    "hdf5-checksum.deflated": first_chunk(zlib.compress(FOUR) + bytes(4), DEFLATE, CHECKSUM),
    "hdf5-checksum.shuffled": first_chunk(FOUR + bytes(4), SHUFFLE, CHECKSUM),
    "bad-compression.garbage": first_chunk(b"no stream", SHUFFLE, DEFLATE),
    "bad-compression.short": first_chunk(zlib.compress(b"\1"), CHECKSUM, DEFLATE),
    "bad-compression.no_checksum": first_chunk(zlib.compress(FOUR), CHECKSUM, DEFLATE),
    "bad-compression.first_plane": one(lambda file: large_chunk(file, 0)),
    "bad-compression.last_plane": one(lambda file: large_chunk(file, 3 << 19)),
    "bad-compression.within_plane": one(lambda file: large_chunk(file, 1 << 20)),
    "hdf5-checksum.odd": first_chunk(b"1234567", DEFLATE, CHECKSUM),
    "bad-compression.long": first_chunk(zlib.compress(FOUR * 2), DEFLATE),
    "byte-length.contiguous": one(lambda file: file.array(F32, [2], FOUR)),
    "byte-length.chunk": first_chunk(b"\1\0"),
    "byte-length.only_checksum": first_chunk(FOUR, DEFLATE, CHECKSUM),
    "shape-overflow.elements": member(described(F32, 1 << 62) + contiguous(NOWHERE, 0)),
    "over-limit.never_written": member(described(U8, 1 << 50) + contiguous(NOWHERE, 1 << 50)),
    "over-limit.strings": member(described(TEXT, 1 << 40) + contiguous(NOWHERE, 1 << 44)),
    "over-limit.long_path": listing(b"w" * 16400),
    "unreadable-tensor.strings": one(lambda file: file.array(TEXT, [2], file.strings(b"a", b"b"))),
    "unreadable-tensor.null": member(message(1, NULL_SPACE) + message(3, U8) + compact(b"")),
    "unsupported-dtype.named_otherwise": one(
        lambda file: file.array(OPAQUE, [], b"xy", file.text(b"dtype", b"float16"))
    ),
    "unsupported-dtype.wide_opaque": typed(datatype(5, 0, 4)),
}

SEEDS = {
    **{f"ok.{name}.h5": data for name, data in OK.items()},
    **{f"hdf5-structure.{name}.h5": data for name, data in MALFORMED.items()},
    **{f"hdf5-feature.{name}.h5": data for name, data in NOT_READ.items()},
    **{f"unsupported-dtype.{name}.h5": typed(kind) for name, kind in UNKNOWN_TYPES.items()},
    **{f"{name}.h5": data for name, data in OTHERS.items()},
    "ok.shards.h5.index.json": shards("w:0"),
    "ok.shards_of_transformers.h5.index.json": shards("tf_model/w:0"),
    "missing-tensor.other_shard.h5.index.json": shards("tf_model/w:0", "model.safetensors"),
    "hdf5-user-block.other_name.model": bytes(512) + PLAIN,
    "hdf5-user-block.matlab.mat": matlab(of_class(b"uint8")),
    "hdf5-user-block.matlab_fields.mat": matlab(characters(b"MATLAB_fields")),
    "hdf5-feature.characters.mat": matlab(characters(b"other")),
    "other-reading.matlab_renamed.model": matlab(of_class(b"uint8")),
    "other-reading.matlab_5.mat": matlab(of_class(b"uint8"), b"\0\1IM"),
    "other-reading.matlab_padding.mat": matlab(of_class(b"uint8"), b"\0\2IM\x0e"),
    "other-reading.matlab_class.mat": matlab(of_class(b"function_handle")),
    "other-reading.matlab_object.mat": matlab(
        of_class(b"uint8", h5.fixed_text(b"MATLAB_object_decode", b"3"))
    ),
    "other-reading.matlab_bare.h5": matlab(of_class(b"function_handle"))[512:],
    "other-reading.octave.mat": matlab(lambda _: h5.fixed_text(b"OCTAVE_NEW_FORMAT", b"1")),
    "other-reading.octave_handle.h5": octave(b"function handle"),
    "other-reading.octave_class.model": octave(b"class"),
    "other-reading.octave_soft_link.h5": octave(b"uint8 scalar", soft=True),
    "other-reading.octave_text.h5": in_safetensors(b"\n# name: f\n# type: function handle\n"),
    "extension-mismatch.no_octave_text.h5": in_safetensors(b"# type: a\n# name: b\n type"),
    "unreadable-tensor.octave.h5": octave(b"uint8 scalar"),
    "other-reading.in_gzip.tar.gz": in_gzip(PLAIN),
    "keras-code.in_safetensors.model": in_safetensors(keras(LAMBDA)),
    "keras-code.lambda.h5": keras(LAMBDA),
    "pickle-dangerous-global.attribute.h5": root_with(
        h5.fixed_text(b"TITLE", b"cos\ngetcwd\n(tR.")
    ),
}

if __name__ == "__main__":
    write_seeds("hdf5", SEEDS)
