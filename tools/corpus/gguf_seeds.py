"""Writes corpus/gguf and corpus/dequantize."""

import random
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seeds import bundle, write_seeds

# A value is its type's struct code ("s" for a string) and a number or bytes. An array's code is
# "[" and its value is the elements' code and a list.
Value = tuple[str, Any]
VALUE_TYPES = "BbHhIif?s[Qqd"

# Id: elements and bytes of a block.
PLAIN = {
    0: (1, 4),
    1: (1, 2),
    24: (1, 1),
    25: (1, 2),
    26: (1, 4),
    27: (1, 8),
    28: (1, 8),
    30: (1, 2),
}
QUANTIZED = {
    2: (32, 18), 3: (32, 20), 6: (32, 22), 7: (32, 24), 8: (32, 34), 9: (32, 36), 10: (256, 84),
    11: (256, 110), 12: (256, 144), 13: (256, 176), 14: (256, 210), 15: (256, 292), 16: (256, 66),
    17: (256, 74), 18: (256, 98), 19: (256, 50), 20: (32, 18), 21: (256, 110), 22: (256, 82),
    23: (256, 136), 29: (256, 56), 34: (256, 54), 35: (256, 66), 39: (32, 17), 40: (64, 36),
    41: (128, 18), 42: (64, 18),
}  # fmt: skip


@dataclass
class Tensor:
    name: bytes = b"w"
    dimensions: Sequence[int] = (3, 2)
    type_id: int = 0
    size: int = 24
    offset: int | None = None


@dataclass
class Encoder:
    version: int = 3
    order: str = "<"
    alignment: int = 32

    def number(self, code: str, value: float) -> bytes:
        return struct.pack(self.order + code.replace("?", "B"), value)

    def count(self, value: int) -> bytes:
        return self.number("I" if self.version == 1 else "Q", value)

    def value(self, code: str, value: Any) -> bytes:
        if code == "s":
            return self.count(len(value)) + bytes(value)
        if code != "[":
            return self.number(code, value)
        element, items = value
        start = self.number("I", VALUE_TYPES.index(element)) + self.count(len(items))
        return start + b"".join(self.value(element, item) for item in items)

    def padded(self, data: bytes) -> bytes:
        return data + bytes(-len(data) % self.alignment)

    def file(self, metadata: Mapping[bytes, Value], *tensors: Tensor) -> bytes:
        head = b"GGUF" + self.number("I", self.version)
        head += self.count(len(tensors)) + self.count(len(metadata))
        for key, (code, value) in metadata.items():
            head += self.value("s", key) + self.number("I", VALUE_TYPES.index(code))
            head += self.value(code, value)
        data = b""
        for tensor in tensors:
            head += self.value("s", tensor.name) + self.number("I", len(tensor.dimensions))
            head += b"".join(map(self.count, tensor.dimensions)) + self.number("I", tensor.type_id)
            head += self.number("Q", len(data) if tensor.offset is None else tensor.offset)
            data = self.padded(data + random.Random(len(data)).randbytes(tensor.size))
        return self.padded(head) + data if tensors else head


file = Encoder().file


def one_of_each(types: Mapping[int, tuple[int, int]]) -> list[Tensor]:
    return [Tensor(b"%d" % kind, [count], kind, size) for kind, (count, size) in types.items()]


def part(index: int, *names: bytes, count: int = 2, total: int = 2) -> bytes:
    keys = {
        b"split.no": ("H", index),
        b"split.count": ("H", count),
        b"split.tensors.count": ("i", total),
    }
    return file(keys, *map(Tensor, names))


def split(name: str, first: bytes, second: bytes | None, opened: int = 1) -> dict[str, bytes]:
    own, other = (first, second) if opened == 1 else (second, first)
    siblings = {} if other is None else {f"{name}-{3 - opened:05}-of-00002.gguf": other}
    return {f"{name}-{opened:05}-of-00002": bundle(own or b"", siblings)}


def template(jinja: str) -> bytes:
    return file({b"tokenizer.chat_template": ("s", jinja.encode())})


def nested(depth: int) -> bytes:
    return file({b"k": ("[", ("B", []))})[:-12] + struct.pack("<IQ", 9, 1) * depth + bytes(12)


EVERY_VALUE: dict[bytes, Value] = {
    **{code.encode(): (code, 1) for code in "BbHhIif?Qqd"},
    **{b"[" + code.encode(): ("[", (code, [0, 1])) for code in "BbHhIif?Qqd"},
    b"s": ("s", "é权😀".encode()),
    b"[s": ("[", ("s", [b"", b"\0", b"x" * 130])),
}
LLAMA: dict[bytes, Value] = {
    b"general.architecture": ("s", b"llama"),
    b"llama.block_count": ("I", 2),
    b"llama.attention.head_count": ("[", ("i", [4, 8])),
    b"tokenizer.ggml.tokens": ("[", ("s", [f"Ġ{i}".encode() for i in range(40)])),
    b"tokenizer.ggml.scores": ("[", ("f", [0.5] * 40)),
    b"tokenizer.ggml.token_type": ("[", ("i", [1] * 40)),
    b"tokenizer.ggml.eos_token_id": ("I", 39),
}
SMALL = file({b"k": ("I", 7)}, Tensor())

