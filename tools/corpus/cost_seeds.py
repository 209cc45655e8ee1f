"""Writes corpus/cost: one small checkpoint, with steps for fuzz/cost/blow_up.cc."""

import struct

from seeds import bundle, write_seeds

SHARE_VALUE, LENGTHEN_TEXT, PAD_STREAM, GROW_MEMBER, NAME_OFTEN, LOWER_MEMORY, FLAW = range(1, 8)


def text(value: str) -> bytes:
    return b"X" + struct.pack("<I", len(value)) + value.encode()


def step(kind: int, place: int, doublings: int, detail: int = 1, fraction: int = 0) -> bytes:
    """Its count is 256 + `fraction`, doubled so many times."""
    return struct.pack("<BHBBB", kind, place, detail, doublings, fraction)


def checkpoint(storage_bytes: int, steps: bytes) -> bytes:
    """One tensor, which is the last four bytes of its storage."""
    size, offset = (b"J" + struct.pack("<i", n) for n in (storage_bytes, storage_bytes - 4))
    storage = b"(" + text("storage") + b"ctorch\nByteStorage\n" + text("0") + text("cpu") + size
    view = b"tQ" + offset + b"K\4\x85K\1\x85\x89ccollections\nOrderedDict\n)R"
    tensor = b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + view + b"tR"
    pickle = b"\x80\2}(" + text("w") + tensor + text("note") + text("a") + b"u."
    return bundle(pickle, {"data/0": b"abcd", "version": b"3\n"}) + b"\n@@steps@@" + steps


def too_large_to_hold(flaw: int) -> bytes:
    """Many names for a storage that is over a quarter of the memory limit."""
    grow = step(GROW_MEMBER, 1, 7, fraction=255) * 3
    steps = step(SHARE_VALUE, 1, 0) + grow + step(LOWER_MEMORY, 0, 6) + step(FLAW, 1, 0, flaw)
    return checkpoint(4 + 3 * (511 << 7), steps)


SEEDS = {
    "plain": checkpoint(4, b""),
    "padded_names": checkpoint(4, step(SHARE_VALUE, 1, 7) + step(PAD_STREAM, 1, 5)),
    "long_names": checkpoint(4, step(SHARE_VALUE, 1, 5) + step(LENGTHEN_TEXT, 0, 7)),
    "shard_spellings": checkpoint(4, step(PAD_STREAM, 1, 6) + step(NAME_OFTEN, 0, 7)),
    "large_storage": too_large_to_hold(0),
    "large_storage_wrong_crc": too_large_to_hold(1),
    "large_storage_no_crc": too_large_to_hold(2),
    "large_storage_short": too_large_to_hold(3),
}

if __name__ == "__main__":
    write_seeds("cost", {f"raw.{name}.bundle": data for name, data in SEEDS.items()})
