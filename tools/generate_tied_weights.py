"""Writes writers/transformers_ties.inc from the installed transformers.

Each model class is built on the meta device, and asked which weights it ties. A class that cannot
be built adds nothing, which only means that its tied weights are written twice.
"""

import contextlib
import copy
import inspect
import os
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", TRANSFORMERS_VERBOSITY="error")

import torch
import transformers
from transformers.models.auto import modeling_auto

TARGET = Path(__file__).resolve().parents[1] / "writers/transformers_ties.inc"
SETTING = "tie_word_embeddings"
# Which layers are tied depends on settings that we do not read.
NUMBERED = re.compile(r"\.\d+\.")


def model_classes() -> Iterator[Any]:
    """Those that an Auto class can give."""
    names: set[str] = set()
    for table, classes in vars(modeling_auto).items():
        if table.startswith("MODEL_") and table.endswith("MAPPING_NAMES"):
            for each in classes.values():
                names.update([each] if isinstance(each, str) else each)
    for name in sorted(names):
        with contextlib.suppress(Exception):
            found = getattr(transformers, name)
            if "_tied_weights_keys" in inspect.getsource(sys.modules[found.__module__]):
                yield found


def pairs_of(model_class: Any, config: Any) -> set[str]:
    config = copy.deepcopy(config)
    setattr(config, SETTING, True)
    with torch.device("meta"):
        tied = model_class(config).get_expanded_tied_weights_keys(all_submodels=True)
    return {f"{alias}={kept}" for alias, kept in tied.items() if not NUMBERED.search(alias + kept)}


def when_tied(config_class: Any) -> str:
    if getattr(config_class(**{SETTING: False}), SETTING, False):
        return "kAlways"
    return "kUnlessOff" if getattr(config_class(), SETTING, False) else "kIfOn"


def literal(words: set[str]) -> str:
    lines = textwrap.wrap(
        " ".join(sorted(words)), 70, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(f'     "{line} "' for line in lines)


def text() -> str:
    pairs: dict[tuple[str, str], set[str]] = defaultdict(set)
    for model_class in model_classes():
        with contextlib.suppress(Exception):
            config = model_class.config_class()
            pairs[config.model_type, when_tied(type(config))] |= pairs_of(model_class, config)
    types: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (model_type, when), found in pairs.items():
        if found and model_type:
            types[when, literal(found)].add(model_type)
    rows = [
        f"    {{When::{when},\n{literal(names)},\n{found}}},\n"
        for (when, found), names in sorted(types.items())
    ]
    return (
        f"// Written by tools/generate_tied_weights.py from transformers "
        f"{transformers.__version__}.\n"
        f"constexpr Family kFamilies[] = {{\n{''.join(rows)}}};\n"
    )


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
