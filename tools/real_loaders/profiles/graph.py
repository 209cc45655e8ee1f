"""Takes an ordinary pickle apart into a graph that can be changed, and writes a graph again."""

import io
import math
import pickle
import pickletools
from dataclasses import dataclass, field
from typing import Any

import numpy as np

ATOM, GLOBAL, TUPLE, LIST, DICT, SET = "atom", "global", "tuple", "list", "dict", "set"
REDUCE, NEWOBJ, PERSISTENT = "REDUCE", "NEWOBJ", "BINPERSID"
# After its callee and arguments, a call's items are these steps. The last two are joblib's.
BUILD, SETITEMS, APPENDS, RAW, NESTED = "BUILD", "SETITEMS", "APPENDS", "raw", "nested"
CALLS = (REDUCE, NEWOBJ)
STEPS = (BUILD, SETITEMS, APPENDS, RAW, NESTED)
CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
EMPTY = {"EMPTY_TUPLE": TUPLE, "EMPTY_LIST": LIST, "EMPTY_DICT": DICT, "EMPTY_SET": SET}
ADDED = {"APPEND": 1, "SETITEM": 2, "APPENDS": 0, "SETITEMS": 0, "ADDITEMS": 0}


@dataclass(eq=False)
class Node:
    kind: str
    value: Any = None  # An atom's, a global's two names, or the array that a call makes.
    items: list["Node"] = field(default_factory=list)  # A dict has keys and values in turn.
    late: bool = False  # Whether a step is taken only when all else is made.

    def become(self, other: "Node") -> None:
        self.kind, self.value, self.items = other.kind, other.value, other.items

    @property
    def callee(self) -> tuple[str, str]:
        known = self.kind in CALLS and self.items[0].kind == GLOBAL
        return self.items[0].value if known else ("", "")


def walk(root: Node) -> dict[Node, str]:
    """Every node, with the nearest key above it."""
    found: dict[Node, str] = {}
    pending = [(root, "")]
    while pending:
        node, key = pending.pop()
        if node not in found:
            found[node] = key
            for at, item in enumerate(node.items):
                name = node.items[at & ~1].value if node.kind == DICT else None
                pending.append((item, name if isinstance(name, str) else key))
    return found


def read_inline_array(wrapper: Node, file: io.BytesIO) -> None:
    state = wrapper.items[2].items[0].items
    fields = {key.value: value for key, value in zip(state[::2], state[1::2], strict=True)}
    dtype, shape = (pickle.loads(write(fields[name])) for name in ("dtype", "shape"))
    if dtype.hasobject:
        wrapper.items.append(Node(NESTED, items=[read(file)]))
        return
    file.read(file.read(1)[0])
    data = file.read(math.prod(shape) * dtype.itemsize)
    wrapper.value = np.frombuffer(data, dtype).reshape(shape, order=fields["order"].value)
    wrapper.items.append(Node(RAW, b"\0" + data))


