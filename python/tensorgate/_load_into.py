"""Fills a module's parameters and buffers where they lie.

What can be is read straight into its place. load_state_dict() then gets the module's own tensors
for those names, which it need not copy, so its hooks run and its reports are torch's own.
"""

from __future__ import annotations

import collections
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tensorgate import _dtypes, _native, _staging
from tensorgate._errors import UsageError
from tensorgate._torch_tensors import read_torch, torch_type

if TYPE_CHECKING:
    import torch

# Among these we round exactly as torch does.
_FLOATS = ("F16", "BF16", "F32")


def _may_rewrite(module: torch.nn.Module) -> bool:
    """Whether it can rename or change the values beneath it while they are loaded."""
    import torch

    return bool(module._load_state_dict_pre_hooks) or any(
        getattr(getattr(module, method), "__func__", None) is not getattr(torch.nn.Module, method)
        for method in ("load_state_dict", "_load_from_state_dict")
    )


def _is_beneath(name: str, modules: set[str]) -> bool:
    steps = itertools.accumulate(name.split(".")[:-1], "{}.{}".format)
    return bool(modules) and ("" in modules or not modules.isdisjoint(steps))


def _own_tensors(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    """By the names and in the order in which load_state_dict() fills them."""
    return {
        f"{path}.{name}" if path else name: tensor
        for path, each in module.named_modules(remove_duplicate=False)
        for name, tensor in itertools.chain(each._parameters.items(), each._buffers.items())
        if tensor is not None and name not in each._non_persistent_buffers_set
    }


def _is_ordinary(target: torch.Tensor) -> bool:
    import torch

    return (
        type(target) in (torch.Tensor, torch.nn.Parameter)
        and target.layout == torch.strided
        and not (target.is_quantized or target.is_nested)
    )


def _direct_type(tensor: _native.Tensor, target: torch.Tensor) -> str | None:
    """What to read the tensor as, if its bytes can go straight to the target."""
    if not target.is_contiguous() or target.is_conj() or target.is_neg():
        return None
    stored = tensor.dtype if tensor.dtype in _dtypes.PLAIN else _dtypes.widened(tensor.dtype)
    choices = _FLOATS if stored in _FLOATS else (stored,)
    return next((each for each in choices if torch_type(each) == target.dtype), None)


def _fill(pairs: list[tuple[_native.Tensor, torch.Tensor]]) -> None:
    # Of tied names the last one counts, as in load_state_dict().
    distinct = {
        (target.device, target.data_ptr(), target.dtype, target.shape, target.stride()): pair
        for pair in pairs
        for target in [pair[1]]
    }
    by_device = collections.defaultdict(list)
    for tensor, target in distinct.values():
        is_reachable = target.device.type == "cpu" or _staging.serves(target.device)
        if is_reachable and (dtype := _direct_type(tensor, target)):
            by_device[target.device].append((target, tensor, dtype))
        else:
            target.copy_(read_torch([tensor], None, False)[0])
    for device, rows in by_device.items():
        targets, tensors, dtypes = map(list, zip(*rows, strict=True))
        if _staging.serves(device):
            _staging.fill(targets, tensors, dtypes, device)
        else:
            _native.read_into(tensors, dtypes, list(map(_staging.place_of, targets)))


def load_tensors(module: torch.nn.Module, tensors: Sequence[_native.Tensor], strict: bool) -> Any:
    import torch

    named = {tensor.name: tensor for tensor in tensors}
    modules = dict(module.named_modules(remove_duplicate=False))
    rewriting = {path for path, each in modules.items() if _may_rewrite(each)}
    own = _own_tensors(module)
    direct = {}
    for name, target in own.items():
        if name not in named:
            continue
        if target.is_meta:
            raise UsageError(f"{name!r} is on the meta device; call to_empty() on the module first")
        if (
            _is_ordinary(target)
            and not _is_beneath(name, rewriting)
            and target.shape == named[name].shape
            and named[name].dtype != "F4"
        ):
            direct[name] = target.detach()

    def is_unexpected(name: str) -> bool:
        is_extra_state = name.rpartition(".")[2] == "_extra_state"
        return name not in own and not is_extra_state and not _is_beneath(name, rewriting)

    # Only its name is looked at, so an unexpected tensor is never read.
    state = dict.fromkeys(named, torch.empty(0, device="meta")) | direct
    rest = [name for name in named if name not in direct and not is_unexpected(name)]
    state.update(zip(rest, read_torch([named[name] for name in rest], None, False), strict=True))
    _fill([(named[name], target) for name, target in direct.items()])
    return module.load_state_dict(state, strict=strict)
