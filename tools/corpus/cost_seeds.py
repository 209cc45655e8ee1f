"""Writes corpus/cost: one small checkpoint, with steps for fuzz/cost/blow_up.cc."""

import struct

from seeds import write_seeds

SHARE_VALUE, LENGTHEN_TEXT, PAD_STREAM, NAME_OFTEN = 1, 2, 3, 5


def text(value: str) -> bytes:
    return b"X" + struct.pack("<I", len(value)) + value.encode()


def step(kind: int, place: int, doublings: int, detail: int = 1) -> bytes:
    return struct.pack("<BHBBB", kind, place, detail, doublings, 0)


STORAGE = b"(" + text("storage") + b"ctorch\nByteStorage\n" + text("0") + text("cpu") + b"K\4tQ"
HOOKS = b"ccollections\nOrderedDict\n)R"
TENSOR = (
    b"ctorch._utils\n_rebuild_tensor_v2\n(" + STORAGE + b"K\0K\4\x85K\1\x85\x89" + HOOKS + b"tR"
)
PICKLE = b"\x80\2}(" + text("w") + TENSOR + text("note") + text("a") + b"u."
CHECKPOINT = PICKLE + b"\n@@file data/0@@\nabcd\n@@file version@@\n3\n"

STEPS = {
    "plain": b"",
    "padded_names": step(SHARE_VALUE, 1, 7) + step(PAD_STREAM, 1, 5),
    "long_names": step(SHARE_VALUE, 1, 5) + step(LENGTHEN_TEXT, 0, 7),
    "shard_spellings": step(PAD_STREAM, 1, 6) + step(NAME_OFTEN, 0, 7),
}

if __name__ == "__main__":
    write_seeds(
        "cost", {f"raw.{name}.bundle": CHECKPOINT + b"\n@@steps@@" + s for name, s in STEPS.items()}
    )