GGUF = {
    "ok.small": SMALL,
    "ok.header_only": file({}),
    "ok.every_value": file(EVERY_VALUE),
    "ok.plain_types": file({}, *one_of_each(PLAIN)),
    "ok.quantized_types": file({}, *one_of_each(QUANTIZED)),
    "ok.vocabulary": file(LLAMA, Tensor()),
    "ok.version_2": Encoder(version=2).file(LLAMA, Tensor()),
    "ok.alignment_8": Encoder(alignment=8).file(
        {b"general.alignment": ("I", 8)}, Tensor(), Tensor(b"v")
    ),
    "ok.scalar_and_empty": file({}, Tensor(b"s", [], 0, 4), Tensor(b"e", [0, 2], 2, 0)),
    "gguf-block-size.q8_1": file({}, Tensor(b"q", [256], 9, 8 * 40)),
    "ggml-limit.no_rows": file({}, Tensor(b"e", [32, 0], 2, 0)),
    "gguf-hidden-name.after_nul": file({}, Tensor(b"w\0x")),
    "gguf-text.name_ends_in_nul": file({}, Tensor(b"w\0")),
    "ok.merged": part(0, b"a", b"b", count=0),
    "chat-template.plain": template(
        "{# c #}{% raw %}{{{% endraw %}{% for m in messages %}{{ '\\n' + m['role'] }}{% endfor %}"
    ),
    "unsafe-template.attribute": template("{{ messages.__class__ }}"),
    "unsafe-template.escapes": template(r"{{ x['\x5f\137c' ~ 'l\u0061ss\N{LOW LINE}_'] }}"),
    "unsafe-template.in_list": file({b"tokenizer.chat_template": ("[", ("s", [b"{{x.__doc__}}"]))}),
    "gguf-split.past_the_count": part(2, b"a"),
    "unsafe-template.computed": template("{{ x | attr(name) }}"),
    "ggml-limit.version_1": Encoder(version=1).file(EVERY_VALUE, Tensor()),
    "ggml-limit.big_endian": Encoder(order=">").file(EVERY_VALUE, *one_of_each(PLAIN)),
    "ggml-limit.nested": file({b"k": ("[", ("[", [("s", [b"a"]), ("[", [("?", [1])])]))}),
    "ggml-limit.rank_five": file({}, Tensor(dimensions=[3, 1, 1, 2, 1])),
    "ggml-limit.long_name": file({}, Tensor(b"n" * 64)),
    "ggml-limit.unordered": file({}, Tensor(offset=32), Tensor(b"v", offset=0)),
    "gguf-text.token": file({b"k": ("[", ("s", [b"\xe6\x9d", b"\x83"] * 4))}),
    "gguf-text.nul": file({b"k\0": ("s", b"v\0")}, Tensor(b"w\xff\0")),
    "gguf-key-type.token_type": file(
        LLAMA | {b"tokenizer.ggml.token_type": ("[", ("q", [1] * 40))}
    ),
    "gguf-token-id.eos": file(LLAMA | {b"tokenizer.ggml.eos_token_id": ("I", 40)}),
    "gguf-token-arrays.scores": file(LLAMA | {b"tokenizer.ggml.scores": ("[", ("f", [0.5]))}),
    "unaccounted-bytes.trailing": SMALL + b"more",
    "unsupported-version.four": Encoder(version=4).file({}),
    "unsupported-dtype.fork": file({}, Tensor(b"q", type_id=156), Tensor()),
    "unsupported-dtype.retired": file({}, Tensor(type_id=36)),
    "gguf-big-endian-blocks.q8_0": Encoder(order=">").file({}, Tensor(b"q", [32], 8, 34)),
    "over-limit.rank": file({}, Tensor(dimensions=[1] * 65, size=4)),
    "over-limit.depth": nested(1000),
    "gguf-value-type.thirteen": SMALL.replace(b"k\x04", b"k\x0d"),
    "gguf-bool.in_array": file({b"k": ("[", ("?", [0, 2]))}),
    "gguf-alignment.zero": file({b"general.alignment": ("I", 0)}, Tensor()),
    "gguf-alignment.string": file({b"general.alignment": ("s", b"32")}, Tensor()),
    "gguf-alignment.offset": file({}, Tensor(offset=4)),
    "gguf-partial-block.row": file({}, Tensor(b"q", [16, 2], 2, 18)),
    "shape-overflow.elements": file({}, Tensor(dimensions=[1 << 32, 1 << 32])),
    "shape-overflow.offset": file({}, Tensor(offset=(1 << 64) - 32)),
    "overlap.shared": file({}, Tensor(), Tensor(b"v", offset=0)),
    "duplicate-name.tensor": file({}, Tensor(), Tensor()),
    "duplicate-name.key_before_nul": file({b"k": ("B", 1), b"k\0x": ("B", 2)}),
    "truncated.data": SMALL[:-16],
    "truncated.table": SMALL[:60],
    "truncated.huge_array": nested(0)[:-8] + struct.pack("<Q", 1 << 62),
    "missing-file.renamed_part": part(0, b"a"),
    **split("ok.split", part(0), part(1, b"a", b"b")),
    **split("ok.split", part(0, b"a"), part(1, b"b"), opened=2),
    **split("missing-file.part", part(0, b"a"), None),
    **split("duplicate-name.across", part(0, b"a"), part(1, b"a")),
    **split("gguf-split.total", part(0, b"a"), part(1, b"b", b"c")),
    **split("gguf-split.number", part(0, b"a"), part(0, b"b")),
    **split("gguf-split-name.whole", SMALL, None),
}

# The first byte chooses the type, and the second the output's alignment.
DEQUANTIZE = {
    f"raw.type_{index:02}": bytes([index, 0]) + random.Random(index).randbytes(size)
    for index, (_, size) in enumerate(QUANTIZED.values())
}

if __name__ == "__main__":
    write_seeds("gguf", {name + ".gguf": data for name, data in GGUF.items()})
    write_seeds("dequantize", DEQUANTIZE)
