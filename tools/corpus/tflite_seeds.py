"""Writes corpus/tflite. A table is a dict by slot; parsers/tflite/schema.inc lists the slots."""

import io
import struct
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seeds import bundle, write_seeds

Table = dict[int, Any]
F32, F16, I32, U8, STRING, I8, RESOURCE, VARIANT, I4 = 0, 1, 2, 3, 5, 9, 13, 14, 17
ADD, CUSTOM, DELEGATE, WHILE, CUSTOM_CALL, CASE = 0, 32, 51, 119, 173, 209


@dataclass
class Vector:
    count: int
    data: bytes


def pack(code: str, values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}{code}", *values)


def vector(code: str, *values: float) -> Vector:
    return Vector(len(values), pack(code, values))


def blob(data: bytes) -> Vector:
    return Vector(len(data), data)


def u64(value: int) -> bytes:
    return pack("Q", [value])


def place(out: bytearray, value: Any) -> int:
    """Appends a value and then what it refers to, and returns its offset."""
    out += bytes(-len(out) % 4)
    children: list[tuple[int, Any]] = []
    start = len(out)
    if isinstance(value, str):
        out += pack("I", [len(value)]) + value.encode() + b"\0"
    elif isinstance(value, Vector):
        out += pack("I", [value.count]) + value.data
    elif isinstance(value, list):
        out += pack("I", [len(value)]) + bytes(4 * len(value))
        children = [(start + 4 + 4 * i, item) for i, item in enumerate(value)]
    else:
        slots = max(value, default=-1) + 1
        vtable_bytes = 4 + 2 * slots
        start += vtable_bytes + -vtable_bytes % 4
        body, places = bytearray(pack("i", [start - len(out)])), [0] * slots
        for slot, field in value.items():
            places[slot] = len(body)
            if isinstance(field, int):
                body += pack("i", [field])
            elif isinstance(field, bytes):
                body += field
            else:
                children.append((start + len(body), field))
                body += bytes(4)
        out += pack("H", [vtable_bytes, len(body), *places]) + bytes(-vtable_bytes % 4) + body
    placed: dict[int, int] = {}
    for at, child in children:
        if id(child) not in placed:
            placed[id(child)] = place(out, child)
        out[at : at + 4] = pack("I", [placed[id(child)] - at])
    return start


def flatbuffer(root: Table) -> bytes:
    out = bytearray(b"\0\0\0\0TFL3")
    out[:4] = pack("I", [place(out, root)])
    return bytes(out)


def tensor(*shape: int, kind: int = F32, name: str = "w", more: Table | None = None) -> Table:
    return {0: vector("i", *shape), 1: kind, 2: 1, 3: name} | (more or {})


def code(builtin: int, name: str = "") -> Table:
    return {0: min(builtin, 127), 3: builtin} | ({1: name} if name else {})


VALUES = pack("f", [1, 2])
INPUT: Table = {0: vector("i", 1, 2), 3: "x", 7: vector("i", -1, 2)}
OPERATOR: Table = {1: vector("i", 0, 1, -1), 2: vector("i", 0)}


def subgraph(tensors: Sequence[Table], operator: Table | None = None) -> Table:
    ends = {1: vector("i", 0), 2: vector("i", 0)}
    return {0: [INPUT, *tensors], 3: [OPERATOR | (operator or {})]} | ends


def model(
    *tensors: Table,
    data: bytes = VALUES,
    op: Table | None = None,
    graph: Table | None = None,
    root: Table | None = None,
) -> bytes:
    """One operator, whose second input is the first of `tensors`, with `data` in buffer 1."""
    main = subgraph(tensors or [tensor(2)], op) | (graph or {})
    return flatbuffer({0: 3, 1: [code(ADD)], 2: [main], 4: [{}, {0: blob(data)}]} | (root or {}))


def with_metadata(name: str, data: bytes, *tensors: Table) -> bytes:
    buffers = [{}, {0: blob(VALUES)}, {0: blob(data)}]
    return model(*tensors, root={4: buffers, 6: [{0: name, 1: 2}]})


def patched(data: bytes, at: int, new: bytes) -> bytes:
    return data[:at] + new + data[at + len(new) :]


