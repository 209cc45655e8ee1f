"""Changes the structure of a pickle's graph."""

import copy
import functools
import io
import pickle
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import joblib

from real_loaders import allow_list
from real_loaders.profiles import graph, numbers
from real_loaders.profiles.graph import ATOM, BUILD, CALLS, DICT, GLOBAL, LIST, TUPLE, Node
from real_loaders.profiles.picking import ATTRIBUTES, UNLISTED, Inapplicable, Name, pick


@dataclass
class Pool:
    """What all the samples hold, for one to borrow from another."""

    values: dict[str, list[Node]] = field(default_factory=dict)  # By the attribute's name.
    names: set[Name] = field(default_factory=set)

    def add(self, root: Node) -> None:
        for node in graph.walk(root):
            if node.kind == GLOBAL:
                self.names.add(node.value)
            for key, value in pairs(node) if node.kind == DICT else ():
                inner = graph.walk(value)
                movable = not any(each.kind in (graph.PERSISTENT, graph.RAW) for each in inner)
                if isinstance(key.value, str) and movable and len(inner) < 400:
                    self.values.setdefault(key.value, []).append(value)

    @functools.cached_property
    def globals(self) -> Sequence[Sequence[Name]]:
        return [sorted(self.names), sorted(allow_list.listed_names())]


def pairs(node: Node) -> list[tuple[Node, Node]]:
    return list(zip(node.items[::2], node.items[1::2], strict=True))


def saved(value: Any, inline: bool = False) -> Node:
    file = io.BytesIO()
    (joblib.dump if inline else pickle.dump)(value, file)
    file.seek(0)
    return graph.read(file)


