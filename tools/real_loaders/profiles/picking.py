"""What the changes to pickles and to documents pick from. It needs none of the libraries."""

from collections.abc import Sequence
from random import Random
from typing import Any

from real_loaders.records import MARKER_FUNCTION, MARKER_MODULE

Name = tuple[str, str]
UNLISTED = (("os", "getcwd"), ("os", MARKER_FUNCTION), (MARKER_MODULE, "check"))
# Names that a library calls, opens or trusts if an object has them.
ATTRIBUTES = (
    *("__class__", "__dict__", "__setstate__", "__call__", "memory", "input", "_impl", "_sparse"),
    *("predict", "transform", "func", "forward", "_forward_hooks", "_compiled_call_impl", "shape"),
    *("_validate_X_predict", "n_features_in_", "n_features_", "_in_fit", "tree_", "_tree", "nnz"),
    *("has_sorted_indices", "_has_canonical_format", "row", "col", "format", "_parent", "_val"),
    *("resolver_cache", "_probA", "_gamma", "metric_params", "effective_metric_params_"),
)


class Inapplicable(Exception):
    """The file has nothing that this change could be made to."""


def pick(rng: Random, choices: Sequence[Any]) -> Any:
    if not choices:
        raise Inapplicable
    return rng.choice(choices)