def structure_seeds() -> dict[str, bytes]:
    plain = model()
    root = struct.unpack_from("<I", plain)[0]
    behind = {1: u64(1024), 2: u64(8)}
    signature = {0: [{0: "in", 1: 0}], 1: [{0: "out", 1: 0}], 2: "serve", 3: "deprecated"}
    many = 400
    shared = {0: [{9: [{0: vector("i", 1)}] * many}] * many}
    return {
        "ok.plain": plain,
        "ok.described": model(root={3: "about", 7: [signature]}, op={3: 11, 4: {0: 1}}),
        "ok.padded": plain + bytes(100),
        "ok.leftover": plain + b"\4\0\4\0\4\0\0\0",
        "ok.behind": model(root={4: [{}, behind]}).ljust(1024, b"\0") + VALUES,
        "ok.runtime_version": with_metadata("min_runtime_version", b"1.5.0\0\0\0"),
        "ok.binary_metadata": with_metadata("TFLITE_METADATA", b"\1" * 300),
        "ok.unused_code": model(root={1: [code(ADD), {3: CUSTOM, 1: "Resampler"}]}),
        "ok.short_metadata": with_metadata("short", b"a\x7f"),
        "ok.old_metadata": model(INPUT, root={5: vector("i", 1)}),
        "ok.no_buffers": model(INPUT, root={4: []}, op={4: {}}),
        "raw.shared_tables": flatbuffer({0: 3, 2: [shared] * 2}),
        "unsupported-version.two": model(root={0: 2}),
        "unaccounted-bytes.after": plain + bytes(17 << 10),
        "tflite-unused-buffer.one": model(INPUT),
        "truncated.data": plain[:-1],
        "truncated.root": plain[:9],
        "truncated.behind": model(root={4: [{}, behind]}),
        "truncated.options": model(op={3: 17, 4: {0: Vector(1 << 20, b"")}}),
        "flatbuffer-structure.root": patched(plain, 0, bytes(4)),
        "flatbuffer-structure.vtable_before": patched(plain, root, pack("i", [1000])),
        "flatbuffer-structure.vtable_short": patched(plain, 8, b"\2"),
        "flatbuffer-structure.vtable_odd": patched(plain, 8, b"\x0f"),
        "flatbuffer-structure.unaligned": patched(plain, 14, b"\x09"),
        "flatbuffer-structure.string": plain.replace(b"\1\0\0\0w\0", b"\1\0\0\0ww"),
        "tflite-unknown.field": model(root={10: 1}, graph={9: 1}),
        "tflite-unknown.options": model(op={3: 250, 4: {}}),
        "tflite-unknown.compressed": with_metadata(
            "COMPRESSION_METADATA", b"?", tensor(2), tensor(9)
        ),
        "tflite-data.two_places": model(root={4: [{}, {0: blob(VALUES), 1: u64(8), 2: u64(8)}]}),
        "tflite-data.options_in_two_places": model(op={5: blob(b"a"), 9: u64(8), 10: u64(1)}),
        "ok.placeholder": model(root={4: [{}, {1: u64(1), 2: u64(1)}]}),
        "tflite-data.offset_one": model(root={4: [{}, {1: u64(1), 2: u64(8)}]}),
        "tflite-data.options_at_offset_one": model(op={5: blob(b"a"), 9: u64(1), 10: u64(1)}),
        "tflite-data.buffer_zero": model(root={4: [{0: blob(VALUES)}] * 2}),
        "tflite-index.no_subgraph": model(root={2: []}),
        "tflite-index.buffer": model(tensor(2, more={2: 2})),
        "tflite-index.code": model(op={0: 1}),
        "tflite-index.input": model(op={1: vector("i", 2)}),
        "tflite-index.intermediate": model(op={8: vector("i", -2)}),
        "tflite-index.graph_output": model(graph={2: vector("i", -1)}),
        "tflite-index.signature_subgraph": model(root={7: [signature | {4: 1}]}),
        "tflite-index.signature_tensor": model(root={7: [signature | {1: [{1: 2}]}]}),
        "tflite-index.metadata": model(root={6: [{0: "a", 1: 2}]}),
        "tflite-index.old_metadata": model(root={5: vector("i", 2)}),
    }


