"""Finds the tensors in what a loader returned, and describes them as tensorgate would."""

import collections
import inspect
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from real_loaders.records import LARGEST_HASHED, REFUSED, Tensor, digest
from real_loaders.worker.arrays import DTYPES, of_array

MODULE_PARTS = ("_parameters", "_buffers", "_modules")


def below(name: str | None, step: str) -> str | None:
    return None if name is None else f"{name}.{step}"


def of_any_array(name: str | None, array: Any) -> Iterator[Tensor]:
    """Records give a tensor for each field, and strings and objects none of their own."""
    if array.dtype.hasobject or array.dtype.kind in "SU":
        return
    if isinstance(array, np.ma.MaskedArray):
        yield from of_any_array(below(name, "data"), array.data)
        yield from of_any_array(below(name, "mask"), np.ma.getmaskarray(array))
    elif array.dtype.names:
        for field in array.dtype.names:
            yield from of_any_array(below(name, field), np.asarray(array)[field])
    else:
        yield of_array(name, array)


def densified(tensor: Any) -> Any:
    if tensor.is_quantized:
        return tensor.dequantize()
    return tensor.detach().to_dense()


def of_tensor(name: str | None, tensor: Any) -> Tensor:
    if tensor.is_nested or tensor.is_meta:
        return Tensor(name)
    if tensor.is_quantized or tensor.layout != torch.strided:
        if tensor.numel() > LARGEST_HASHED:
            return Tensor(name, shape=list(tensor.shape))
        try:
            tensor = densified(tensor)
        except RuntimeError:
            return Tensor(name)
    dtype = DTYPES.get(str(tensor.dtype).removeprefix("torch."))
    if dtype is None:
        return Tensor(name)
    if tensor.numel() * tensor.element_size() > LARGEST_HASHED:
        return Tensor(name, dtype, list(tensor.shape))
    dense = torch.empty(tensor.numel(), dtype=tensor.dtype)
    if tensor.numel():
        dense.view(tensor.shape).copy_(tensor.detach())
    data = dense.view(torch.uint8).numpy().tobytes() if tensor.numel() else b""
    return Tensor(name, dtype, list(tensor.shape), digest(data, dtype))


def of_storage(name: str | None, storage: Any) -> Tensor:
    dtype = getattr(storage, "dtype", torch.uint8)
    if str(dtype).removeprefix("torch.") not in DTYPES:
        return Tensor(name)
    return of_tensor(name, torch.empty(0, dtype=dtype).set_(storage.untyped()))


