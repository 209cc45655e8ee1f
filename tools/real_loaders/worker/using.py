"""Does with loaded objects what their users would. An exception is no failure."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import omegaconf
import scipy.sparse
import torch
from sklearn.base import BaseEstimator

from real_loaders.records import DECOY
from real_loaders.worker import describe

Action = Callable[[], Any]
MOST_OBJECTS, MOST_ESTIMATORS = 2000, 3
METHODS = (
    *("predict", "predict_proba", "decision_function", "transform", "decision_path", "apply"),
    *("score_samples", "kneighbors", "radius_neighbors", "staged_predict"),
)
# A vectorizer that takes its input for the names of files would open the last.
TEXTS = ["red green", "blue", f"../{DECOY}"]
INPUT_SHAPES = ((2, 4), (2, 1, 4, 4), (3, 2, 4), (3, 2))


def rows(width: Any) -> Any:
    values = np.random.RandomState(0).rand(12, width if 0 < width < 1000 else 4) * 1.4 - 0.2
    values[:, -1] = np.arange(12) % 3
    return values


def call_estimator(estimator: Any, method: str, form: str) -> None:
    inputs = rows(getattr(estimator, "n_features_in_", 4))
    if form == "gaps":
        inputs[::2, ::2], inputs[1, -1] = np.nan, 255
    given = {"texts": TEXTS, "sparse": scipy.sparse.csr_matrix(inputs)}.get(form, inputs)
    result = getattr(estimator, method)(given)
    if inspect.isgenerator(result):
        list(result)


def estimator_actions(estimator: Any) -> Iterator[Action]:
    methods = [method for method in METHODS if hasattr(type(estimator), method)]
    for method in methods:
        yield functools.partial(call_estimator, estimator, method, "dense")
    for method in {"predict", "transform"}.intersection(methods):
        for form in ("sparse", "gaps", "texts"):
            yield functools.partial(call_estimator, estimator, method, form)
    yield lambda: estimator.feature_importances_


def matrix_actions(matrix: Any) -> Iterator[Action]:
    yield lambda: matrix.toarray()
    yield lambda: matrix @ np.ones(matrix.shape[-1])
    yield lambda: matrix.T.tocsr().sum(0)
    yield lambda: matrix.tocoo().tocsc()[:1]
    yield lambda: matrix + matrix


def read_values(node: Any) -> None:
    for key in range(len(node)) if omegaconf.OmegaConf.is_sequence(node) else list(node):
        attempt(functools.partial(node.__getitem__, key))


def run_program(program: Any) -> Any:
    arguments, keywords = program.example_inputs
    return program.module()(*arguments, **keywords)


def forward(module: Any, shape: tuple[int, ...]) -> Any:
    return module(torch.ones(shape))


def actions(value: Any) -> Iterator[Action]:
    # Only its booster may hold a _BinMapper, and that does not transform with it.
    if isinstance(value, BaseEstimator) and type(value).__name__ != "_BinMapper":
        yield from estimator_actions(value)
    elif scipy.sparse.issparse(value):
        yield from matrix_actions(value)
    elif isinstance(value, np.random.RandomState | np.random.Generator):
        yield lambda: (value.random(700), value.normal(size=3), value.bytes(5))
    elif isinstance(value, np.random.BitGenerator):
        yield lambda: value.random_raw(700)
    elif isinstance(value, omegaconf.Container):
        yield lambda: read_values(value)
        yield lambda: omegaconf.OmegaConf.to_container(value, resolve=True)
    elif isinstance(value, torch.export.ExportedProgram):
        yield lambda: run_program(value)
    elif isinstance(value, torch.nn.Module):
        yield lambda: value.state_dict()
        yield from (functools.partial(forward, value, shape) for shape in INPUT_SHAPES)
    elif describe.is_wrapper(value):
        yield lambda: value.unbind() if value.is_nested else value.dequantize()
        yield lambda: torch.nn.functional.linear(torch.ones(1, value.shape[-1]), value)
    elif isinstance(value, np.ndarray | torch.Tensor) or describe.library_of(value) == "jaxlib":
        yield lambda: value.shape
    elif hasattr(type(value), "to_json_string"):
        yield lambda: (value.to_json_string(), str(value))
    elif hasattr(type(value), "default_factory"):
        yield lambda: value["absent"]


def attempt(action: Action) -> bool:
    try:
        action()
    except Exception:
        return False
    return True


def use(root: Any) -> bool:
    """Whether anything within `root` worked."""
    worked, estimators = False, 0
    objects, seen = [root], {id(root)}

    def add_children(value: Any) -> None:
        for _, child in describe.children(value):
            is_plain = isinstance(child, str | bytes | int | float | None)
            if not is_plain and id(child) not in seen and len(seen) < MOST_OBJECTS:
                seen.add(id(child))
                objects.append(child)

    for value in objects:
        if not isinstance(value, torch.export.ExportedProgram):
            attempt(functools.partial(add_children, value))
        if isinstance(value, BaseEstimator) and (estimators := estimators + 1) > MOST_ESTIMATORS:
            continue
        for action in actions(value):
            worked |= attempt(action)
    return worked