def call_seeds() -> dict[str, bytes]:
    def calling(builtin: int, *operators: Table) -> bytes:
        graphs = [subgraph([tensor(2)], {0: 1} | each) for each in operators]
        return model(root={1: [code(ADD), code(builtin)], 2: [*graphs, subgraph([tensor(2)])]})

    def loop(condition: int, body: int) -> Table:
        return {3: 93, 4: {0: condition, 1: body}}

    def edges(*numbers: int) -> bytes:
        return with_metadata("model_control_dependencies", bytes(numbers))

    return {
        "ok.while": calling(WHILE, loop(1, 2), loop(2, 2)),
        "ok.case": calling(CASE, {11: 23, 12: {0: vector("i", 1, 1)}}),
        "ok.control_edges": edges(1, 1, 1, 0, 0),
        "tflite-custom-operator.call": calling(CUSTOM_CALL, {11: 5, 12: {0: "target"}}),
        "tflite-index.callee": calling(WHILE, loop(1, 2)),
        "tflite-index.recursion": calling(WHILE, loop(2, 1), loop(2, 0)),
        "tflite-index.while_without_options": calling(WHILE, {}),
        "tflite-index.edge": edges(1, 1, 1, 0, 2),
        "tflite-index.negative_edge": edges(1, 1, 1, 0, 1),
        "tflite-index.edge_count": edges(1, 1, 9),
        "tflite-index.edges_of_subgraphs": edges(1, 2, 0, 0),
        "tflite-unknown.edges": edges(2),
    }


def tensor_seeds() -> dict[str, bytes]:
    def scaled(*shape: int, scales: int, zeros: Sequence[int], axis: int = 0) -> bytes:
        numbers = {2: vector("f", *[0.5, 0.25, 2][:scales]), 3: vector("q", *zeros), 6: axis}
        return model(tensor(*shape, kind=I8, more={4: numbers}), data=b"ab" if shape else b"a")

    def detailed(member: int, details: Table | None) -> bytes:
        quantization = {4: member} | ({} if details is None else {5: details})
        return model(tensor(16, kind=I4, more={4: quantization}), tensor(2, name="scales"))

    def strings(*numbers: int, count: int = 2) -> bytes:
        return model(tensor(count, kind=STRING), data=pack("i", numbers) + b"abc")

    channels = {2: vector("f", *[1] * 900), 3: vector("q", 0)}
    names = [tensor(2, name=name) for name in ("w", "w#2", "w", "w", "")]
    return {
        "ok.names": model(*names),
        "ok.int4": model(tensor(3, kind=I4), data=b"\x21\x0f"),
        "ok.empty": model(tensor(0, 2), tensor(2, name="computed"), data=b""),
        "ok.resource": model(
            tensor(2),
            {1: RESOURCE},
            {1: VARIANT, 9: [{0: vector("i", 1)}]},
            {0: vector("i", -1)},
            graph={1: vector("i", 2, 3)},
        ),
        "ok.many_scales": model(*[tensor(900, kind=I8, more={4: channels})] * 400, data=bytes(900)),
        "ok.scale": scaled(2, scales=1, zeros=[3]),
        "ok.scalar_scales": scaled(scales=2, zeros=[0]),
        "ok.channel_scales": scaled(1, 2, scales=2, zeros=[0, 0], axis=1),
        "ok.bias_scales": scaled(2, scales=2, zeros=[1, -1], axis=3),
        "ok.blockwise": detailed(2, {0: 2, 1: -1, 2: 8}),
        "ok.multi_axis": detailed(3, {0: 2, 1: 0, 3: vector("i", 0)}),
        "ok.custom_quantization": detailed(1, {0: blob(b"?")}),
        "tflite-index.scales": detailed(2, {0: 3}),
        "tflite-index.zero_points": detailed(2, {1: 3}),
        "tflite-index.no_details": detailed(2, None),
        "tflite-data.zero_points": scaled(2, scales=2, zeros=[]),
        "tflite-data.scales": scaled(2, scales=3, zeros=[0]),
        "tflite-data.axis": scaled(1, 2, scales=2, zeros=[0], axis=-1),
        "tflite-data.negative_dimension": model(tensor(-1)),
        "ok.padded_data": model(data=VALUES + bytes(64)),
        "byte-length.short": model(tensor(3)),
        "byte-length.long": model(tensor(1)),
        "byte-length.long_padding": model(data=VALUES + bytes(65)),
        "over-limit.rank": model(tensor(*[1] * 64, 2)),
        "unsupported-dtype.constant": model(tensor(2, kind=VARIANT)),
        "unsupported-dtype.new": model(tensor(2, kind=99)),
        "unsupported-dtype.input": model(tensor(2), {1: 99}, graph={1: vector("i", 2)}),
        "unreadable-tensor.strings": strings(2, 16, 17, 19),
        "unreadable-tensor.no_strings": model(tensor(0, kind=STRING), data=b""),
        "tflite-data.string_count": strings(1, 16, 17, 19),
        "tflite-data.string_offsets_missing": strings(9, 16, count=9),
        "tflite-data.string_header": strings(count=0),
        "tflite-data.string_end": strings(2, 16, 17, 20),
        "tflite-data.string_order": strings(2, 16, 18, 17),
    }


