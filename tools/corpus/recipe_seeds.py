"""Writes the seeds of the targets whose input is a recipe or plain text, not a model."""

import random

from seeds import write_seeds

NOISE = random.Random(0).randbytes(96)

# A source type, a target type and a misalignment, then the elements.
CONVERT = {f"raw.from_{index:02}": bytes([index, index * 5 % 22, 1]) + NOISE for index in range(24)}

# A width and a rank, then for each axis from the last: its count, stride and gap.
GATHER = {
    f"raw.transposed_{1 << shift}": bytes([shift, 2, 39, 40, 0, 39, 1, 0, 17, 0]) + NOISE[:32]
    for shift in range(5)
}

BYTES = {
    "raw.text": ("a\u00e9\u20ac\U0001f917" * 12).encode(),
    "raw.controls": "\x1b[2J\x7f\u0085\u202e\\".encode() + b"\xed\xa0\x80\xc0\x80",
}

# A rotation, which offset to shift and by how much, then a type, a shape and a filler each.
TILING = {"raw.three": bytes([1, 6, 4, *bytes(7), 17, 2, 2, 3, 9, 1, 0, 7, 14, 1, 0, 5])}

# The kind, and for a checkpoint the form of each storage. Then damage: the kind of record, the
# member, an offset and the bits.
CHECKPOINT = bytes(13)
LARGE_ZIP = {
    "raw.checkpoint": CHECKPOINT,
    "raw.mixed_storages": bytes([0, 1, 2, 4]),
    "raw.unused_storage": bytes([0, 8]),
    "raw.local_name": CHECKPOINT + bytes([0, 7, 32, 1]),
    "raw.local_signature": CHECKPOINT + bytes([0, 7, 0, 1]),
    "raw.storage_bytes": CHECKPOINT + bytes([1, 7, 9, 1]),
    "raw.central_size": CHECKPOINT + bytes([2, 7, 26, 1]),
    "raw.member": bytes([1]),
    "raw.member_bytes": bytes([1, 1, 0, 200, 1]),
}

TEMPLATES = {
    "raw.ordinary": b"{%- for m in messages -%}{{ m['role'] ~ '\\n' | trim }}{# c #}{% endfor %}",
    "raw.escapes": rb"{{ x['\137\x5f\u0063\N{LATIN SMALL LETTER L}ass__'] }}",
    "raw.raw_block": b"{% raw %}{{{% endraw %}{{ x|attr(a) }}{{ lipsum[name] }}",
}

if __name__ == "__main__":
    write_seeds("convert", CONVERT)
    write_seeds("gather", GATHER)
    write_seeds("bytes", BYTES)
    write_seeds("tiling", TILING)
    write_seeds("large_zip", LARGE_ZIP)
    write_seeds("template", TEMPLATES)
