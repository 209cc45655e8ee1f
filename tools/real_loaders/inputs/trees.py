"""Arranges two tensors in a pickled object, in places that a walk for tensors must reach."""

from collections.abc import Callable
from typing import Any

from real_loaders.inputs.opcodes import Assembler, Code


def similar_keys(a: Assembler) -> tuple[Any, Any]:
    """Two keys that are spelled differently. Where Python finds them equal, one tensor is lost."""
    pairs = {
        "int_and_float": (1, 1.0),
        "int_and_bool": (1, True),
        "int_and_text": (1, "1"),
        "zeros": (0.0, -0.0),
        "wide": (1 << 70, float(1 << 70)),
        "wide_twice": (1 << 70, 1 << 70),
        "nan": (float("nan"), float("nan")),
        "none": (None, None),
        "tuples": ((1, "a"), (True, "a")),
        "text_and_bytes": ("w", b"w"),
        "bytes_twice": (b"w", a.call("_codecs", "encode", "w", "latin1")),
        "text_and_python2": ("w", Code(b"U\x01w")),
        "complex": (1, a.call("builtins", "complex", 1.0, 0.0)),
        "size": ((1,), a.call("torch", "Size", (1,))),
        "paths": (a.call("pathlib", "PosixPath", "w"), a.call("pathlib", "PosixPath", "w/")),
    }
    return pairs[a.c.trait("similar_keys", list(pairs))]


def tree(a: Assembler, pairs: list[tuple[str, Code]]) -> Code:
    first, second = (value for _, value in pairs)

    def built(start: bytes, state: object) -> Code:
        return Code(start + a.value(state) + b"b")

    def namespace() -> bytes:
        return a.name("argparse", "Namespace") + b")\x81"

    def of_class(name: str, *arguments: object) -> Code:
        return a.call("collections", name, *arguments)

    if a.c.flag("keys_alike", 0.04):
        return a.mapping(list(zip(similar_keys(a), [first, second], strict=True)))

    shapes: dict[str, Callable[[], Code]] = {
        "dict": lambda: a.mapping(pairs),
        "ordered": lambda: a.mapping(pairs, of_class("OrderedDict")),
        "default": lambda: a.mapping(pairs, of_class("defaultdict")),
        "counter": lambda: of_class("Counter", a.mapping(pairs)),
        "from_pairs": lambda: of_class("OrderedDict", [list(pair) for pair in pairs]),
        "lone": lambda: first,
        "list": lambda: a.value([first, second]),
        "nested": lambda: a.value({"a": a.mapping(pairs), "a.w": second}),
        "replaced": lambda: a.mapping([*pairs, (pairs[0][0], None)]),
        "item_set": lambda: Code(a.value([first]) + a.value(0) + second + b"s"),
        "filled_later": lambda: Code(b"}q\xe0\x85" + a.mapping(pairs, b"h\xe0") + b"0"),
        "cycle": lambda: a.mapping([*pairs, ("self", Code(b"h\xe0"))], b"}q\xe0"),
        "as_key": lambda: a.mapping([(first, second)]),
        "set": lambda: a.call("builtins", "set", [first, second]),
        "slice": lambda: a.call("builtins", "slice", first, second, None),
        "bounded_deque": lambda: of_class("deque", [first, second], 1),
        "attributes": lambda: built(namespace(), a.mapping(pairs)),
        "slots": lambda: built(namespace(), ({"w": first}, {"w": second})),
        "dict_state": lambda: built(a.mapping(pairs[:1], of_class("OrderedDict")), {"w": second}),
        "like_a_module": lambda: built(namespace(), {"_parameters": {"w": first}, "w": second}),
        "left_on_stack": lambda: Code(first + a.mapping(pairs[1:])),
    }
    return a.c.variant("tree", shapes, 0.2)()
