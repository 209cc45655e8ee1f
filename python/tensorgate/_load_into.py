"""Fills a module's parameters and buffers where they lie.

Most tensors are read straight into their place. load_state_dict() then gets the module's own
tensors for those names and copies nothing, but its hooks run and its reports are torch's own.
"""

from __future__ import annotations

import collections
import itertools
from typing import TYPE_CHECKING, Any

from tensorgate import _dtypes, _native, _staging
from tensorgate._errors import UsageError
from tensorgate._torch_tensors import read_torch, torch_type

if TYPE_CHECKING:
    import torch

# Among these we round exactly as torch does.
_FLOATS = ("F16", "BF16", "F32")


def _may_rewrite(module: torch.nn.Module, is_root: bool) -> bool:
    """Whether it has code that can rename or change what is beneath it before the load is over."""
    import torch

    hooks = module._load_state_dict_pre_hooks or (
        not is_root and module._load_state_dict_post_hooks
    )
    return bool(hooks) or any(
        getattr(type(module), method) is not getattr(torch.nn.Module, method)
        or method in vars(module)
        for method in ("load_state_dict", "_load_from_state_dict", "set_extra_state")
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


def _view_of(target: torch.Tensor) -> tuple[Any, ...]:
    return target.device, target.data_ptr(), target.dtype, target.shape, target.stride()


def _sharing_memory(own: dict[str, torch.Tensor]) -> list[list[str]]:
    """Groups of names whose tensors may overlap."""
    spans = []
    for name, target in own.items():
        if _is_ordinary(target) and target.numel() > 0:
            steps = zip(target.shape, target.stride(), strict=True)
            length = (1 + sum((size - 1) * step for size, step in steps)) * target.element_size()
            spans.append((str(target.device), target.data_ptr(), length, name))
    groups: list[list[str]] = []
    end = ("", 0)
    for device, start, length, name in sorted(spans):
        if (device, start) >= end:
            groups.append([])
        groups[-1].append(name)
        end = max(end, (device, start + length))
    return groups


def _direct_type(tensor: _native.Tensor, target: torch.Tensor) -> str | None:
    """What to read the tensor as, if its bytes can go straight to the target."""
    if not target.is_contiguous() or target.is_conj() or target.is_neg():
        return None
    stored = tensor.dtype if tensor.dtype in _dtypes.PLAIN else _dtypes.widened(tensor.dtype)
    choices = _FLOATS if stored in _FLOATS else (stored,)
    return next((each for each in choices if torch_type(each) == target.dtype), None)


def _fill(pairs: list[tuple[_native.Tensor, torch.Tensor]]) -> None:
    # Of tied names the last one counts, as in load_state_dict().
    distinct = {_view_of(target): (tensor, target) for tensor, target in pairs}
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


def _direct_targets(
    own: dict[str, torch.Tensor], state: dict[Any, Any], rewriting: set[str]
) -> dict[str, torch.Tensor]:
    """Those that can be filled ahead of load_state_dict() with the same result."""
    direct = {}
    for name, target in own.items():
        if name in state and target.is_meta:
            raise UsageError(f"{name!r} is on the meta device; call to_empty() on the module first")
        value = state.get(name)
        if (
            isinstance(value, _native.Tensor)
            and value.dtype != "F4"
            and _is_ordinary(target)
            and target.shape == value.shape
            and 0 not in target.stride()
            and not _is_beneath(name, rewriting)
        ):
            direct[name] = target.detach()
    # Where different tensors overlap, the order of the writes decides.
    for group in _sharing_memory(own):
        is_simple = len({_view_of(own[name]) for name in group}) == 1 and all(
            name in direct or not (name in state or _is_beneath(name, rewriting)) for name in group
        )
        if not is_simple:
            for name in group:
                direct.pop(name, None)
    return direct


def load_state(module: torch.nn.Module, state: dict[Any, Any], strict: bool) -> Any:
    """Uses up `state`, among whose values may be tensors that are yet to be read."""
    import torch

    modules = module.named_modules(remove_duplicate=False)
    rewriting = {path for path, each in modules if _may_rewrite(each, each is module)}
    own = _own_tensors(module)
    direct = _direct_targets(own, state, rewriting)
    unread = {name: value for name, value in state.items() if isinstance(value, _native.Tensor)}
    rest = [
        name
        for name in unread
        if name not in direct and (name in own or _is_beneath(str(name), rewriting))
    ]
    read = read_torch([unread[name] for name in rest], None, False)
    # Of an unexpected tensor only the name is looked at, so it is never read.
    values = dict.fromkeys(unread, torch.empty(0, device="meta")) | direct
    for name, value in (values | dict(zip(rest, read, strict=True))).items():
        state[name] = value
    _fill([(unread[name], target) for name, target in direct.items()])
    return module.load_state_dict(state, strict=strict)
