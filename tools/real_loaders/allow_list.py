"""Reads the allow-list and the profiles from the product's source, so that there is only one copy.

The binary is not asked, because a broken one would then excuse its own mistakes.
"""

import functools
import itertools
import re

from real_loaders import ROOT, tables
from real_loaders.tables import STRINGS, words

SOURCE = ROOT / "validators/pickle/allow_list.cc"
PYTHON_2_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}
PYTHON_2_BUILTINS = {"xrange": "range", "unicode": "str", "long": "int"}
# Only the metadata of a distributed checkpoint may import these.
DISTRIBUTED = tuple(
    f"torch.distributed.{name}"
    for name in """
    checkpoint.metadata.Metadata checkpoint.metadata.TensorStorageMetadata
    checkpoint.metadata.BytesStorageMetadata checkpoint.metadata.ChunkStorageMetadata
    checkpoint.metadata.TensorProperties checkpoint.metadata._MEM_FORMAT_ENCODING
    checkpoint.metadata.MetadataIndex checkpoint.metadata.StorageMeta
    checkpoint.filesystem._StorageInfo _shard.sharded_tensor.metadata.TensorProperties
    _shard.sharded_tensor.metadata.MEM_FORMAT_ENCODING
    """.split()  # noqa: SIM905
)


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
        raise tables.changed(SOURCE)
    for profile in tables.profiles():
        names.update(pair for each in profile.rows for pair in each.pairs())
    return frozenset(names)


def is_listed(module: str, name: str) -> bool:
    if module == "__builtin__":
        name = PYTHON_2_BUILTINS.get(name, name)
    return (PYTHON_2_MODULES.get(module, module), name) in listed_names()