class Mutator:
    def __init__(self, rng: Random, root: Node, pool: Pool, focus: Collection[Name]) -> None:
        """Most changes are made within an object that comes from one of the names in `focus`."""
        self.rng, self.pool = rng, pool
        self.keys = graph.walk(root)
        self.everything = [node for node in self.keys if node.kind not in graph.STEPS]
        focused = [node for node in self.keys if node.callee in focus]
        top = rng.choice(focused) if focused and rng.random() < 0.75 else root
        # The parts of an array have changes of their own, and would crowd out all the rest.
        whole = rng.random() < 0.85
        arrays = [node for node in self.keys if node.kind in CALLS and node.value is not None]
        parts = [part for array in arrays if whole for part in array.items]
        hidden = graph.walk(Node(TUPLE, items=parts))
        self.nodes = [node for node in graph.walk(top) if node not in hidden]
        self.key = ""

    def choose(self, wanted: Callable[[Node], Any]) -> Node:
        node: Node = pick(self.rng, [node for node in self.nodes if wanted(node)])
        self.key = self.keys[node]
        return node

    def entry(self) -> tuple[list[Node], int]:
        """The items of a dict, and the place of one of its keys."""
        holders = [node for node in self.nodes if node.kind in (DICT, graph.SETITEMS)]
        places = [(node.items, at) for node in holders for at in range(0, len(node.items), 2)]
        items, at = pick(self.rng, places)
        self.key = str(items[at].value)[:40]
        return items, at

    def name(self) -> str:
        return self.rng.choice(ATTRIBUTES if self.rng.random() < 0.5 else list(self.pool.values))

    def some_global(self) -> Node:
        names = UNLISTED if self.rng.random() < 0.15 else self.rng.choice(self.pool.globals)
        return Node(GLOBAL, self.rng.choice(names))

    def value(self, key: str = "") -> Node:
        rng, roll = self.rng, self.rng.random()
        if roll < 0.35:
            donors = self.pool.values.get(key) or self.pool.values[pick(rng, [*self.pool.values])]
            return copy.deepcopy(rng.choice(donors))
        if roll < 0.55:
            return rng.choice(self.everything)
        if roll < 0.65:
            return self.some_global()
        if roll < 0.7:
            return Node(rng.choice(CALLS), items=[self.some_global(), Node(TUPLE)])
        plain: list[Any] = [None, True, False, 0.5, [], {}, (), b"", rng.choice(numbers.TEXTS)]
        return saved(rng.choice([*plain, numbers.integer(rng, 3), [numbers.integer(rng, 3)]]))

    def change_number(self) -> None:
        node = self.choose(lambda node: node.kind == ATOM and isinstance(node.value, int | float))
        node.value = numbers.number(self.rng, node.value)

    def change_text(self, texts: Sequence[str] = numbers.TEXTS) -> None:
        keys = {key for node in self.nodes if node.kind == DICT for key in node.items[::2]}
        node = self.choose(lambda node: isinstance(node.value, str) and node not in keys)
        node.value = self.rng.choice(texts)

    def interpolate(self) -> None:
        values = [node for node in self.nodes if self.keys[node] in ("_val", "_content")]
        node = pick(self.rng, [node for node in values if node.kind == ATOM])
        text = "".join(self.rng.choices(numbers.INTERPOLATIONS, k=self.rng.choice([1, 1, 2])))
        node.value = text.encode() if self.rng.random() < 0.1 else text

    def change_bytes(self) -> None:
        node = self.choose(lambda node: isinstance(node.value, bytes | bytearray))
        node.value = type(node.value)(numbers.raw(self.rng, bytes(node.value)))

    def change_array(self, how: str) -> None:
        def wanted(node: Node) -> bool:
            return node.kind in CALLS and node.value is not None and node.value.dtype.kind in kinds

        kinds = "iuV" if how == "index" and self.rng.random() < 0.9 else "biufV"
        node = self.choose(wanted)
        try:
            array = numbers.ARRAY_CHANGES[how](self.rng, node.value)
        except ValueError as error:  # A matrix cannot take every shape.
            raise Inapplicable from error
        node.become(saved(array, inline=node.callee[1] == "NumpyArrayWrapper"))

    def swap_global(self) -> None:
        node = self.choose(lambda node: node.kind == GLOBAL)
        package = node.value[0].split(".")[:2]
        related = [name for name in self.pool.globals[1] if name[0].split(".")[:2] == package]
        near = related and self.rng.random() < 0.6
        node.value = self.rng.choice(related) if near else self.some_global().value

    def swap_value(self) -> None:
        items, at = self.entry()
        items[at + 1] = self.value(self.key)

    def swap_objects(self) -> None:
        (items, at), (others, other) = self.entry(), self.entry()
        items[at + 1], others[other + 1] = others[other + 1], items[at + 1]

    def rename_attribute(self) -> None:
        items, at = self.entry()
        items[at] = Node(ATOM, self.key.encode() if self.rng.random() < 0.1 else self.name())

    def add_attribute(self) -> None:
        items, _ = self.entry()
        self.key = self.name()
        items.extend([Node(ATOM, self.key), self.value(self.key)])

    def drop_attribute(self) -> None:
        items, at = self.entry()
        del items[at : at + 2]

    def repeat_attribute(self) -> None:
        items, at = self.entry()
        place = self.rng.choice([0, len(items)])
        items[place:place] = [items[at], self.value(self.key)]

    def change_item(self) -> None:
        items = self.choose(lambda node: node.kind in (LIST, TUPLE) and node.items).items
        at = self.rng.randrange(len(items))
        choices = [[], [items[at]] * 2, [self.value()], [self.rng.choice(items)]]
        items[at : at + 1] = self.rng.choice(choices)

    def change_kind(self) -> None:
        other = {LIST: TUPLE, TUPLE: LIST, graph.REDUCE: graph.NEWOBJ, graph.NEWOBJ: graph.REDUCE}
        node = self.choose(lambda node: node.kind in other)
        node.kind = other[node.kind]

    def reorder_builds(self) -> None:
        node = self.choose(lambda node: any(step.kind == BUILD for step in node.items))
        step = self.rng.choice([step for step in node.items if step.kind == BUILD])
        how = self.rng.choice(["late", "drop", "again", "split", "slots", "borrow"])
        state = step.items[0]
        if how == "late":
            step.late = True
        elif how == "drop":
            node.items.remove(step)
        elif how == "slots":
            step.items = [Node(TUPLE, items=[Node(ATOM), state])]
        else:
            if how == "borrow":
                state = self.choose(lambda node: node.kind == BUILD).items[0]
            elif how == "split" and state.kind == DICT:
                at = self.rng.randrange(len(state.items) // 2 + 1) * 2
                state.items, state = state.items[:at], Node(DICT, items=state.items[at:])
            added = Node(BUILD, items=[state], late=self.rng.random() < 0.3)
            node.items.insert(self.rng.choice([2, len(node.items)]), added)


CHANGES: dict[str, Callable[[Mutator], None]] = {
    "number": Mutator.change_number,
    "text": Mutator.change_text,
    "interpolation": Mutator.interpolate,
    "bytes": Mutator.change_bytes,
    **{how: functools.partial(Mutator.change_array, how=how) for how in numbers.ARRAY_CHANGES},
    "global": Mutator.swap_global,
    "value": Mutator.swap_value,
    "swap": Mutator.swap_objects,
    "rename": Mutator.rename_attribute,
    "add": Mutator.add_attribute,
    "drop": Mutator.drop_attribute,
    "repeat": Mutator.repeat_attribute,
    "item": Mutator.change_item,
    "kind": Mutator.change_kind,
    "build": Mutator.reorder_builds,
}
WEIGHTS = {"number": 3, "index": 3, "shape": 2, "value": 3, "add": 2, "interpolation": 3}


def mutate(rng: Random, root: Node, pool: Pool, focus: Collection[Name]) -> str:
    """Makes one change, and says which."""
    mutator = Mutator(rng, root, pool, focus)
    (how,) = rng.choices(list(CHANGES), [WEIGHTS.get(name, 1) for name in CHANGES])
    CHANGES[how](mutator)
    return f"{how}:{mutator.key}"
