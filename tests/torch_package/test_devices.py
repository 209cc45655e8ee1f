"""Every route to a torch tensor gives what torch and safetensors give, on every device."""

import zipfile
from pathlib import Path

import pytest
import safetensors.torch
import tensorgate
import tensorgate.torch
import torch

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
DTYPES = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "float8_e4m3fn",
    "float8_e5m2",
    "float8_e8m0fnu",
    "float4_e2m1fn_x2",
]


def raw(tensor):
    return tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8)


def assert_same(got, want, device):
    assert got.keys() == want.keys()
    for name, tensor in got.items():
        assert tensor.device.type == device
        assert (tensor.dtype, tensor.shape) == (want[name].dtype, want[name].shape), name
        assert torch.equal(raw(tensor), raw(want[name])), name


@pytest.fixture
def large():
    torch.manual_seed(0)
    small = {f"small.{index}": torch.randn(index, 33) for index in range(40)}
    return {"plain": torch.randn(1500, 1001), **small, "turned": torch.randn(900, 700).T}


def test_every_dtype(tmp_path, device):
    torch.manual_seed(0)
    tensors = {"scalar": torch.tensor(1.5), "empty": torch.zeros(0, 3, dtype=torch.uint16)}
    for name in DTYPES:
        data = torch.randint(2 if name == "bool" else 256, (3, 16), dtype=torch.uint8)
        tensors[name] = data.view(getattr(torch, name))
    safetensors.torch.save_file(tensors, tmp_path / "m.safetensors")
    assert_same(tensorgate.torch.load_file(tmp_path / "m.safetensors", device), tensors, device)


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_checkpoint_that_is_larger_than_the_ring(tmp_path, large, device, compression):
    torch.save(large, tmp_path / "first.pt")
    with (
        zipfile.ZipFile(tmp_path / "first.pt") as first,
        zipfile.ZipFile(tmp_path / "m.pt", "w", compression, compresslevel=1) as again,
    ):
        for name in first.namelist():
            again.writestr(name, first.read(name))
    assert_same(tensorgate.torch.load_file(tmp_path / "m.pt", device), large, device)
    assert_same(tensorgate.torch.load(tmp_path / "m.pt", device), large, device)


def test_every_format(device):
    formats = set()
    for path in CORPUS.glob("*/ok.*"):
        if path.suffix == ".bundle":
            continue
        try:
            model = tensorgate.open(path)
        except tensorgate.Error:
            continue
        for tensor in model.values():
            if tensor.readable and tensor.size and tensor.dtype != "F4":
                got = tensor.torch(device=device)
                assert raw(got).numpy().tobytes() == bytes(tensor.read(got.dtype)), path
                formats.add(model.format)
    assert formats >= {"safetensors", "gguf", "onnx", "npz", "flax", "hdf5", "tflite"}


def test_slices(tmp_path, large, device):
    torch.save(large, tmp_path / "m.pt")
    with tensorgate.safe_open(tmp_path / "m.pt", "pt", device) as file:
        for name in "plain", "turned":
            for index in (slice(5, 600), (..., slice(3, None, 2)), (7, 9), slice(0, 0)):
                assert_same({0: file.get_slice(name)[index]}, {0: large[name][index]}, device)


def test_load_keeps_strides_sharing_and_kinds(tmp_path, device):
    tied, row = torch.randn(4, 5), torch.randn(5)
    noted = torch.randn(2)
    noted.note = "kept"
    saved = {
        "plain": torch.randn(2, 3),
        "tied": tied,
        "again": tied.detach(),
        "odd_strides": row.as_strided((1, 5), (77, 1)),
        "prefix": torch.randn(9)[:4],
        "parameter": torch.nn.Parameter(torch.randn(3)),
        "grad": torch.randn(3, requires_grad=True),
        "noted": noted,
    }
    saved["same"] = saved["plain"]
    torch.save(saved, tmp_path / "m.pt")
    got = tensorgate.torch.load(tmp_path / "m.pt", device)
    assert_same(got, saved, device)
    for name, want in saved.items():
        facts = [
            (type(each), each.stride(), each.requires_grad, each.untyped_storage().nbytes())
            for each in (got[name], want)
        ]
        assert facts[0] == facts[1], name
    assert got["same"] is got["plain"]
    assert got["tied"].data_ptr() == got["again"].data_ptr()
    assert got["noted"].note == "kept"


def test_damage_is_an_error(tmp_path, large, device):
    torch.save(large, tmp_path / "m.pt")
    data = bytearray((tmp_path / "m.pt").read_bytes())
    data[1 << 20] ^= 1
    (tmp_path / "m.pt").write_bytes(data)
    for load in tensorgate.torch.load, tensorgate.torch.load_file:
        with pytest.raises(tensorgate.InvalidError, match=r'm\.pt.*"plain".*bad-crc'):
            load(tmp_path / "m.pt", device)


def test_the_ring_does_not_grow_with_the_model(tmp_path, large, late_stream):
    torch.save(large, tmp_path / "m.pt")
    tensorgate.torch.load_file(tmp_path / "m.pt")
    assert late_stream.pinned_bytes == 4 << 20
    assert sum(source.nbytes for _, source in late_stream.copies) > 8 << 20


def test_an_interrupt_leaves_no_copy_running(tmp_path, large, late_stream, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    torch.save(large, tmp_path / "m.pt")
    monkeypatch.setattr(late_stream, "record_event", interrupt)
    with pytest.raises(KeyboardInterrupt):
        tensorgate.torch.load_file(tmp_path / "m.pt")
    assert late_stream.done == len(late_stream.copies) > 0
