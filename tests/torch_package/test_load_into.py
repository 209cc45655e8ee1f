"""load_into() does what load_state_dict() does, without holding the file's tensors."""

import copy
import subprocess
import sys

import pytest
import tensorgate
import tensorgate.torch
import torch
from torch import nn


class Noted(nn.Linear):
    def get_extra_state(self):
        return self.weight.new_tensor([7.0]) if not hasattr(self, "note") else self.note

    def set_extra_state(self, state):
        self.note = state + 1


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