def read(file: io.BytesIO) -> Node:
    """Only for pickles that the harness has saved itself, since their arrays are unpickled."""
    stack: list[Node] = []
    marks: list[int] = []
    memo: dict[int, Node] = {}

    def take(count: int) -> list[Node]:
        start = len(stack) - count if count else marks.pop()
        items, stack[start:] = stack[start:], []
        return items

    for opcode, argument, _ in pickletools.genops(file):
        name: str = opcode.name
        value: Any = argument
        if name == "MARK":
            marks.append(len(stack))
        elif name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if value is None else value] = stack[-1]
        elif name.endswith("GET"):
            known = memo[value]
            # A change to one key must not change all that are spelled like it.
            stack.append(Node(ATOM, known.value) if known.kind == ATOM else known)
        elif name in EMPTY:
            stack.append(Node(EMPTY[name]))
        elif name.startswith("TUPLE"):
            stack.append(Node(TUPLE, items=take(int(name[5:] or 0))))
        elif name == "GLOBAL":
            stack.append(Node(GLOBAL, tuple(value.split())))
        elif name == "STACK_GLOBAL":
            stack.append(Node(GLOBAL, tuple(item.value for item in take(2))))
        elif name in (*CALLS, PERSISTENT):
            stack.append(Node(name, items=take(2 if name in CALLS else 1)))
        elif name in ADDED:
            items = take(ADDED[name])
            if stack[-1].kind in CALLS:
                items = [Node(SETITEMS if name.startswith("SET") else APPENDS, items=items)]
            stack[-1].items += items
        elif name == BUILD:
            step = Node(BUILD, items=take(1))
            stack[-1].items.append(step)
            if stack[-1].callee[1] == "NumpyArrayWrapper":
                read_inline_array(stack[-1], file)
        elif name in CONSTANTS or (opcode.stack_after and value is not None):
            stack.append(Node(ATOM, CONSTANTS.get(name, value)))
        elif name not in ("PROTO", "FRAME", "STOP"):
            raise ValueError(f"a sample has the opcode {name}")
    for node in walk(stack[0]):
        if node.callee[1] in ("_reconstruct", "_frombuffer") and node.value is None:
            array = pickle.loads(write(node)) if not holds_objects(node) else None
            node.value = array
    return stack[0]


def holds_objects(array: Node) -> bool:
    return any(node.kind == LIST for node in walk(array))


def atom(value: Any) -> bytes:
    if isinstance(value, bytearray):
        return b"\x96" + len(value).to_bytes(8, "little") + value
    data = pickle.dumps(value, 3)[2:-1]
    return data[:-2] if isinstance(value, str | bytes) else data


class Writer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.memo: dict[Node, int] = {}
        self.open: set[Node] = set()
        self.late: list[tuple[Node, Node]] = []

    def sequence(self, items: list[Node], opcode: bytes) -> None:
        self.data += b"("
        for item in items:
            self.node(item)
        self.data += opcode

    def step(self, step: Node) -> None:
        if step.kind == RAW:
            self.data += step.value
        elif step.kind == NESTED:
            self.data += write(step.items[0], 5)
        elif step.kind == BUILD:
            self.node(step.items[0])
            self.data += b"b"
        else:
            self.sequence(step.items, b"u" if step.kind == SETITEMS else b"e")

    def node(self, node: Node) -> None:
        if node in self.memo:
            self.data += b"j" + self.memo[node].to_bytes(4, "little")
        elif node in self.open:
            self.data += b"N"  # Nothing can be among its own arguments.
        elif node.kind == ATOM:
            self.data += atom(node.value)
        else:
            self.open.add(node)
            self.make(node)
            self.memo[node] = len(self.memo)
            self.data += b"r" + self.memo[node].to_bytes(4, "little")
            self.fill(node)

    def make(self, node: Node) -> None:
        if node.kind == GLOBAL:
            self.data += "c{}\n{}\n".format(*node.value).encode()
        elif node.kind == TUPLE:
            self.sequence(node.items, b"t")
        elif node.kind in (*CALLS, PERSISTENT):
            for item in node.items[:2]:
                self.node(item)
            self.data += getattr(pickle, node.kind)
        else:
            self.data += {LIST: b"]", DICT: b"}", SET: b"\x8f"}[node.kind]

    def fill(self, node: Node) -> None:
        if node.kind in (LIST, DICT, SET) and node.items:
            self.sequence(node.items, {LIST: b"e", DICT: b"u", SET: b"\x90"}[node.kind])
        for step in node.items[2:] if node.kind in CALLS else ():
            if step.late:
                self.late.append((node, step))
            else:
                self.step(step)


def write(root: Node, protocol: int = 4) -> bytes:
    writer = Writer()
    writer.node(root)
    for node, step in writer.late:
        writer.node(node)
        writer.step(step)
        writer.data += b"0"
    return bytes([0x80, protocol]) + writer.data + b"."
