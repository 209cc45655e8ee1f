"""Changes one field of a protobuf message, at any depth and without its schema."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from real_loaders.frameworks import keras_json
from real_loaders.frameworks.paths import PATHS
from real_loaders.profiles import numbers
from real_loaders.profiles.picking import Inapplicable, pick

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
UNLISTED_OPERATIONS = ("ReadFile", "WriteFile", "MatchingFiles", "ImmutableConst", "PyFunc")
DEEPEST = 30


@dataclass
class Field:
    number: int
    kind: int
    value: Any  # An integer, bytes, or the fields of what looks like a message.


def varint(value: int) -> bytes:
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The value, and where it ends."""
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * count
        if byte < 128:
            return value, at + count + 1
    raise Inapplicable


def is_text(data: bytes) -> bool:
    return data.isascii() and data.decode().isprintable()


def read(data: bytes, depth: int = 0) -> list[Field]:
    fields, at = [], 0
    while at < len(data):
        tag, at = read_varint(data, at)
        number, kind = divmod(tag, 8)
        if not number or kind not in (VARINT, FIXED64, BYTES, FIXED32):
            raise Inapplicable
        value: Any = 8 if kind == FIXED64 else 4
        if kind in (VARINT, BYTES):
            value, at = read_varint(data, at)
        if kind != VARINT:
            value, at = data[at : at + value], at + value
        if at > len(data):
            raise Inapplicable
        fields.append(Field(number, kind, nested(value, depth) if kind == BYTES else value))
    return fields


def nested(data: bytes, depth: int) -> Any:
    """Numbers can look like a message, so it must be written again as the same bytes."""
    try:
        fields = [] if is_text(data) or depth > DEEPEST else read(data, depth + 1)
    except Inapplicable:
        return data
    return fields if fields and write(fields) == data else data


def write(fields: list[Field]) -> bytes:
    parts = []
    for field in fields:
        value: Any = write(field.value) if isinstance(field.value, list) else field.value
        parts.append(varint(field.number * 8 + field.kind))
        if field.kind == BYTES:
            parts.append(varint(len(value)))
        parts.append(varint(value) if field.kind == VARINT else value)
    return b"".join(parts)


def places(fields: list[Field], path: str = "") -> Iterator[tuple[str, list[Field], int]]:
    for at, field in enumerate(fields):
        yield f"{path}.{field.number}", fields, at
        if isinstance(field.value, list):
            yield from places(field.value, f"{path}.{field.number}")


def changed_text(rng: Random, text: bytes, others: list[bytes]) -> bytes:
    if text.startswith(b'{"'):
        return keras_json.change(rng, text)[0]
    hostile = rng.choice([rng.choice(PATHS), rng.choice(UNLISTED_OPERATIONS)]).encode()
    spelled = rng.choice([b"^" + text, text + b":0", text + b":1", text + b"\0", text.lower(), b""])
    return rng.choice([hostile, hostile, spelled, rng.choice(others), rng.choice(others)])


def change_fields(rng: Random, fields: list[Field]) -> str:
    everywhere = list(places(fields))
    values = [holder[at].value for _, holder, at in everywhere]
    texts = [each for each in values if isinstance(each, bytes) and is_text(each)]
    # Each field of the schema has the same chance, however often it occurs.
    path = pick(rng, sorted({path for path, _, _ in everywhere}))
    alike = [(holder, at) for each, holder, at in everywhere if each == path]
    holder, at = rng.choice(alike)
    field, (other, there) = holder[at], rng.choice(alike)
    how = rng.choice(["value"] * 5 + ["drop", "rival", "rival", "graft", "number"])
    if how == "drop":
        del holder[at]
    elif how == "graft":
        holder[at] = other[there]
    elif how == "number":
        field.number = rng.choice([max(1, field.number - 1), field.number + 1, rng.randint(1, 20)])
    else:
        value = field.value
        if isinstance(value, int):
            value = numbers.integer(rng, value)
        elif isinstance(value, list):
            # A reader merges the parts of a message that comes twice.
            value = rng.choice([rng.sample(value, len(value)), value[:1], value[1:]])
        elif field.kind == BYTES and is_text(value):
            value = changed_text(rng, value, texts)
        else:
            resized = [value[:-4], value + value[:4]] if field.kind == BYTES else []
            value = rng.choice([numbers.raw(rng, value), *resized])
        if how == "rival":
            holder.insert(rng.choice([at, len(holder)]), Field(field.number, field.kind, value))
        else:
            field.value = value
    return f"{how}:{path[1:]}"


def change(rng: Random, data: bytes) -> tuple[bytes, str]:
    how = change_fields(rng, fields := read(data))
    return write(fields), how
