"""Awkward checkpoints, written by torch itself and compared with what it holds."""

import argparse
import collections
import dataclasses
import datetime
import io
import json
import pathlib
import pickle
import subprocess
import zipfile

import numpy as np
import pytest
import torch

pytestmark = pytest.mark.filterwarnings("ignore")

Pair = collections.namedtuple("Pair", "first second")


class AttrDict(dict):
    def __init__(self, **items):
        super().__init__(items)
        self.__dict__.update(items)


@dataclasses.dataclass(slots=True)
class Slotted:
    weight: torch.Tensor


class Tagged(torch.Tensor):
    pass


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first = torch.nn.Linear(3, 3)
        self.again = self.first
        self.norm = torch.nn.BatchNorm1d(3)
        self.rnn = torch.nn.LSTM(3, 2)
        self.gains = torch.nn.ParameterList([torch.nn.Parameter(torch.ones(2))])
        self.register_buffer("cache", torch.ones(2), persistent=False)
        self.register_parameter("absent", None)
        self.loose = torch.zeros(3)
        self.owners = [self]


def save_zip(value, path, protocol):
    torch.save(value, path, pickle_protocol=protocol)


def save_legacy(value, path, protocol):
    torch.save(value, path, pickle_protocol=protocol, _use_new_zipfile_serialization=False)


def save_bare(value, path, protocol):
    path.write_bytes(pickle.dumps(value, protocol))


WAYS = [
    (save, protocol) for save in (save_zip, save_legacy, save_bare) for protocol in (1, 2, 4, 5)
] + [(save_bare, 0)]


@pytest.fixture(params=WAYS, ids=lambda way: f"{way[0].__name__}-{way[1]}")
def saved(request, tmp_path):
    def write(value):
        save, protocol = request.param
        save(value, tmp_path / "model.pt", protocol)
        return tmp_path / "model.pt"

    return write


@pytest.fixture
def binary(tensorgate):
    return tensorgate.binary


def run(binary, *arguments):
    return subprocess.run([binary, *arguments], capture_output=True, check=False).stdout


def check(binary, path, *flags):
    return json.loads(run(binary, "check", "--json", path, *flags))["files"][0]


def inspect(binary, path):
    return json.loads(run(binary, "inspect", "--json", path))


def raw(tensor):
    if isinstance(tensor, np.ndarray):
        return tensor.astype(tensor.dtype.newbyteorder("<")).tobytes()
    dense = torch.empty(tensor.shape, dtype=tensor.dtype).copy_(tensor.detach())
    return dense.reshape(-1).view(torch.uint8).numpy().tobytes() if dense.numel() else b""


def assert_holds(binary, path, verdict, want):
    report = check(binary, path)
    assert report["verdict"] == verdict, report["findings"]
    assert [(t["name"], t["shape"]) for t in inspect(binary, path)["tensors"]] == [
        (name, list(t.shape)) for name, t in want.items()
    ]
    for name, tensor in want.items():
        assert run(binary, "extract", path, name) == raw(tensor), name
    return report


def test_views_and_wrappers(binary, saved):
    waves = torch.randn(2, 3, dtype=torch.complex64)
    noted = torch.nn.Parameter(torch.randn(2))
    noted.note = "frozen"
    marked = torch.randn(2)
    marked.note = 1
    want = {
        "conj": waves.conj(),
        "neg": torch._neg_view(torch.randn(3)),
        "empty_past_end": torch.zeros(0, 5)[:, 3:],
        "expanded": torch.randn(3, 1).expand(3, 4),
        "diagonal": torch.randn(4, 4).diagonal(1),
        "noted": noted,
        "marked": marked,
        "buffer": torch.nn.Buffer(torch.randn(2)),
        "c128": torch.randn(2, dtype=torch.complex128),
        "u64": torch.tensor([1, 2, 3]).to(torch.uint64)[1:],
        "e8m0": torch.ones(2).to(torch.float8_e8m0fnu),
        "fnuz": torch.randn(2, 3).to(torch.float8_e4m3fnuz).t(),
    }
    assert_holds(binary, saved(want), "ok", want)


def test_numpy_arrays(binary, saved):
    cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    want = {
        "c": cube,
        "fortran": np.asfortranarray(cube),
        "permuted": cube.transpose(1, 0, 2),
        "big_endian": cube.astype(">i4"),
        "scalar": np.array(1.5),
        "empty": np.zeros((0, 2)),
        "bool": cube > 3,
        "long": np.arange(50_000),
    }
    assert_holds(binary, saved(want), "ok", want)


