"""Rebuilds a checkpoint's objects from the library's graph, without recursion.

The leaves are there already, plain tensors among them. Other mutable objects are first made empty,
so that cycles can refer to them. Immutable ones follow, each after its parts, and last the mutable
ones are filled.
"""

import collections
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tensorgate._checkpoint_budget import Budget
from tensorgate._checkpoint_values import Placeholder, construct, named

# Python hashes a tuple recursively and anew each time, so a small file could overflow the stack
# or take forever. A weight counts the objects, and the runs of text, that a hash would visit.
_MOST_WEIGHT = 4096
_BYTES_PER_WEIGHT = 256
_MOST_EQUAL_HASHES = 64
_DEEPEST_KEY = 100
_COST_PER_VISIT = 16
_UNBUILT = object()


class Node(NamedTuple):
    """A TorchNode of tensorgate/torch.h. Keys and values alternate in its lists of pairs."""

    kind: str
    integer: int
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


_FREED_RECURSIVELY = (
    b"builtins.slice",
    b"collections.deque",
    b"collections.defaultdict",
    b"numpy.ndarray",
)


def _own_weight(value: Any) -> int:
    kind = type(value)
    if kind is str or kind is bytes:
        return 1 + len(value) // _BYTES_PER_WEIGHT
    if kind is int:
        return 1 + int.bit_length(value) // (8 * _BYTES_PER_WEIGHT)
    return 1


class _Builder:
    def __init__(
        self, objects: list[Any], nodes: dict[int, Node], tensors: list[Any], budget: Budget
    ) -> None:
        self.objects = objects
        # All but the leaves.
        self.nodes = nodes
        self.tensors = tensors
        self.budget = budget
        # Of the immutable objects that have parts.
        self.weights: dict[int, int] = {}
        self.depths: dict[int, int] = {}
        self.lists_of_arrays: set[int] = set()
        self.freed_recursively = {
            index for index, node in nodes.items() if node.text in _FREED_RECURSIVELY
        }
        for index, node in nodes.items():
            objects[index] = self.begin(node)

    def weight(self, index: int) -> int:
        return self.weights.get(index) or _own_weight(self.objects[index])

    def nests(self, indices: Sequence[int]) -> bool:
        return not self.freed_recursively.isdisjoint(indices)

    def begin(self, node: Node) -> Any:
        match node.kind:
            case "bigint":
                return int.from_bytes(node.text, "little", signed=True)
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
        limits = [self.objects[index] for index in node.arguments if index not in self.nodes]
        length = limits[0] if limits and type(limits[0]) is int else -1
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
        # Strings have a secret hash, and at most a few 64-bit integers share one.
        others = [
            (index, self.weight(index))
            for index, key in zip(indices, keys, strict=True)
            if index in self.nodes or type(key) not in (str, int)
        ]
        # Equal strings are still compared in full.
        self.budget.spend(sum(len(key) for key in keys if type(key) is str) // 16)
        if not others:
            return keys
        if any(weight > _MOST_WEIGHT for _, weight in others):
            raise self.budget.refusal("a dict key or set member is too large")
        if any(self.depths.get(index, 0) > _DEEPEST_KEY for index, _ in others):
            raise self.budget.refusal("a dict key or set member is nested too deeply")
        self.budget.spend(_COST_PER_VISIT * sum(weight for _, weight in others))
        try:
            hashes = [hash(self.objects[index]) for index, _ in others]
        except (TypeError, ValueError):
            raise self.budget.refusal("a dict key or set member cannot be hashed") from None
        counts = collections.Counter(hashes)
        if max(counts.values()) > _MOST_EQUAL_HASHES:
            raise self.budget.refusal("too many keys of a dict or set have the same hash")
        # A key is compared with every other of its hash.
        visits = (
            weight * (counts[code] - 1) for (_, weight), code in zip(others, hashes, strict=True)
        )
        self.budget.spend(_COST_PER_VISIT * sum(visits))
        return keys

    def pairs(self, flat: tuple[int, ...]) -> Iterator[tuple[Any, Any]]:
        return zip(self.keys(flat[::2]), self.get(flat[1::2]), strict=True)

    def build_immutable(self, first: int) -> None:
        stack, entered = [first], set()
        while stack:
            index = stack[-1]
            if self.objects[index] is not _UNBUILT:
                stack.pop()
                continue
            node = self.nodes[index]
            parts = node.items + node.arguments
            if not (missing := [part for part in parts if self.objects[part] is _UNBUILT]):
                self.objects[index] = self.immutable(node, self.measure(index, parts))
                stack.pop()
            elif index in entered:
                raise self.budget.refusal("an immutable object contains itself")
            else:
                entered.add(index)
                stack += missing

    def measure(self, index: int, parts: Sequence[int]) -> int:
        """Notes the depth and the weight of an immutable object, and returns the weight."""
        weight, depth = 1, 0
        for part in parts:
            if part in self.depths:
                weight += self.weights[part]
                depth = max(depth, self.depths[part])
            else:
                weight += _own_weight(self.objects[part])
        self.depths[index] = depth + 1
        self.weights[index] = min(weight, _MOST_WEIGHT + 1)
        return weight

    def immutable(self, node: Node, weight: int) -> Any:
        if node.kind == "tuple":
            return tuple(self.get(node.items))
        if node.kind == "frozenset":
            return frozenset(self.keys(node.items))
        if node.text == b"builtins.slice" and self.nests(node.arguments):
            return Placeholder(node.name)
        arguments = self.get(node.arguments)
        self.budget.spend_on_call(node.name, arguments)
        if items := self.array_items(node):
            # An array takes as much again as its list, so the list serves only one.
            is_shared = node.arguments[-1] in self.lists_of_arrays
            self.lists_of_arrays.add(node.arguments[-1])
            is_plain = not is_shared and not self.nests(items)
            value = construct(node.name, [*arguments[:-1], list(items)]) if is_plain else None
        elif weight <= _MOST_WEIGHT or node.name == "numpy.ndarray":
            value = construct(node.name, arguments)
        else:
            value = None
        return Placeholder(node.name) if value is None else value

    def array_items(self, node: Node) -> tuple[int, ...]:
        """The elements, if the node is a NumPy array of objects."""
        if node.kind != "value" or node.text != b"numpy.ndarray":
            return ()
        data = self.nodes.get(node.arguments[-1])
        return data.items if data and data.kind == "list" else ()

    def fill(self, node: Node, target: Any) -> None:
        if isinstance(target, Placeholder):
            target.arguments += self.get(node.arguments)
            target.list_items += self.get(node.items)
            if node.entries or node.attributes:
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


def rebuild(objects: list[Any], nodes: dict[int, Any], tensors: list[Any], budget: Budget) -> Any:
    """The first node's object, from what _native.torch_graph() gives, which this uses up.

    `tensors` are the objects that tensor nodes stand for.
    """
    for index, fields in nodes.items():
        nodes[index] = Node._make(fields)
    builder = _Builder(objects, nodes, tensors, budget)
    try:
        # Parts mostly come after what holds them.
        for index in reversed(nodes):
            if objects[index] is _UNBUILT:
                builder.build_immutable(index)
        for index, node in nodes.items():
            if (
                node.items
                or node.entries
                or node.attributes
                or node.arguments
                or node.state is not None
            ):
                builder.fill(node, objects[index])
    except RecursionError:
        raise budget.refusal("dict keys are nested too deeply") from None
    return objects[0]