def library_of(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


def is_wrapper(value: Any) -> bool:
    """Whether it is a tensor that only holds others, as its attributes."""
    return isinstance(value, torch.Tensor) and hasattr(type(value), "__tensor_flatten__")


def is_native(value: Any) -> bool:
    """Such an object shows its arrays only by being pickled again."""
    return library_of(value) == "sklearn" and hasattr(value, "__pyx_vtable__")


def has_state_dict(value: Any) -> bool:
    """A module that lacks one of its dicts is an object like any other."""
    return isinstance(value, torch.nn.Module) and all(
        isinstance(vars(value).get(part), dict) for part in MODULE_PARTS
    )


def is_generator(value: Any) -> bool:
    """These take their state in several steps, of which each replaces the one before."""
    return str(type(value).__module__).startswith("numpy.random")


def attributes(value: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(value, torch.jit.ScriptModule):
        found = torch._C._jit_debug_module_iterators(value._c)["named_attributes_r"]
        yield from (each for each in found if not isinstance(each[1], torch.ScriptModule))
    elif has_state_dict(value):
        # tensorgate lists what a module's state_dict() has.
        transient = vars(value).get("_non_persistent_buffers_set")
        for part in MODULE_PARTS:
            left_out = transient if part == "_buffers" and isinstance(transient, set) else ()
            yield from (each for each in children(vars(value).get(part)) if each[0] not in left_out)
    elif library_of(value) == "flax":
        yield from children(getattr(value, "_dict", None))
    elif is_native(value):
        state = value.__reduce__()[2:]
        yield None, state[0].get("values") if type(value).__name__ == "Tree" else state
    elif not isinstance(value, np.ma.MaskedArray):
        named = library_of(value) in ("sklearn", "scipy") or is_wrapper(value)
        for key, child in getattr(value, "__dict__", {}).items():
            yield (key if named else None), child


def children(value: Any) -> Iterator[tuple[str | None, Any]]:
    """Each child has its step in a dotted name, or None where the step is not obvious."""
    unnamed: Iterable[Any] = ()
    if isinstance(value, dict):
        for key, child in dict.items(value):
            yield (str(key) if type(key) in (str, int) else None), child
        unnamed = dict.keys(value)
    elif isinstance(value, list | tuple | collections.deque):
        yield from ((str(index), child) for index, child in enumerate(value))
    elif isinstance(value, set | frozenset):
        unnamed = value
    elif isinstance(value, slice):
        unnamed = (value.start, value.stop, value.step)
    elif isinstance(value, np.ndarray) and value.dtype.hasobject:
        unnamed = value.ravel().tolist()
    yield from ((None, child) for child in unnamed)
    if not (isinstance(value, type) or inspect.isroutine(value) or torch.is_storage(value)):
        yield from attributes(value)


def cast_arrays(value: Any, by_skops: bool) -> Iterable[Any]:
    """The parts of `value` that loading gave the library's own types, whatever was stored."""
    if type(value).__name__ == "TreePredictor":
        return [getattr(value, "nodes", None)]
    if by_skops and library_of(value) == "scipy":
        parts = [vars(value).get(name) for name in ("indices", "indptr", "offsets")]
        return [*parts, *vars(value).get("coords", ())]
    return ()


def tensors_in(root: Any, prefix: str | None = "", by_skops: bool = False) -> list[Tensor]:
    shared: set[int] = set()
    found = walk(root, prefix, shared, by_skops)
    # What lies in an object that has several names can go by any of them.
    return walk(root, prefix, shared, by_skops) if shared else found


def walk(root: Any, prefix: str | None, shared: set[int], by_skops: bool) -> list[Tensor]:
    """Adds the id of each object that it meets twice to `shared`, and names nothing in those."""
    found = []
    cast: set[int] = set()
    seen = {}  # Holds each container, so that its id is not used again.
    pending = [(prefix, root)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str | bytes | int | float | None):
            continue
        name = "tensor" if value is root and path == "" else path
        # READONLY_BUFFER gives a view of the whole array.
        if isinstance(value, memoryview):
            value = value.obj
        if library_of(value) == "jaxlib":
            value = np.asarray(value)
        if isinstance(value, torch.Tensor) and not is_wrapper(value):
            found.append(of_tensor(name, value))
        elif by_skops and isinstance(value, np.ma.MaskedArray):
            found += [*of_any_array(below(name, "data"), value.data), Tensor(below(name, "mask"))]
        elif isinstance(value, np.ndarray) and id(value) in cast:
            found.extend(Tensor(each.name, shape=each.shape) for each in of_any_array(name, value))
        elif isinstance(value, np.ndarray):
            found.extend(of_any_array(name, value))
        elif is_native(value):
            # Its constructor casts the arrays that it is given, and a tree its nodes.
            given = [each for each in value.__reduce__()[1] if isinstance(each, np.ndarray)]
            found.extend(Tensor(None, shape=list(each.shape)) for each in given)
            if type(value).__name__ == "Tree":
                nodes = of_any_array(None, value.__getstate__()["nodes"])
                found.extend(Tensor(None, shape=each.shape) for each in nodes)
        elif is_generator(value):
            found.append(Tensor(below(path or None, REFUSED)))
        elif is_wrapper(value) and value.is_nested:
            # Its constructor rewrites the attributes of the empty tensors that cache its sizes.
            found.append(Tensor(below(path or None, f"_metadata_cache.{REFUSED}")))
        elif torch.is_storage(value):
            found.append(of_storage(name, value))
        if id(value) in seen:
            if value is not root and next(children(value), None):
                shared.add(id(value))
            continue
        seen[id(value)] = value
        cast.update(map(id, cast_arrays(value, by_skops)))
        for step, child in children(value):
            known = path is not None and step and id(value) not in shared
            pending.append(((f"{path}.{step}" if path else step) if known else None, child))
    return found