def sparse_seeds() -> dict[str, bytes]:
    def compressed(segments: Sequence[int], indexes: Sequence[int], member: int = 1) -> Table:
        kind = " iHB"[member]
        return {0: 1, 2: member, 3: {0: vector(kind, *segments)}} | {
            4: member,
            5: {0: vector(kind, *indexes)},
        }

    def sparse(
        *levels: Table,
        shape: Sequence[int] = (2, 3),
        order: Sequence[int] = (),
        blocks: Sequence[int] = (),
        kind: int = F32,
        data: bytes = VALUES,
    ) -> bytes:
        sparsity = {0: vector("i", *(order or range(len(levels)))), 1: vector("i", *blocks)}
        return model(tensor(*shape, kind=kind, more={6: sparsity | {2: list(levels)}}), data=data)

    two, rows = {1: 2}, compressed([0, 1, 2], [2, 0])
    block_row = compressed([0, 0, 1], [1], 3)
    top = (1 << 31) - 1
    return {
        "ok.sparse_rows": sparse(two, rows),
        "ok.sparse_columns": sparse({1: 3}, compressed([0, 1, 1, 2], [1, 0], 2), order=(1, 0)),
        "ok.sparse_blocks": sparse(two, block_row, two, shape=(2, 4), blocks=[1]),
        "ok.sparse_tall_blocks": sparse(two, block_row, two, shape=(4, 2), blocks=[0]),
        "ok.sparse_wide": sparse(two, compressed([0, 1, 2], [9, 49999]), shape=(2, 50000)),
        "ok.sparse_zeros": sparse(two, compressed([0, 0, 0], []), data=b""),
        "unreadable-tensor.sparse_int4": sparse(two, rows, kind=I4, data=b"a"),
        "unreadable-tensor.sparse_huge": sparse(two, rows, shape=(2, top)),
        "shape-overflow.sparse": sparse(two, rows, shape=(top, top, top)),
        "byte-length.sparse": sparse(two, rows, data=b"a"),
        "tflite-unknown.sparse_format": sparse(two, {0: 2, 2: 4, 3: {}}),
        "tflite-unknown.sparse_strings": sparse(two, rows, kind=STRING),
        "tflite-data.sparse_index": sparse(two, compressed([0, 1, 2], [3, 0])),
        "tflite-data.sparse_index_twice": sparse(two, compressed([0, 2, 2], [1, 1])),
        "tflite-data.sparse_segment_count": sparse(two, compressed([0, 2], [2, 0])),
        "tflite-data.sparse_segment_order": sparse(two, compressed([0, 3, 2], [2, 0])),
        "tflite-data.sparse_segment_start": sparse(two, compressed([1, 1, 2], [2, 0])),
        "tflite-data.sparse_segment_end": sparse(two, compressed([0, 1, 3], [2, 0])),
        "tflite-data.sparse_dense_size": sparse({1: 3}, rows),
        "tflite-data.sparse_levels": sparse(two),
        "tflite-data.sparse_level_missing": sparse(two, order=(0, 1)),
        "tflite-data.sparse_axis_twice": sparse(two, rows, order=(0, 0)),
        "tflite-data.sparse_axis_outside": sparse(two, rows, order=(0, 2)),
        "tflite-data.sparse_block_first": sparse(two, rows, two, order=(2, 1, 0), blocks=[1]),
        "tflite-data.sparse_block_axis": sparse(two, rows, two, blocks=[2]),
        "tflite-data.sparse_block_order": sparse(two, rows, two, two, blocks=[1, 0]),
        "tflite-data.sparse_block_size": sparse(two, rows, {}, blocks=[1]),
        "tflite-data.sparse_block_too_large": sparse(two, rows, {1: 4}, blocks=[1]),
    }