def test_plain_values_become_metadata(binary, saved):
    zone = datetime.timezone(datetime.timedelta(hours=-3, minutes=-30))
    rows = {
        "seed": (2**64 - 1, 2**64 - 1),
        "huge": (-(10**30), str(-(10**30))),
        "best": (np.float16(0.25), 0.25),
        "step": (np.int64(-7), -7),
        "args": (argparse.Namespace(lr=0.5, out=pathlib.Path("/a/b")), {"lr": 0.5, "out": "/a/b"}),
        "when": (datetime.datetime(2024, 5, 1, 12, 0, 3, tzinfo=zone), "2024-05-01T12:00:03-03:30"),
        "size": (torch.Size([2, 3]), [2, 3]),
        "device": (torch.device("cuda", 1), "cuda:1"),
        "dtype": (torch.bfloat16, "torch.bfloat16"),
        "recent": (collections.deque([1, 2], maxlen=5), [1, 2]),
        "counts": (collections.Counter("aab"), {"a": 2, "b": 1}),
        "tags": (frozenset(["é"]), ["é"]),
        "blob": (bytearray(b"abc"), "abc"),
        "nothing": (b"", ""),
        "steps": (range(3), "builtins.range(0, 3, 1)"),
        "z": (1 + 2j, "builtins.complex(1.0, 2.0)"),
        "classes": (np.array(["cat", "é"]), ["cat", "é"]),
        "objects": (np.array([None, "a"], dtype=object), [None, "a"]),
        "dates": (np.array(["2024-01-01"], dtype="M8[D]"), "<numpy.ndarray>"),
        "records": (
            np.zeros(2, np.dtype([("a", "f4", (2,)), ("b", "O"), ("c", "U2")], align=True))[:0],
            [],
        ),
    }
    path = saved({name: value for name, (value, _) in rows.items()})
    assert_holds(binary, path, "ok", {})
    assert inspect(binary, path)["metadata"] == {name: shown for name, (_, shown) in rows.items()}


def test_whole_module(binary, saved):
    net = Net()
    path = saved({"model": net})
    report = assert_holds(binary, path, "unsafe", net.state_dict(prefix="model."))
    assert {f["tensor"] for f in report["findings"] if f["rule"] == "tensor-left-out"} == {
        "model.cache",
        "model.loose",
    }
    flags = [
        word
        for f in report["findings"]
        if f["rule"] == "pickle-global"
        for word in f["message"].split()[-2:]
    ]
    assert check(binary, path, *flags)["verdict"] == "ok"


def test_foreign_containers(binary, tmp_path):
    a, b, c, d, e = (torch.randn(2) for _ in range(5))
    value = {
        "pair": Pair(a, b),
        "attrs": AttrDict(w=c),
        "slots": Slotted(d),
        "tagged": e.as_subclass(Tagged),
        (1, "x"): a,
        2.5: b,
        None: c,
    }
    torch.save(value, tmp_path / "m.pt")
    want = {
        "pair.0": a,
        "pair.1": b,
        "attrs.w": c,
        "slots.weight": d,
        "tagged": e,
        "(1, 'x')": a,
        "2.5": b,
        "None": c,
    }
    assert_holds(binary, tmp_path / "m.pt", "unsafe", want)


def test_tensors_that_are_only_listed(binary, saved):
    value = {
        "huge": torch.sparse_coo_tensor([[0], [1]], [1.0], (1 << 20, 1 << 20)),
        "nested": torch.nested.nested_tensor([torch.ones(2, 3), torch.ones(1, 3)]),
        "meta": torch.empty(1 << 20, 1 << 20, device="meta"),
    }
    report = check(binary, saved(value))
    assert report["verdict"] == "ok", report["findings"]
    assert [f["tensor"] for f in report["findings"] if f["rule"] == "unreadable-tensor"] == list(
        value
    )


def test_torchscript_weights_and_constants(binary, tmp_path):
    net = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3)).eval()
    torch.jit.script(net).save(tmp_path / "script.pt")
    report = assert_holds(binary, tmp_path / "script.pt", "unsafe", net.state_dict())
    assert [f["rule"] for f in report["findings"]] == ["torchscript"]
    torch.jit.freeze(torch.jit.script(net[:1].eval())).save(tmp_path / "frozen.pt")
    names = [t["name"] for t in inspect(binary, tmp_path / "frozen.pt")["tensors"]]
    assert {run(binary, "extract", tmp_path / "frozen.pt", name) for name in names} == {
        raw(p) for p in net[0].parameters()
    }


def test_wrapped_checkpoint_is_scanned(binary, tmp_path):
    for value, verdict in ((torch.ones(2), "ok"), (Net(), "unsafe")):
        inner = io.BytesIO()
        torch.save(value, inner)
        with zipfile.ZipFile(tmp_path / "m.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("model.pth", inner.getvalue())
        assert check(binary, tmp_path / "m.zip")["verdict"] == verdict
