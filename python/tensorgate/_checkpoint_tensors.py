"""The tensors of a PyTorch checkpoint, as views of its storages."""

from typing import Any, NamedTuple

from tensorgate import _arrays, _native
from tensorgate._checkpoint_forms import Quantized, Sparse, build_quantized, build_sparse
from tensorgate._checkpoint_values import Placeholder
from tensorgate._errors import warn
from tensorgate._torch_tensors import read_torch


class _Saved(NamedTuple):
    tensor: _native.Tensor
    is_parameter: bool
    is_numpy: bool
    requires_grad: bool
    # A storage's index, and an offset and strides in its elements.
    view: tuple[int, int, tuple[int, ...]] | None
    # The fields of a Sparse or of a Quantized.
    sparse: tuple[Any, ...] | None
    quantized: tuple[Any, ...] | None


def _stand_in(tensor: _native.Tensor, why: str) -> Placeholder:
    warn(f"a Placeholder stands for {why}")
    placeholder = Placeholder("torch.Tensor")
    placeholder.attributes = {"dtype": tensor.dtype, "shape": tensor.shape}
    return placeholder


def _placeholder(tensor: _native.Tensor) -> Placeholder | None:
    """For a tensor of a kind that cannot be read. Damage is an error."""
    fault = tensor._fault()
    if fault is None:
        return None
    if fault.rule != "unreadable-tensor":
        raise fault
    return _stand_in(tensor, str(fault))


def _finish(tensor: Any, saved: _Saved) -> Any:
    import torch

    requires_grad = saved.requires_grad and (tensor.is_floating_point() or tensor.is_complex())
    if saved.is_parameter:
        return torch.nn.Parameter(tensor, requires_grad=requires_grad)
    return tensor.requires_grad_() if requires_grad else tensor


def _special(saved: _Saved, device: Any) -> Any:
    """The object for a tensor that is not dense, and None for one that is."""
    name, shape = saved.tensor.name, saved.tensor.shape
    try:
        if saved.sparse:
            tensor = build_sparse(Sparse(*saved.sparse), shape, name)
        elif saved.quantized:
            tensor = build_quantized(Quantized(*saved.quantized), shape)
        else:
            return _placeholder(saved.tensor)
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        return _stand_in(saved.tensor, f"tensor {name!r}, which torch refuses: {cause}")
    return _finish(tensor if device is None else tensor.to(device), saved)


def read_tensors(
    rows: list[Any], storages: dict[int, _native.Tensor], device: Any, mmap: bool
) -> list[Any]:
    """One object for each row. Each storage that is viewed is read once."""
    saved = [_Saved(*row) for row in rows]
    results: list[Any] = [_special(each, device) for each in saved]
    readable = [(index, each) for index, each in enumerate(saved) if results[index] is None]

    if arrays := {index: each.tensor for index, each in readable if each.is_numpy}:
        read = _arrays.read_numpy(list(arrays.values()), None, mmap)
        for index, array in zip(arrays, read, strict=True):
            results[index] = array

    def views_storage(each: _Saved) -> bool:
        # An empty tensor may claim any offset.
        return each.view is not None and each.tensor.size > 0

    tensors = [(index, each) for index, each in readable if not each.is_numpy]
    if not tensors:
        return results
    viewed = sorted({each.view[0] for _, each in tensors if each.view and views_storage(each)})
    copied = [each.tensor for _, each in tensors if not views_storage(each)]
    loaded = read_torch([storages[index] for index in viewed] + copied, None, mmap, device)
    wholes, copies = dict(zip(viewed, loaded, strict=False)), iter(loaded[len(viewed) :])
    for index, each in tensors:
        if each.view and views_storage(each):
            storage, offset, strides = each.view
            # Detached, it is a tensor in its own right that shares the storage.
            tensor = wholes[storage].as_strided(each.tensor.shape, strides, offset).detach()
        else:
            tensor = next(copies)
        results[index] = _finish(tensor, each)
    return results
