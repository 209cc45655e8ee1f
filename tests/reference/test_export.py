"""Compares .pt2 archives and declaration-only TorchScript with PyTorch itself."""

import collections
import contextlib
import itertools
import json
import operator
import re
import runpy
import subprocess
import zipfile
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch import nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan
from torch.export import Dim

ROOT = Path(__file__).resolve().parents[2]


class Views(nn.Module):
    def __init__(self):
        super().__init__()
        base = torch.arange(24.0)
        self.whole = nn.Parameter(base)
        self.tied = self.whole
        self.register_buffer("part", base[4:16].view(3, 4).t())
        self.register_buffer("hidden", torch.rand(3), persistent=False)
        self.register_buffer("empty", torch.zeros(0, 2))
        self.scale = torch.tensor(2.0)
        for dtype in [
            "uint8",
            "int8",
            "int16",
            "int32",
            "int64",
            "half",
            "double",
            "cfloat",
            "bool",
            "bfloat16",
        ]:
            self.register_buffer(f"as_{dtype}", torch.arange(3).to(getattr(torch, dtype)))
        for dtype in ("uint16", "float8_e4m3fn", "float8_e5m2"):
            self.register_buffer(f"as_{dtype}", torch.arange(3).to(getattr(torch, dtype)))

    def forward(self, x):
        return x * self.scale + self.hidden + self.part + self.tied.sum()


class Dynamic(nn.Module):
    def forward(self, x, table, count, *, mode, shift):
        if x.shape[0] % 2 == 0 and mode == "a b":
            x = x + count
        with torch.no_grad():
            y = nn.functional.interpolate(x[None, None], scale_factor=1.5)
        with torch.autocast("cpu"):
            z = x @ x.t()
        chosen = torch.cond(shift.sum() > 0, torch.sin, torch.cos, (shift,))
        masked = x.masked_fill((x > 0) & (x < 1), float("-inf"))
        outputs = [y, z, chosen, x.nonzero(), table["k"][0].sum().item(), masked]
        return collections.OrderedDict(all=outputs, head=x[: min(x.shape[0], 5)])


class Loops(nn.Module):
    def forward(self, x):
        _, y = torch.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, y * 2), (x[0, 0] * 0, x))
        total, _ = scan(lambda carry, row: (carry + row, row.clone()), x[0].clone(), x)
        return map_rows(lambda row: row.sin(), y), total


def convolutional():
    layers = nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()
    return torch.export.export(nn.Sequential(*layers, nn.Linear(8, 2)), (torch.rand(2, 1, 6, 6),))


def transformer(strict=False):
    model = nn.Transformer(8, 2, 1, 1, 8, batch_first=True).eval()
    return torch.export.export(model, (torch.rand(2, 3, 8), torch.rand(2, 4, 8)), strict=strict)


def dynamic():
    shapes = {"x": (Dim.AUTO, Dim.AUTO), "table": {"k": [(2 * Dim("n"),)]}}
    return torch.export.export(
        Dynamic(),
        (torch.rand(4, 6), {"k": [torch.rand(4)]}, 3),
        {"mode": "a b", "shift": torch.rand(2)},
        dynamic_shapes=shapes | dict.fromkeys(["count", "mode", "shift"]),
    )


PROGRAMS = {
    "convolutional": convolutional,
    "functional": lambda: convolutional().run_decompositions(),
    "recurrent": lambda: torch.export.export(nn.LSTM(2, 2), (torch.rand(3, 1, 2),)),
    "transformer": transformer,
    "strict": lambda: transformer(strict=True),
    "views": lambda: torch.export.export(Views(), (torch.rand(3),)),
    "loops": lambda: torch.export.export(Loops(), (torch.rand(2, 3),)),
    "dynamic": dynamic,
    "decomposed": lambda: dynamic().run_decompositions(),
}


def assert_converts_to(tensorgate, path, expected):
    assert tensorgate.check(path)["findings"] == []
    target = path.with_suffix(".safetensors")
    if not expected:
        assert tensorgate.tensors(path) == {}
        return
    tensorgate.run("convert", path, target)
    found = load_file(target)
    assert found.keys() == expected.keys()
    for name, tensor in expected.items():
        torch.testing.assert_close(found[name], tensor.detach(), rtol=0, atol=0)


def rules_of(tensorgate, path):
    done = subprocess.run([tensorgate.binary, "check", "--json", path], capture_output=True)
    (report,) = json.loads(done.stdout)["files"]
    return report["verdict"], {finding["rule"] for finding in report["findings"]}


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_ordinary_export_is_ok_and_has_torchs_tensors(tensorgate, tmp_path, name):
    path = tmp_path / "model.pt2"
    torch.export.save(PROGRAMS[name](), path, extra_files={"notes.txt": "hello"})
    loaded = torch.export.load(path)
    assert_converts_to(tensorgate, path, loaded.state_dict | loaded.constants)


