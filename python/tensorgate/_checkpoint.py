"""Rebuilds a checkpoint's objects from the library's graph, without recursion.

Mutable objects are first made empty, so that cycles can refer to them. Immutable ones follow,
each after its parts, and last the mutable ones are filled.
"""

import collections
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tensorgate import _native
from tensorgate._checkpoint_values import Placeholder, construct, named
from tensorgate._errors import Error, from_status

# Python hashes a tuple recursively and anew each time, so a small file could overflow the stack
# or take forever. A weight counts the objects, and the runs of text, that a hash would visit.
_MOST_WEIGHT = 4096
_BYTES_PER_WEIGHT = 256
_MOST_EQUAL_HASHES = 64
_UNBUILT = object()


class Node(NamedTuple):
    """A TorchNode of tensorgate/torch.h. Keys and values alternate in its lists of pairs."""

    kind: str
    integer: int
    number: float
    text: bytes
    arguments: tuple[int, ...]
    items: tuple[int, ...]
    entries: tuple[int, ...]
    attributes: tuple[int, ...]
    state: int | None

    @property
    def name(self) -> str:
        return self.text.decode(errors="backslashreplace")


# Python frees a chain of deques or defaultdicts recursively, unless they are of a subclass.
class _NestedDeque(collections.deque[Any]):
    pass


class _NestedDefaultdict(collections.defaultdict[Any, Any]):
    pass


_FREED_RECURSIVELY = (b"collections.deque", b"collections.defaultdict", b"numpy.ndarray")


def _decode(text: bytes) -> str:
    try:
        return text.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return text.decode(errors="surrogateescape")