def external_seeds() -> dict[str, bytes]:
    def external(path: str, *changes: Table, more: Table | None = None) -> bytes:
        buffers = [{0: 7, 1: 1, 2: u64(4), 3: u64(8)} | each for each in changes or [{}]]
        main = model(
            tensor(2, more={2: 0, 10: 7} | (more or {})),
            tensor(2, name="inside"),
            root={8: [{}, {0: path}], 9: buffers},
        )
        return bundle(main, {"weights": b"skip" + pack("f", [3, 4])})

    return {
        "ok.external": external("weights"),
        "ok.external_unpacked": external("weights", {4: "unpacked"}),
        "unsafe-path.external": external("../weights"),
        "missing-file.external": external("other"),
        "truncated.external": external("weights", {2: u64(5)}),
        "duplicate-name.external": external("weights", {}, {}),
        "tflite-unknown.packing": external("weights", {4: "tiled"}),
        "tflite-unknown.external_strings": external("weights", more={1: STRING}),
        "tflite-index.external_id": external("weights", {0: 8}),
        "tflite-index.external_group": external("weights", {1: 2}),
        "tflite-data.external_and_inside": external("weights", more={2: 1}),
    }


def flex_options(name: str, node_op: str) -> bytes:
    """A FlexBuffer with the operator's name and a NodeDef."""
    node = b"\x12" + bytes([len(node_op)]) + node_op.encode()
    first, second = (bytes([len(text)]) + text + b"\0" for text in (name.encode(), node))
    tail = [2, len(first) + len(second), len(second) + 1, 5 * 4, 5 * 4, 4, 10 * 4, 1]
    return first + second + bytes(tail)