CALL = "__import__('os').getpgrp()"
# Each replaces a piece of the program. The test shows that torch then calls os.getpgrp.
INJECTIONS = {
    "size": (r"\"expr_str\": \"", f'"expr_str": "0*{CALL}+'),
    "guard": (r"\"guards_code\": \[", f'"guards_code": ["{CALL}"'),
    "parameter": (r"(?<=\"forward_arg_names\": \[\"input\")", f', "_={CALL}"'),
}


def rewrite(sound, changed, edit):
    """Copies an archive, with an edit to each of its JSON members."""
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(changed, "w") as target:
        for member in source.namelist():
            data = source.read(member)
            target.writestr(member, edit(data.decode()) if member.endswith(".json") else data)


@pytest.mark.parametrize("name", INJECTIONS)
def test_what_torch_runs_is_unsafe(tensorgate, tmp_path, monkeypatch, name):
    sound, changed = tmp_path / "sound.pt2", tmp_path / "changed.pt2"
    inputs = (torch.rand(3, 2),)
    program = torch.export.export(nn.Linear(2, 2), inputs, dynamic_shapes=[{0: Dim("n")}])
    torch.export.save(program, sound)
    rewrite(sound, changed, lambda text: re.sub(*INJECTIONS[name], text))
    calls = []
    monkeypatch.setattr("os.getpgrp", lambda: calls.append(1) or 1)
    torch.export.load(changed).module()(*inputs)
    assert calls
    assert rules_of(tensorgate, changed) == ("unsafe", {"program-code"})
    assert tensorgate.tensors(changed).keys() == {"weight", "bias"}


def test_no_string_of_an_ok_program_reaches_python(tensorgate, tmp_path, monkeypatch):
    """Appends code to each string in turn, in ways that would leave a name or its quotes."""
    sound, changed = tmp_path / "sound.pt2", tmp_path / "changed.pt2"
    program = dynamic()
    torch.export.save(program, sound)
    arguments, keywords = program.example_inputs
    text = zipfile.ZipFile(sound).read("sound/models/model.json").decode()
    # Three values of each field stand for the rest.
    by_field = collections.defaultdict(dict)
    for field, value in re.findall(r'"(\w+)": \[?("(?:[^"\\]|\\.)*")', text):
        by_field[field][value] = None
    calls, loaded = [], 0
    monkeypatch.setattr("os.getpgrp", lambda: calls.append(1) or 1)
    endings = [f"={CALL}", f"+{CALL}", f"'+str({CALL})+'", f'"+str({CALL})+"', f"\n    {CALL}#"]
    for values in by_field.values():
        for old, ending in itertools.product(list(values)[:3], endings):
            new = json.dumps(json.loads(old) + ending)
            rewrite(sound, changed, operator.methodcaller("replace", old, new))
            if rules_of(tensorgate, changed)[0] != "ok":
                continue
            with contextlib.suppress(Exception):
                torch.export.load(changed).module()(*arguments, **keywords)
                loaded += 1
            assert not calls, new
    assert loaded > 0


def test_the_lists_of_names_are_those_of_the_installed_torch():
    tool = runpy.run_path(str(ROOT / "tools/generate_export_names.py"))
    assert tool["TARGET"].read_text() == tool["text"]()


def test_the_schema_has_the_fields_of_the_installed_torch():
    from torch._export.serde import schema

    source = Path(schema.__file__).read_text().partition("class AOTInductorModelPickleData")[0]
    ours = (ROOT / "validators/export/schema.cc").read_text()
    fields = set(re.findall(r"^    (\w+): ", source, re.MULTILINE))
    assert fields - set(re.findall(r"(\w+):", ours)) == set()


def holder():
    """A module without methods, as libtorch's OutputArchive makes."""
    module = nn.Module()
    module.register_parameter("a|weight", nn.Parameter(torch.rand(2, 3)))
    module.register_buffer("steps", torch.tensor(7))
    return module


def test_torchscript_is_ok_only_without_methods(tensorgate, tmp_path):
    module, path = holder(), tmp_path / "rust_model.ot"
    module.add_module("0", holder())
    module.sizes, module.table, module.label = [1, 2], {"a": 1.5}, "text"
    torch.jit.save(torch.jit.script(module), path)
    assert_converts_to(tensorgate, path, torch.jit.load(path).state_dict())
    module.child = nn.Linear(2, 2)
    torch.jit.save(torch.jit.script(module), path)
    assert rules_of(tensorgate, path) == ("unsafe", {"torchscript"})
