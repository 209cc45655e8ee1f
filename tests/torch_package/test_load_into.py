"""load_into() does what load_state_dict() does, without holding the file's tensors."""

import copy
import subprocess
import sys

import pytest
import tensorgate
import tensorgate.torch
import torch
from torch import nn
from torch.ao.quantization import MinMaxObserver


class Noted(nn.Linear):
    def get_extra_state(self):
        return getattr(self, "note", {"count": torch.tensor([7.0])})

    def set_extra_state(self, state):
        self.note = {"count": state["count"] + 1}


def swap(_module, state, prefix, *_):
    first, second = prefix + "0.weight", prefix + "1.weight"
    state[first], state[second] = state[second].T, state[first]


def make(dtype=torch.float32):
    model = nn.ModuleDict(
        {
            "embed": nn.Embedding(700, 500),
            "head": nn.Linear(500, 700, bias=False),
            "conv": nn.Conv2d(3, 4, 2).to(memory_format=torch.channels_last),
            "norm": nn.BatchNorm1d(4),
            "rnn": nn.LSTM(3, 4),
            "noted": Noted(2, 2),
            "hooked": nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3)),
            "normed": nn.utils.parametrizations.weight_norm(nn.Linear(3, 2)),
        }
    )
    model.head.weight = model.embed.weight
    model.hooked.register_load_state_dict_pre_hook(swap)
    model.register_buffer("steps", torch.randint(100, (3,)))
    model.register_buffer("scratch", torch.randn(2), persistent=False)
    return model.to(dtype)


def outcome(load):
    try:
        return load()
    except RuntimeError as error:
        return str(error)


CHANGES = {
    "none": {},
    "missing": {"conv.bias": None, "head.weight": None},
    "unexpected": {"extra": torch.ones(2), "scratch": torch.ones(2), "head.bias": torch.ones(700)},
    "no tensor": {"epoch": 3},
    "shape": {"conv.bias": torch.ones(5)},
    "tied names differ": {"head.weight": torch.ones(700, 500)},
    "other types": {"steps": torch.tensor([1.5, 2, 3]), "conv.bias": torch.ones(4).double() / 3},
}


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("change", CHANGES)
def test_equals_load_state_dict(tmp_path, device, change, dtype, strict):
    state = {k: v for k, v in (make().state_dict() | CHANGES[change]).items() if v is not None}
    torch.save(state, tmp_path / "m.pt")
    ours = make(dtype).to(device)
    theirs = copy.deepcopy(ours)
    places = [each.data_ptr() for each in ours.parameters()]

    got = outcome(lambda: tensorgate.torch.load_into(ours, tmp_path / "m.pt", strict=strict))
    assert got == outcome(lambda: theirs.load_state_dict(state, strict))
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
    assert torch.equal(ours.scratch, theirs.scratch)
    assert [each.data_ptr() for each in ours.parameters()] == places


class Resetting(nn.Sequential):
    def get_extra_state(self):
        return 1

    def set_extra_state(self, _state):
        nn.init.zeros_(self[0].weight)


def pair():
    return nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3))


def tied(hook=lambda first: None, view=lambda weight: weight):
    model = pair()
    model[1].weight = view(model[0].weight)
    hook(model[0])
    return model


def double(module, _keys):
    module.weight.data *= 2


def with_buffer(buffer):
    model = nn.Module()
    model.register_buffer("values", buffer)
    return model


def quantized(scale):
    return with_buffer(torch.quantize_per_tensor(torch.rand(5), scale, 0, torch.quint8))


ODD_MODULES = {
    "versioned": lambda: (MinMaxObserver(eps=2**-12), MinMaxObserver()),
    "resetting": lambda: (Resetting(nn.Linear(3, 3)), Resetting(nn.Linear(3, 3))),
    "pre-hook": lambda: (pair(), tied(lambda m: m.register_load_state_dict_pre_hook(lambda *_: 0))),
    "post-hook": lambda: (pair(), tied(lambda m: m.register_load_state_dict_post_hook(double))),
    "transposed": lambda: (pair(), tied(view=lambda weight: nn.Parameter(weight.data.T))),
    "expanded": lambda: (with_buffer(torch.rand(4)), with_buffer(torch.zeros(1).expand(4))),
    "quantized": lambda: (quantized(0.01), quantized(0.1)),
    "sparse": lambda: (
        with_buffer(torch.rand(4).to_sparse()),
        with_buffer(torch.ones(4).to_sparse()),
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ODD_MODULES)
def test_odd_modules_end_as_with_torch(tmp_path, kind):
    (source, ours), (_, theirs) = (torch.manual_seed(0) and ODD_MODULES[kind]() for _ in "ab")
    torch.save(source.state_dict(), tmp_path / "m.pt")
    got = outcome(lambda: tensorgate.torch.load_into(ours, tmp_path / "m.pt"))
    assert got == outcome(lambda: theirs.load_state_dict(torch.load(tmp_path / "m.pt")))
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)


def test_any_format_and_a_tensor_that_is_used_twice(tmp_path, device):
    source, ours = nn.Linear(2, 2), Noted(2, 2).to(device)
    state = source.state_dict()
    torch.save(state | {"_extra_state": {"count": state["bias"]}}, tmp_path / "m.pt")
    tensorgate.torch.load_into(ours, tmp_path / "m.pt")
    assert torch.equal(ours.note["count"], source.bias + 1)

    tensorgate.convert(tmp_path / "m.pt", tmp_path / "m.safetensors")
    plain = nn.Linear(2, 2).to(device)
    result = tensorgate.torch.load_into(plain, tmp_path / "m.safetensors", strict=False)
    assert result == ([], ["_extra_state.count"])
    assert torch.equal(plain.weight.cpu(), source.weight)


def test_a_graph_that_used_the_old_values_is_spoiled(tmp_path):
    model = nn.Linear(2, 2)
    torch.save(model.state_dict(), tmp_path / "m.pt")
    loss = (model.weight**2).sum()
    tensorgate.torch.load_into(model, tmp_path / "m.pt")
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_a_module_without_memory_is_refused(tmp_path):
    torch.save({"state": nn.Linear(2, 2).state_dict()}, tmp_path / "m.pt")
    model = nn.Linear(2, 2, device="meta")
    with pytest.raises(tensorgate.UsageError, match="to_empty"):
        tensorgate.torch.load_into(model, tmp_path / "m.pt", key="state")
    result = tensorgate.torch.load_into(
        model.to_empty(device="cpu"), tmp_path / "m.pt", key="state"
    )
    assert result == ([], [])


def test_a_lazy_module_gets_its_shapes(tmp_path):
    source, lazy = nn.Linear(3, 2), nn.LazyLinear(2)
    torch.save(source.state_dict(), tmp_path / "m.pt")
    tensorgate.torch.load_into(lazy, tmp_path / "m.pt")
    assert torch.equal(lazy.weight, source.weight)


def test_holds_no_second_copy(tmp_path):
    torch.save(
        {"weight": torch.ones(4096, 4096), "other": torch.ones(4096, 4096)}, tmp_path / "m.pt"
    )
    program = """
import re, sys, torch, tensorgate.torch
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
model = torch.nn.Linear(4096, 4096, bias=False)
before = peak()
tensorgate.torch.load_into(model, sys.argv[1], strict=False)
print((peak() - before) >> 10)
assert model.weight.min() == 1
"""
    command = [sys.executable, "-c", program, tmp_path / "m.pt"]
    assert int(subprocess.run(command, check=True, capture_output=True).stdout) < 32
