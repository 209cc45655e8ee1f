"""Describes what unpickling could call on each listed name. As a script, prints hooks.txt anew."""

import hashlib
import importlib
import inspect
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools"))

from real_loaders import tables

RECORD = Path(__file__).with_name("hooks.txt")
HOOKS = (
    *("__new__", "__reduce__", "__reduce_ex__", "__setstate__", "__getattr__", "__getattribute__"),
    *("__setattr__", "__setitem__", "__hash__", "__eq__", "__del__", "_missing_"),
)
ABSENT = object()


def resolve(module, name):
    try:
        return getattr(importlib.import_module(module), name, ABSENT)
    except ModuleNotFoundError:
        return ABSENT


def fingerprint(function):
    if function is None:
        return "none"
    function = inspect.unwrap(getattr(function, "__func__", function))
    if not inspect.isfunction(function):
        return "native"
    if function.__code__.co_filename.startswith("<"):
        return "generated"  # By @dataclass, or frozen into the interpreter.
    return hashlib.sha256(inspect.getsource(function).encode()).hexdigest()[:8]


def hooks_of(value):
    """For a class, each hook of each of its bases but `object`. For a function, its own source."""
    if not isinstance(value, type):
        return [f"function={fingerprint(value)}"]
    hooks = [(base, hook) for base in value.__mro__[:-1] for hook in HOOKS if hook in vars(base)]
    # Calling a class, as REDUCE does for an enum, goes through its metaclass.
    hooks += [(meta, "__call__") for meta in type(value).__mro__[:-2] if "__call__" in vars(meta)]
    return [
        f"{'' if base is value else base.__name__}.{hook}={fingerprint(vars(base)[hook])}"
        for base, hook in hooks
    ]


def survey():
    """The hooks of each listed name that the installed libraries have, and the names they lack."""
    found, absent = {}, set()
    for profile in tables.profiles():
        for row in profile.rows:
            for name in row.names:
                values = {module: resolve(module, name) for module in row.modules}
                values = {module: v for module, v in values.items() if v is not ABSENT}
                if not values:
                    absent.add(f"{row.modules[0]}.{name}")
                for module, value in values.items():
                    # The source of a function that may only be named does not matter here.
                    inert = "kInert" in row.symbol and not isinstance(value, type)
                    found[f"{module}.{name}"] = ["inert"] if inert else hooks_of(value) or ["plain"]
    return found, absent


def written(found):
    """A paragraph for each set of hooks, with the names that have it indented below."""
    groups = defaultdict(lambda: defaultdict(list))
    for dotted, hooks in sorted(found.items()):
        module, _, name = dotted.rpartition(".")
        groups[" ".join(hooks)][module].append(name)
    lines = []
    for hooks, modules in groups.items():
        lines += textwrap.wrap(hooks, 100)
        for module, names in modules.items():
            lines += [f"    {module}: {line}" for line in textwrap.wrap(" ".join(names), 70)]
        lines.append("")
    return "\n".join(lines)


def recorded():
    found = {}
    for paragraph in RECORD.read_text().split("\n\n"):
        lines = paragraph.splitlines()
        hooks = " ".join(line for line in lines if not line.startswith(" ")).split()
        for module, *names in (line.split() for line in lines if line.startswith(" ")):
            found |= {f"{module[:-1]}.{name}": hooks for name in names}
    return found


if __name__ == "__main__":
    print(written(survey()[0]), end="")
