"""Changes a few bytes of a file, with no knowledge of its format."""

import random

from real_loaders.inputs.choices import BOUNDS, INTEGER_BOUNDS, Choices

TOKENS = (
    *(b"cos\ngetcwd\n", b"cos\ngetcwd\n)R", b"(ios\ngetcwd\n", b"\x8c\x02os\x8c\x06getcwd\x93"),
    *(bytes([opcode]) for opcode in b"\0\n\\/ .012()]}NQRVabestu\x85\x86\x88\x89\x94\x98"),
    *(b"\x80\x04", b"q\x00", b"h\x00", b"PK\x03\x04", b"PK\x05\x06", b"\x93NUMPY", b"../"),
)


def mutate(chance: random.Random, original: bytes) -> bytes:
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        # Headers and directories are at the two ends.
        near = min(len(data), int(chance.expovariate(1 / 60)))
        at = chance.choice([near, len(data) - near, chance.randint(0, len(data))])
        other, length = chance.randint(0, len(data)), chance.choice([1, 1, 2, 4, 8, 30])
        token = chance.choice(TOKENS)
        number = chance.choice([0, 1, *BOUNDS, *INTEGER_BOUNDS]) + chance.randint(-1, 1)
        removed, inserted = chance.choice(
            [
                (1, bytes(byte ^ 1 << chance.randrange(8) for byte in data[at : at + 1])),
                (1, bytes((byte + chance.choice([-1, 1])) % 256 for byte in data[at : at + 1])),
                (1, chance.randbytes(1)),
                (len(token), token),
                (0, token),
                (length, b""),
                (length, (number % 256**length).to_bytes(length, "little")),
                (length, bytes(data[other : other + length])),
                (0, bytes(data[other : other + length])),
            ]
        )
        data[at : at + removed] = inserted
    return bytes(data)


def maybe_mutate(c: Choices, name: str, data: bytes, odds: float = 0.05) -> bytes:
    return mutate(c.random(name + ".bytes"), data) if c.flag(name, odds) else data