def operator_seeds() -> dict[str, bytes]:
    def custom(name: str, options: bytes | None = None) -> bytes:
        operator = {} if options is None else {5: blob(options)}
        return model(op=operator, root={1: [code(CUSTOM, name)]})

    def options(*content: int, distance: int, kind: int) -> bytes:
        return custom("Mfcc", bytes([*content, distance, kind * 4, 1]))

    def flex_map(keys: int = 1, key_width: int = 1, distance: int = 1) -> bytes:
        content = [ord("k"), 0, keys, 3, distance, key_width, 1, 7, 1 * 4]
        return options(*content, distance=2, kind=9)

    erf = flex_options("Erf", "Erf")
    old_field = {0: CUSTOM, 1: "FlexReadFile", 3: 100}
    bad = "flatbuffer-structure."
    return {
        "ok.flex": custom("FlexErf", erf),
        "ok.eager": custom("EagerErf", erf),
        "ok.known_custom": custom("Convolution2DTransposeBias", b"raw"),
        "ok.options_map": flex_map(),
        "ok.options_bool": options(distance=1, kind=26),
        "ok.options_string": options(1, 97, 0, distance=2, kind=5),
        "ok.options_indirect": options(1, distance=1, kind=6),
        "ok.options_integers": options(2, 1, 1, distance=2, kind=11),
        "ok.options_pair": options(1, 1, distance=2, kind=16),
        "ok.options_blob": options(1, 1, distance=1, kind=25),
        "ok.options_bools": options(1, 1, distance=1, kind=36),
        "tensorflow-operator.code": custom("FlexReadFile", erf),
        "tensorflow-operator.name_in_options": custom("FlexErf", flex_options("ReadFile", "Erf")),
        "tensorflow-operator.node": custom("FlexErf", flex_options("Erf", "ReadFile")),
        "tensorflow-operator.old_code": model(op={5: blob(erf)}, root={1: [old_field]}),
        "tensorflow-operator.truncated": custom("FlexReadFile", erf)[:-1],
        "tflite-custom-operator.named": custom("Mine"),
        "tflite-compiled-program.dispatch": custom("DISPATCH_OP\0hidden", b"?"),
        "tflite-compiled-program.delegate": model(root={1: [code(DELEGATE)]}),
        "tflite-unknown.builtin": model(root={1: [code(5000)]}),
        "tflite-unknown.negative_builtin": model(root={1: [code(-1)]}),
        bad + "flex_without_options": custom("FlexErf"),
        bad + "flex_root": custom("FlexErf", bytes([0, 4, 1])),
        bad + "flex_count": custom("FlexErf", patched(erf, len(erf) - 8, b"\1")),
        bad + "flex_count_outside": custom("FlexErf", patched(erf, len(erf) - 8, b"\x70")),
        bad + "flex_distance": custom("FlexErf", patched(erf, len(erf) - 3, b"\x70")),
        bad + "flex_element": custom("FlexErf", patched(erf, len(erf) - 4, b"\4")),
        bad + "flex_string_length": custom("FlexErf", patched(erf, 0, b"\x70")),
        bad + "flex_string_distance": custom("FlexErf", patched(erf, len(erf) - 7, b"\x70")),
        bad + "flex_string_end": custom("FlexErf", patched(erf, 4, b"x")),
        bad + "options_one_byte": custom("Mfcc", b"\1"),
        bad + "options_width": custom("Mfcc", bytes([0, 0, 3])),
        bad + "options_wide": custom("Mfcc", bytes([0, 0, 16])),
        bad + "options_distance": options(distance=9, kind=10),
        bad + "options_no_count": options(distance=0, kind=10),
        bad + "options_key": options(97, distance=1, kind=4),
        bad + "options_kind": options(distance=0, kind=40),
        bad + "options_cycle": options(1, 0, 10 * 4, distance=2, kind=10),
        bad + "options_typed_count": options(99, distance=0, kind=11),
        bad + "options_typed_key": options(1, 9, distance=1, kind=14),
        bad + "options_map_header": options(0, distance=0, kind=9),
        bad + "options_map_keys": flex_map(keys=0),
        bad + "options_map_width": flex_map(key_width=3),
        bad + "options_map_distance": flex_map(distance=99),
    }


def tail_seeds() -> dict[str, bytes]:
    def appended(members: dict[str, bytes], before: bytes = model()) -> bytes:
        file = io.BytesIO(before)
        with zipfile.ZipFile(file, "a") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return file.getvalue()

    labels = {"labels.txt": b"apple\npear\n"}
    end_record = b"PK\5\6" + pack("H", [0, 0, 1, 1]) + pack("I", [99, 9]) + bytes(2)
    locator = bytes(56) + b"PK\6\7" + bytes(16)
    return {
        "ok.labels": appended(labels),
        "ok.labels_from_their_start": model() + appended(labels, b""),
        "ok.labels_like_an_import": appended({"labels.txt": b"cat\ndog\n"}),
        "ok.empty_archive": appended({}),
        "ok.end_record_in_weights": model(tensor(22, kind=U8), data=end_record),
        "unscanned-bytes.labels": appended(labels).replace(b"pear", b"bear"),
        "unscanned-bytes.directory_size": appended(labels)[:-8] + b"\1" + appended(labels)[-7:],
        "unaccounted-bytes.after_labels": appended(labels) + b"more",
        "unscanned-bytes.locator": model() + locator + end_record,
        "unsafe-path.labels": appended({"../labels.txt": b"apple\n"}),
        "pickle-dangerous-global.appended": appended({"a.pkl": b"\x80\2cos\ngetcwd\n)R."}),
        "unnamed-array.appended": appended({"inner.tflite": model()}),
    }


if __name__ == "__main__":
    SEEDS = structure_seeds() | call_seeds() | tensor_seeds() | sparse_seeds()
    SEEDS |= external_seeds() | operator_seeds() | tail_seeds()
    write_seeds("tflite", {f"{name}.tflite": data for name, data in SEEDS.items()})
