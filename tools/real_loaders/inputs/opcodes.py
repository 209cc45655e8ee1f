"""Assembles pickles, in the spellings that at least one unpickler accepts."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

from real_loaders.inputs.choices import Choices
from real_loaders.inputs.mutate import maybe_mutate

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C


class Code(bytes):
    """Opcodes that leave one value on the stack."""


def counted(opcode: bytes, width: int, data: bytes) -> bytes:
    return opcode + len(data).to_bytes(width, "little") + data


def long_bytes(n: int, extra: int = 0) -> bytes:
    return n.to_bytes(n.bit_length() // 8 + 1 + extra, "little", signed=True)


def usual_integer(n: int) -> bytes:
    if 0 <= n < 256:
        return b"K" + bytes([n])
    return b"J" + struct.pack("<i", n) if abs(n) < 1 << 31 else counted(b"\x8a", 1, long_bytes(n))


def short_or_usual(opcode: bytes, text: str) -> bytes:
    data = text.encode()
    return counted(opcode, 1, data) if len(data) < 256 else counted(b"X", 4, data)


INTEGERS: dict[str, Callable[[int], bytes]] = {
    "usual": usual_integer,
    "long1": lambda n: counted(b"\x8a", 1, long_bytes(n, 2)),
    "long4": lambda n: counted(b"\x8b", 4, long_bytes(n)),
    "decimal": lambda n: b"I%d\n" % n,
    "long_text": lambda n: b"L%dL\n" % n,
    "spaced": lambda n: b"I %+d \n" % n,
    "hexadecimal": lambda n: b"L%#x\n" % n,
    "leading_zero": lambda n: b"I0%d\n" % n,
    "octal": lambda n: b"I0%o\n" % n,
    "signed": lambda n: b"I%+d\n" % n,
    "underscores": lambda n: b"L%s\n" % "_".join(str(n)).encode(),
    "after_nul": lambda n: b"I%d\x001\n" % n,
    "boolean": lambda n: {0: b"\x89", 1: b"\x88"}.get(n, usual_integer(n)),
    "float": lambda n: b"G" + struct.pack(">d", n),
}
TEXTS: dict[str, Callable[[str], bytes]] = {
    "usual": lambda text: counted(b"X", 4, text.encode()),
    "short": lambda text: short_or_usual(b"\x8c", text),
    "wide": lambda text: counted(b"\x8d", 8, text.encode()),
    "line": lambda text: b"V" + text.encode("raw-unicode-escape") + b"\n",
    "escaped_line": lambda text: b"V" + b"".join(b"\\u%04x" % ord(x) for x in text) + b"\n",
    "quoted": lambda text: b"S'" + text.encode() + b"'\n",
    "escaped_quoted": lambda text: b'S"' + b"".join(b"\\%o" % x for x in text.encode()) + b'"\n',
    "python2": lambda text: counted(b"T", 4, text.encode()),
    "python2_short": lambda text: short_or_usual(b"U", text),
}
UNESCAPED = ("usual", "wide", "line", "quoted", "python2")
LITERALS = (
    *(b"", b"-0", b"-1", b"+1", b" 1", b"1 ", b"1\r", b"\x0c1", b"1_0", b"00", b"010", b"0x1f"),
    *(b"0b1", b"0o7", b"1L", b"1l", b"1\0x", b"\0", b"1e999", b"nan", b"-Infinity", b".5", b"1."),
    "\N{ARABIC-INDIC DIGIT ONE}".encode(),
)
ESCAPES = (
    *(b"\\", b"\\u12", b"\\ud800", b"\\U00110000", b"\\x4", b"\\777", b"\\q", b"\\N{DASH}", b"'"),
    *(b"\xff", b"\xed\xa0\x80", b"\xc0\x80", b"\0", b"''", b"\r", b"\\\\u"),
)
LONG_NUMBERS = (b"I%s1\n0", b"L%s1L\n0", b"L0x%s1\n0", b"F%s1\n0", b"F0.%s\n0", b"Np%s1\n0")
DIGITS = (b"0", b"1", b" ")
BYTE_OPCODES = ((b"B", 4), (b"\x8e", 8), (b"\x96", 8), (b"\x8b", 4))
STACK_TRICKS = (
    *(b"(0", b"(1", b"((11", b"N(e0", b"N(u0", b"N(\x900", b"NNb0", b"N}b0", b"]Nb0", b"]2a0"),
    *(b"C\x01a\x980", b"\x96\x01\0\0\0\0\0\0\0a\x980", b"\x96\0\0\0\0\0\0\0\0K\x01a0"),
    *(b"\x96\x01\0\0\0\0\0\0\0aK\0K\x01s0", b"]NaK\0Ns0", b"\x8f(N\x900", b"(Nd0", b"}]Ns0"),
    *(b"]((\x9010", b"}(\x900", b"N\x94\x940", b"N)\x85b0", b"N}}\x86b0", b"NNN\x86b0", b"\x970"),
)
SOUP = b"(0122)]}Nabdelstu\x85\x86\x87\x88\x8f\x90\x91\x94\x98"
LISTED_CALLS = (
    b"ccollections\nOrderedDict\n)R",
    b"c__builtin__\nset\n)R",
    b"c_codecs\nencode\n(Va\nVlatin1\ntR",
    b"(icollections\nOrderedDict\n",
    b"(ccollections\ndeque\no",
)
# Each of these leaves the stack as it was, for an unpickler that gets through it.
DETOURS: dict[str, Callable[[Choices], bytes]] = {
    "none": lambda c: b"",
    "memo_text": lambda c: b"Np%d\n0" % c.integer("index"),
    "memo_read": lambda c: b"Np%d\ng%d\n00" % (c.integer("index"), c.integer("index")),
    "memo_binary": lambda c: b"Nr" + struct.pack("<I", c.integer("index") % (1 << 32)) + b"0",
    "memo_spelling": lambda c: b"Np%s\n0" % c.any("literal", LITERALS),
    "literal": lambda c: c.any("opcode", [b"I", b"L", b"F"]) + c.any("literal", LITERALS) + b"\n0",
    "escape": lambda c: c.any("quote", [b"V%s\n0", b"S'%s'\n0", b"S%s\n0"]) % c.any("e", ESCAPES),
    "long_number": lambda c: c.any("form", LONG_NUMBERS) % (c.any("d", DIGITS) * c.size("size")),
    "long_text": lambda c: TEXTS[c.any("text", UNESCAPED)]("a" * c.size("size")) + b"0",
    "long_bytes": lambda c: counted(*c.any("opcode", BYTE_OPCODES), bytes(c.size("size"))) + b"0",
    "bad_text": lambda c: counted(c.any("opcode", [b"\x8c", b"U"]), 1, c.any("e", ESCAPES)) + b"0",
    "many_opcodes": lambda c: b"N0" * (c.size("size") // 2),
    "deep": lambda c: b"N" + b"\x85" * min(c.size("size"), 5000) + b"0",
    "stack": lambda c: c.any("trick", STACK_TRICKS),
    "soup": lambda c: b"(NN" + bytes(c.random("soup").choices(SOUP, k=4)) + b"1",
    "protocol": lambda c: b"\x80" + bytes([c.any("number", [0, 1, 3, 5, 6, 255])]),
    "frame": lambda c: b"\x95" + struct.pack("<Q", c.any("length", [0, 1, 2, 3, 9])) + b"N0",
    "listed_call": lambda c: c.any("call", LISTED_CALLS) + b"0",
    "persistent": lambda c: b"(Vmodule\nNNNtQ0",
}
# Harmless if they ever ran. The last ones fail after their module has been imported.
MARKERS = [
    *(("posix", "getpid"), ("builtins", "dict"), ("torch", "get_num_threads")),
    *(("__builtin__", "long"), ("collections", "OrderedDict.fromkeys"), ("torch", "os.getcwd")),
    *(("UserDict", "UserDict"), ("torch.storage", "TypedStorage"), ("os", "Storage.getcwd")),
    *(("colorsys", "no such name"), ("colorsys", ""), ("colorsys.no such part", "x")),
]


class Assembler:
    def __init__(self, c: Choices) -> None:
        self.c = c
        self.integer = c.variant("integers", INTEGERS, 0.06)
        self.text = c.variant("texts", TEXTS, 0.06)
        self.least_protocol = 2

    def value(self, value: Any) -> Code:
        if isinstance(value, Code):
            return value
        if value is None or isinstance(value, bool):
            return Code({None: b"N", True: b"\x88", False: b"\x89"}[value])
        if isinstance(value, int):
            return Code(self.integer(value))
        if isinstance(value, float):
            return Code(b"G" + struct.pack(">d", value))
        if isinstance(value, str):
            return Code(self.text(value))
        if isinstance(value, bytes):
            return Code(counted(b"B", 4, value))
        if isinstance(value, dict):
            return self.mapping(list(value.items()))
        items = b"".join(map(self.value, value))
        return Code(b"(%st" % items if isinstance(value, tuple) else b"](%se" % items)

    def mapping(self, pairs: Sequence[tuple[Any, Any]], empty: bytes = b"}") -> Code:
        return Code(empty + b"(%su" % b"".join(self.value(x) for pair in pairs for x in pair))

    def computed(self, c: Choices, value: Any, odds: float) -> Code:
        """`value`, or a call of listed names that gives it or something equal to it."""

        def nested_save() -> Code:
            parts: tuple[Any, ...] = (LEGACY_MAGIC, 1001, {}, value, [])
            save = b"".join(self.value(part) + b"." for part in parts)
            return self.call("torch.storage", "_load_from_bytes", save)

        def object_array() -> Code:
            state = (3, "|", None, None, None, -1, -1, 63)
            kind = Code(self.call("numpy", "dtype", "O8", False, True) + self.value(state) + b"b")
            start = (self.name("numpy", "ndarray"), (0,), b"b")
            empty = self.call("numpy._core.multiarray", "_reconstruct", *start)
            return Code(empty + self.value((1, (), kind, False, [value])) + b"b")

        routes: dict[str, Callable[[], Code]] = {
            "literal": lambda: self.value(value),
            "nested_save": nested_save,
            "object_array": object_array,
            "subclass": lambda: self.call("torch.torch_version", "TorchVersion", str(value)),
            "path": lambda: self.call("pathlib", "PurePosixPath", str(value)),
        }
        return c.variant("computed", routes, odds)()

    def operand(self, c: Choices, text: str) -> bytes:
        """Leaves `text` on the stack by some route."""
        # The names that computing takes are written as the assembler's own, which are literal.
        code = self.value(text) if c is self.c else self.computed(c, text, 0.1)
        routes = {
            "literal": code,
            "memo": code + b"q\xf00h\xf0",
            "memo_replaced": self.value("torch") + b"q\xf00" + code + b"p240\n0h\xf0",
            "memo_counted": b"Nq\x050" + code + b"\x940h\x01",
            "copied": code + b"20",
            "uncovered": code + self.value("torch") + b"0",
            "built": code + b"Nb",
        }
        if c.flag("by_persistent_id", 0.25):
            # torch's loaders give back a part of such an id, whatever it is.
            return (
                self.value(c.any("id", [("module", code, None, None)] * 3 + [(code, None)])) + b"Q"
            )
        return c.variant("operand", routes, 0.5)

    def name(self, module: str, name: str, c: Choices | None = None) -> Code:
        c = c or self.c
        if c.flag("stack_global", 0.05 if c is self.c else 0.4):
            return Code(self.operand(c, module) + self.operand(c, name) + b"\x93")
        return Code(f"c{module}\n{name}\n".encode())

    def call(self, module: str, name: str, *arguments: Any) -> Code:
        return Code(self.name(module, name) + self.value(arguments) + b"R")

    def marker(self) -> bytes:
        """Imports a harmless name that is off the allow-list, and leaves the stack as it was."""
        c = self.c.within("marker")
        module, name = c.odd("name", ("os", "getcwd"), MARKERS, 0.15)
        if c.flag("long_name", 0.15):
            self.least_protocol = 4
            module, name = "os", "path.os." * (c.size("length") // 8) + "getcwd"
        callee = self.name(module, name, c)
        uses = {
            "call": callee + b")R",
            "import": callee,
            "obj": b"(" + callee + b"o",
            "inst": f"(i{module}\n{name}\n".encode(),
        }
        return c.variant("use", uses, 0.2) + b"0"

    def dump(self, value: Any, marker: bool = False) -> bytes:
        c = self.c
        detour = c.variant("detour", DETOURS, 0.45 if marker else 0.06)(c.within("detour"))
        before = detour + (self.marker() if marker else b"")
        code = self.value(value)
        body = (
            code + before if c.flag("value_first", 0.3 if marker else 0.02) else before + code
        ) + b"."
        if slack := c.odd("framed", "", ["exact", "short", "long"], 0.05):
            length = len(body) + {"exact": 0, "short": -c.any("cut", [1, 2, 9]), "long": 1}[slack]
            body = b"\x95" + struct.pack("<Q", max(length, 0)) + body
        protocol = c.odd("protocol", self.least_protocol, [-1, -1, -1, 0, 1, 3, 4, 5, 6], 0.2)
        start = b"\x80" + bytes([protocol]) if protocol >= 0 else b""
        return maybe_mutate(c, "mutated_pickle", start + body, 0.04)