class _Builder:
    def __init__(self, nodes: list[Node], tensors: list[Any], path: str) -> None:
        self.nodes = nodes
        self.tensors = tensors
        self.path = path
        self.weights = [1 + len(node.text) // _BYTES_PER_WEIGHT for node in nodes]
        self.objects = [self.begin(node) for node in nodes]

    def refusal(self, cause: str) -> Error:
        message = (
            f"{_native.escape(self.path)}: {cause}; load_file() reads the tensors [over-limit]"
        )
        return from_status("", message, "over-limit", "unchecked")

    def nests(self, indices: Sequence[int]) -> bool:
        return any(self.nodes[index].text in _FREED_RECURSIVELY for index in indices)

    def begin(self, node: Node) -> Any:
        match node.kind:
            case "none":
                return None
            case "bool":
                return bool(node.integer)
            case "int":
                return node.integer
            case "bigint":
                return int.from_bytes(node.text, "little", signed=True)
            case "float":
                return node.number
            case "str":
                return _decode(node.text)
            case "bytes":
                return node.text
            case "bytearray":
                return bytearray(node.text)
            case "set":
                return set()
            case "list":
                return self.begin_list(node)
            case "dict":
                return self.begin_dict(node)
            case "tensor":
                return self.tensors[node.integer]
            case "global":
                return named(node.name)
            case "object":
                return Placeholder(node.name)
        return _UNBUILT

    def begin_list(self, node: Node) -> Any:
        if not node.text:
            return []
        limits = [self.nodes[index] for index in node.arguments]
        length = limits[0].integer if limits and limits[0].kind == "int" else -1
        kind = _NestedDeque if self.nests(node.items) else collections.deque
        return kind(maxlen=length if length >= 0 else None)

    def begin_dict(self, node: Node) -> Any:
        if node.name == "collections.defaultdict":
            return _NestedDefaultdict() if self.nests(node.entries) else collections.defaultdict()
        if node.name == "collections.Counter":
            return collections.Counter()
        return collections.OrderedDict() if node.text else {}

    def get(self, indices: Sequence[int]) -> list[Any]:
        return [self.objects[index] for index in indices]

    def keys(self, indices: Sequence[int]) -> list[Any]:
        """The objects, once it is clear that a dict or a set can hold them at a bounded cost."""
        keys = self.get(indices)
        others = [index for index in indices if self.nodes[index].kind not in ("str", "int")]
        if any(self.weights[index] > _MOST_WEIGHT for index in others):
            raise self.refusal("a dict key or set member is too large")
        try:
            counts = collections.Counter(hash(self.objects[index]) for index in others)
        except TypeError:
            raise self.refusal("a dict key or set member cannot be hashed") from None
        if max(counts.values(), default=0) > _MOST_EQUAL_HASHES:
            raise self.refusal("too many keys of a dict or set have the same hash")
        return keys

    def pairs(self, flat: tuple[int, ...]) -> Iterator[tuple[Any, Any]]:
        return zip(self.keys(flat[::2]), self.get(flat[1::2]), strict=True)

    def build_immutable(self, first: int) -> None:
        stack, entered = [first], set()
        while stack:
            index = stack[-1]
            node = self.nodes[index]
            parts = node.items + node.arguments
            if self.objects[index] is not _UNBUILT:
                stack.pop()
            elif index not in entered:
                entered.add(index)
                stack += [part for part in parts if self.objects[part] is _UNBUILT]
            elif any(self.objects[part] is _UNBUILT for part in parts):
                raise self.refusal("an immutable object contains itself")
            else:
                weight = 1 + sum(self.weights[part] for part in parts)
                self.weights[index] = min(weight, _MOST_WEIGHT + 1)
                self.objects[index] = self.immutable(node, weight)

    def immutable(self, node: Node, weight: int) -> Any:
        if node.kind == "tuple":
            return tuple(self.get(node.items))
        if node.kind == "frozenset":
            return frozenset(self.keys(node.items))
        arguments = self.get(node.arguments)
        if items := self.array_items(node):
            # An array takes as much again as its list, so the list serves only one.
            nested = self.nests(items) or self.weights[node.arguments[-1]] > _MOST_WEIGHT
            self.weights[node.arguments[-1]] = _MOST_WEIGHT + 1
            value = None if nested else construct(node.name, [*arguments[:-1], list(items)])
        elif weight <= _MOST_WEIGHT or node.name == "numpy.ndarray":
            value = construct(node.name, arguments)
        else:
            value = None
        return Placeholder(node.name) if value is None else value

    def array_items(self, node: Node) -> tuple[int, ...]:
        """The elements, if the node is a NumPy array of objects."""
        if node.kind != "value" or node.name != "numpy.ndarray":
            return ()
        data = self.nodes[node.arguments[-1]]
        return data.items if data.kind == "list" else ()

    def fill(self, node: Node, target: Any) -> None:
        if isinstance(target, Placeholder):
            target.arguments += self.get(node.arguments)
            target.list_items += self.get(node.items)
            target.dict_items.update(self.pairs(node.entries))
            target.attributes.update(self.pairs(node.attributes))
            target.state = None if node.state is None else self.objects[node.state]
            return
        if node.kind == "list":
            target.extend(self.get(node.items))
        elif node.kind == "set":
            target.update(self.keys(node.items))
        elif node.kind == "dict":
            for key, value in self.pairs(node.entries):
                target[key] = value
            if isinstance(target, collections.defaultdict) and node.arguments:
                factory = self.objects[node.arguments[0]]
                target.default_factory = factory if isinstance(factory, type) else None
        for position, item in enumerate(self.array_items(node)):
            target.reshape(-1)[position] = self.objects[item]
        if node.attributes and isinstance(getattr(target, "__dict__", None), dict):
            for name, value in self.pairs(node.attributes):
                # A file must not replace a method or supply a hook.
                if isinstance(name, str) and name[:2] != "__" and not hasattr(type(target), name):
                    vars(target)[name] = value


def rebuild(nodes: list[Node], tensors: list[Any], path: str) -> Any:
    """The first node's object. `tensors` are the objects that tensor nodes stand for."""
    builder = _Builder(nodes, tensors, path)
    try:
        for index, each in enumerate(builder.objects):
            if each is _UNBUILT:
                builder.build_immutable(index)
        for node, target in zip(nodes, builder.objects, strict=True):
            if (
                node.items
                or node.entries
                or node.attributes
                or node.arguments
                or node.state is not None
            ):
                builder.fill(node, target)
    except RecursionError:
        raise builder.refusal("dict keys are nested too deeply") from None
    return builder.objects[0]
