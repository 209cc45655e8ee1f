"""Reads the pickle allow-list from the product's source, so that there is only one copy.

The binary is not asked, because a broken one would then excuse its own mistakes.
"""

import functools
import itertools
import re

from real_loaders import ROOT

SOURCE = ROOT / "validators/pickle/allow_list.cc"
PYTHON_2_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}
STRINGS = r'(?:"[^"]*"\s*)+'


def words(literals: str) -> list[str]:
    return "".join(re.findall(r'"([^"]*)"', literals)).split()


@functools.cache
def listed_names() -> frozenset[tuple[str, str]]:
    source = SOURCE.read_text()
    constants = dict(re.findall(rf"string_view (k\w+) =\s*({STRINGS});", source))
    names: set[tuple[str, str]] = set()
    row = rf"\{{(k\w+|{STRINGS}),\s*({STRINGS}),\s*\{{(?:\.role = )?Role::"
    for modules, members in re.findall(row, source):
        names.update(itertools.product(words(constants.get(modules, modules)), words(members)))
    element = rf'\{{\{{"(\w+)", DType::[^}}]*\}}(?:,\s*({STRINGS}))?(?:,\s*"(\w+)")?\}}'
    for dtype, aliases, stem in re.findall(element, source):
        names.update(("torch", name) for name in [dtype, *words(aliases)])
        if stem:
            classes = [f"{stem}Storage", f"{stem}Tensor"]
            names.update(itertools.product(["torch", "torch.cuda"], classes))
    if not {("torch._utils", "_rebuild_tensor_v2"), ("torch", "FloatStorage")} <= names:
        raise RuntimeError(f"the tables in {SOURCE} no longer have the form that is read here")
    return frozenset(names)


def is_listed(module: str, name: str) -> bool:
    if (module, name) == ("__builtin__", "xrange"):
        name = "range"
    return (PYTHON_2_MODULES.get(module, module), name) in listed_names()
