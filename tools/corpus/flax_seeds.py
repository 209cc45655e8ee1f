"""Writes corpus/flax."""

import json
import struct

from seeds import bundle, write_seeds

NIL, TRUE = b"\xc0", b"\xc3"
ONE = b"\xcb" + struct.pack(">d", 1)


def text(value: str | bytes) -> bytes:
    data = value.encode() if isinstance(value, str) else value
    return (bytes([0xA0 + len(data)]) if len(data) < 32 else b"\xd9%c" % len(data)) + data


def items(*values: bytes) -> bytes:
    return bytes([0x90 + len(values)]) + b"".join(values)


def pairs(*entries: tuple[bytes, bytes]) -> bytes:
    return b"\xde\0%c" % len(entries) + b"".join(key + value for key, value in entries)


def tree(**entries: bytes) -> bytes:
    return bytes([0x80 + len(entries)]) + b"".join(text(k) + v for k, v in entries.items())


def numbered(*values: bytes) -> bytes:
    return tree(**{str(index): value for index, value in enumerate(values)})


def extension(code: int, body: bytes) -> bytes:
    return b"\xc7%c%c" % (len(body), code) + body


def body(shape: list[int], dtype: str = "uint8", length: int = 4) -> bytes:
    data = b"\xc4%c" % length + bytes(range(1, length + 1))
    return items(items(*(bytes([size]) for size in shape)), text(dtype), data)


def array(shape: list[int], dtype: str = "uint8", length: int = 4) -> bytes:
    return extension(1, body(shape, dtype, length))


W = array([2, 2])


def chunked(**changes: bytes) -> bytes:
    chunks = numbered(array([4]), array([0], length=0), array([2], length=2))
    fields = {"__msgpack_chunked_array__": TRUE, "shape": numbered(b"\x02", b"\x03")}
    return tree(**fields | {"chunks": chunks} | changes)


def beside(value: bytes) -> bytes:
    return tree(w=W, other=value)


def sharded(weight_map: dict[str, str]) -> bytes:
    shards = {"a.msgpack": tree(a=tree(w=W)), "b.msgpack": tree(**{"b/c": tree(w=W)})}
    return bundle(json.dumps({"weight_map": weight_map}).encode(), shards)


VALUES = items(
    *[NIL, TRUE, b"\xff", b"\xcd\x01\x00", b"\xd0\x80", b"\xd1\0\1", b"\xca?\x80\0\0", ONE],
    *[b"\xc4\x01x", b"\xdc\0\0", extension(2, items(ONE, ONE)), tree(a=text("é" * 20))],
)

SEEDS = {
    "ok.parameters": tree(dense=tree(kernel=W, bias=array([2], "bfloat16")), empty=tree()),
    "ok.values": tree(first=text("x" * 255), values=VALUES, step=extension(3, body([], "int32"))),
    "ok.lists": items(W, items(NIL, W), chunked()),
    "ok.integer_keys": pairs((b"\x01", W), (b"\xff", W)),
    "ok.bare": b"\xd8\x01" + body([5], length=5),
    "ok.chunked": tree(big=chunked()),
    "ok.no_arrays": tree(a=tree(), b=NIL),
    "name-collision.dots": tree(**{"a.b": W, "a": tree(b=W)}),
    "duplicate-name.key": pairs((text("w"), W), (b"\xd9\x01w", NIL)),
    "invalid-utf8.key": pairs((text(b"\xff"), W)),
    "invalid-utf8.value": beside(text(b"\xff")),
    "trailing-bytes.second_tree": tree(w=W) * 2,
    "byte-length.short": tree(w=array([5])),
    "byte-length.chunk": beside(chunked(chunks=numbered(array([4]), array([3], length=2)))),
    "byte-length.chunks": beside(chunked(shape=numbered(b"\x07"))),
    "unsupported-dtype.int4": tree(w=array([4], "int4")),
    "over-limit.rank": beside(extension(1, b"\x93\xdc\x01\0")),
    "truncated.items": beside(b"\xdd\xff\xff\xff\xff"),
    "truncated.first_value": tree(a=b"\xc4\x09"),
    "msgpack-syntax.tag": tree(a=b"\xc1"),
    "msgpack-syntax.no_list": tree(w=extension(1, NIL)),
    "msgpack-syntax.two_fields": beside(extension(1, items(NIL, NIL))),
    "msgpack-syntax.negative_size": beside(array([255])),
    "msgpack-syntax.left_over": beside(extension(1, body([4]) + NIL)),
    "msgpack-syntax.complex": beside(extension(2, items(ONE, NIL))),
    "msgpack-syntax.complex_list": beside(extension(2, NIL)),
    "flax-structure.extension": beside(extension(9, b"x")),
    "flax-structure.key": pairs((TRUE, W), (b"\x01", W)),
    "flax-structure.deep": beside(b"\x91" * 300 + NIL),
    "flax-structure.msgpack_numpy": beside(tree(nd=TRUE, data=b"\xc4\x01x")),
    "flax-structure.tensorstore": beside(tree(kvstore=tree(path=text("w")))),
    "flax-structure.orbax": tree(w=text("PLACEHOLDER://w")),
    "flax-structure.global_array": beside(text("//GDAPlaceholder:w")),
    **{
        f"flax-structure.chunks_{name}": beside(chunked(**changes))
        for name, changes in {
            "extra": {"extra": W},
            "flag": {"__msgpack_chunked_array__": W},
            "shape_list": {"shape": items(b"\x06")},
            "size": {"shape": numbered(b"\xff")},
            "none": {"chunks": tree()},
            "keys": {"chunks": tree(a=W)},
            "nil": {"chunks": numbered(NIL)},
            "rank": {"chunks": numbered(W)},
            "types": {"chunks": numbered(array([4]), array([2], "int8", 2))},
        }.items()
    },
    **{f"truncated.at_{cut}": tree(w=W)[:cut] for cut in (2, 4, 5, 6, 7, 8, 10, 12, 16, 19)},
    **{
        f"truncated.{name}": beside(head)
        for name, head in {"float": b"\xca", "signed": b"\xd0", "string": b"\xa5"}.items()
    },
}

if __name__ == "__main__":
    indexes = {
        "ok.shards": sharded({"a/w": "a.msgpack", "b/c/w": "b.msgpack"}),
        "missing-tensor.shards": sharded({"a/v": "a.msgpack"}),
    }
    write_seeds(
        "flax",
        {f"{name}.msgpack": data for name, data in SEEDS.items()}
        | {f"{name}.index.json": data for name, data in indexes.items()},
    )
