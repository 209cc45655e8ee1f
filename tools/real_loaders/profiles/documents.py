"""Changes the JSON of skops and of exported programs, and the lines of TorchScript."""

import copy
import json
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from real_loaders.profiles import numbers
from real_loaders.profiles.numbers import CALL
from real_loaders.profiles.picking import ATTRIBUTES, UNLISTED, Name, pick
from real_loaders.records import DECOY, MARKER_FUNCTION, MARKER_MODULE

Place = tuple[Any, Any]  # A list or a dict, and an index or a key.
Globals = Sequence[Sequence[Name]]  # For skops: those that the samples name, and the listed ones.
# Each leaves another place in generated source, where `{}` is the text that was there.
ESCAPES = (
    *(CALL, f"{{}}+{CALL}", f"{{}}.x if {CALL} else x", f"{{}}={CALL}", f"{{}}\n{CALL}"),
    *(f"{{}}'+str({CALL})+'", f'{{}}"+str({CALL})+"', f'{{}}", {CALL}) #', f"{{}}\n    {CALL} #"),
    *(f'{{}}"""+{CALL}+"""', f"{{{{{CALL}}}}}", f"Symbol({CALL})", f"Max({{}}, {CALL!r})"),
    *(f"os.{MARKER_FUNCTION}", f"torch.os.{MARKER_FUNCTION}", f"{MARKER_MODULE}.check"),
    *(f"{{}}.__globals__.os.{MARKER_FUNCTION}", "{}.0", "{}_1", "{}\\", "{}\0", f"../{DECOY}"),
    *("self", "torch", "forward", "lambda", "torch.ops.aten.neg.default", "_operator.getitem"),
)
SKOPS_LOADERS = (
    "Object Type Function Method Partial ConstructorFromReduce OperatorFunc Dict DefaultDict List "
    "Set Tuple Json Bytes Slice NdArray MaskedArray DType RandomState RandomGenerator Tree Loss "
    "SparseMatrix Cached"
)
SCRIPT_LINES = (
    *("  def forward(self) -> int:\n    return 1", "def f() -> int:\n  return 1"),
    *("  def __setstate__(self, state: int) -> None:\n    pass", "  x : int = 1", "  x : Tensor"),
    *("  x : Final[int] = 1", "  x : List[Tensor]", "  x : __torch__.Module", "class A:", "# a"),
    *("class B(Module):", "class C(NamedTuple):", "class D(Enum):", f"import {MARKER_MODULE}"),
    *('  __parameters__ = ["steps", ]', "  __buffers__ = []", '  __annotations__["b"] = Tensor'),
)


def places(value: Any) -> Iterator[Place]:
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def change_text(rng: Random, text: str, others: list[str], pool: Globals) -> str:
    if text[:1] in '[{"-0123456789' or text in ("true", "false", "null"):
        # Both formats hold JSON within strings.
        try:
            holder = [json.loads(text)]
        except ValueError:
            pass
        else:
            change(rng, holder, pool)
            return json.dumps(holder[0]) if holder else "null"
    choices = [rng.choice(ESCAPES).format(text), rng.choice(others), rng.choice(numbers.TEXTS)]
    return rng.choices(choices, [3, 2, 1])[0]


def change_type(rng: Random, node: dict[str, Any], pool: Globals) -> None:
    if rng.random() < 0.4:
        node["__loader__"] = f"{rng.choice(SKOPS_LOADERS.split())}Node"
    if rng.random() < 0.8:
        related = [name for name in pool[1] if name[0] == node.get("__module__")]
        names = rng.choice([UNLISTED, *pool, related or UNLISTED])
        node["__module__"], node["__class__"] = rng.choice(names)


def change(rng: Random, document: Any, pool: Globals) -> str:
    everywhere = list(places(document))
    how = rng.choice(["leaf"] * 5 + ["type", "graft", "graft", "drop", "rename", "repeat"])
    if how == "type":
        typed = [(at, key) for at, key in everywhere if key == "__loader__"]
        if typed:
            change_type(rng, rng.choice(typed)[0], pool)
            return how
        how = "leaf"
    leaves = [(at, key) for at, key in everywhere if not isinstance(at[key], dict | list)]
    candidates = leaves if how == "leaf" else everywhere
    # Each field has the same chance, however often it occurs.
    field = pick(rng, sorted({str(key) for _, key in candidates}))
    holder, key = rng.choice([place for place in candidates if str(place[1]) == field])
    value = holder[key]
    if how == "leaf" and isinstance(value, str):
        texts = [at[each] for at, each in leaves if isinstance(at[each], str)]
        holder[key] = change_text(rng, value, texts, pool)
    elif how == "leaf":
        holder[key] = rng.choice([1, CALL, []]) if value is None else numbers.number(rng, value)
    elif how == "graft":
        alike = [at[each] for at, each in everywhere if type(at[each]) is type(value)]
        same = [at[each] for at, each in everywhere if each == key]
        holder[key] = copy.deepcopy(rng.choice(rng.choice([alike, same])))
    elif how == "drop":
        del holder[key]
    elif isinstance(holder, list):
        holder.insert(rng.randrange(len(holder)), copy.deepcopy(value))
    else:
        name = rng.choice([rng.choice(ESCAPES).format(key), rng.choice(ATTRIBUTES)])
        holder[name] = holder.pop(key) if how == "rename" else value
    return f"{how}:{field}"


def change_script(rng: Random, code: bytes) -> bytes:
    lines = code.decode().split("\n")
    at = rng.randrange(len(lines))
    line, added = lines[at], rng.choice(SCRIPT_LINES)
    joint = rng.choice(["\r", "; ", " #", "\\\n", "\f", "\0", " = ", "\t"])
    cut = rng.randrange(len(line) + 1)
    lines[at : at + 1] = rng.choice(
        [
            [],
            [line, added],
            [line, rng.choice(lines)],
            [line + joint + added],
            [line[:cut] + rng.choice([joint, " ", '"', "x"]) + line[cut:]],
            [line.replace("Tensor", rng.choice(["Optional[Tensor]", "int", "Any", CALL]))],
        ]
    )
    return "\n".join(lines).encode()
