"""The installed package beside torch, safetensors, transformers, onnx and onnxruntime."""

import collections
import io
import os
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy
import safetensors.torch
import torch
from test_torch_derived import assert_same_bits, plain, samples

ROOT = Path(__file__).resolve().parents[2]
DTYPES = [
    getattr(torch, name)
    for name in [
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
        "float8_e4m3fnuz",
        "float8_e5m2",
        "float8_e5m2fnuz",
        "float8_e8m0fnu",
        "float4_e2m1fn_x2",
    ]
]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder in $TENSORGATE_SITE if that is set, or else one that pip installs into."""
    if "TENSORGATE_SITE" in os.environ:
        return os.environ["TENSORGATE_SITE"]
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "pip", "install", "--no-index", "--target", folder, ROOT]
    subprocess.run(command, check=True)
    return str(folder)


@pytest.fixture(scope="session")
def tg(site):
    sys.path.insert(0, site)
    import tensorgate

    return tensorgate


def raw(tensor):
    return tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes()


def assert_same(got, want):
    assert type(got) is type(want)
    if isinstance(want, torch.Tensor):
        assert (got.dtype, got.shape, got.requires_grad) == (
            want.dtype,
            want.shape,
            want.requires_grad,
        )
        assert raw(got.resolve_conj()) == raw(want.resolve_conj())
    elif isinstance(want, dict):
        assert set(got) == set(want)
        for key in want:
            assert_same(got[key], want[key])
    elif isinstance(want, list | tuple):
        for pair in zip(got, want, strict=True):
            assert_same(*pair)
    else:
        assert np.array_equal(got, want) if isinstance(want, np.ndarray) else got == want


@pytest.fixture
def every_dtype():
    bits = torch.randint(0, 2, (3, 16), dtype=torch.uint8, generator=torch.manual_seed(1))
    tensors = {str(dtype): bits.clone().view(dtype) for dtype in DTYPES}
    return tensors | {"scalar": torch.tensor(1.5), "empty": torch.zeros(0, 2)}


@pytest.mark.parametrize("mmap", [False, True])
def test_every_dtype_loads_and_saves_as_in_safetensors(tg, tmp_path, every_dtype, mmap):
    theirs, ours = tmp_path / "theirs.safetensors", tmp_path / "ours.safetensors"
    safetensors.torch.save_file(every_dtype, theirs, {"format": "pt"})
    assert_same(tg.torch.load_file(theirs, "cpu", mmap=mmap), safetensors.torch.load_file(theirs))
    assert_same(tg.torch.load(theirs.read_bytes()), every_dtype)
    tg.torch.save_file(every_dtype, ours, {"format": "pt"})
    assert ours.read_bytes() == theirs.read_bytes()


def test_dlpack_and_ml_dtypes(tg, tmp_path, every_dtype):
    del every_dtype["torch.float4_e2m1fn_x2"]
    safetensors.torch.save_file(every_dtype, tmp_path / "a.safetensors")
    model = tg.open(tmp_path / "a.safetensors")
    assert_same({name: torch.from_dlpack(tensor) for name, tensor in model.items()}, every_dtype)
    arrays = model.numpy()
    assert arrays["torch.bfloat16"].dtype == ml_dtypes.bfloat16
    for name, tensor in every_dtype.items():
        assert (f"torch.{arrays[name].dtype}", arrays[name].tobytes()) == (
            str(tensor.dtype),
            raw(tensor),
        )
    tg.numpy.save_file(arrays, tmp_path / "b.safetensors")
    assert (tmp_path / "a.safetensors").read_bytes() == (tmp_path / "b.safetensors").read_bytes()


def test_saves_views_that_safetensors_refuses(tg, tmp_path):
    base = torch.arange(12.0).reshape(3, 4).requires_grad_()
    conjugate = torch.tensor([1j]).conj()
    views = {"a": base, "tied": base, "t": base.T, "cell": base[:1, 2], "conj": conjugate}
    tg.torch.save_file(views, tmp_path / "a.safetensors")
    for name, tensor in safetensors.torch.load_file(tmp_path / "a.safetensors").items():
        assert torch.equal(tensor, views[name])


def test_safe_open_equals_the_reference(tg, tmp_path, every_dtype):
    path = tmp_path / "a.safetensors"
    safetensors.torch.save_file(every_dtype, path, {"a": "b"})
    with (
        tg.safe_open(path, framework="pt", device="cpu") as ours,
        safetensors.safe_open(path, "pt") as theirs,
    ):
        for method in ("keys", "metadata", "offset_keys"):
            assert getattr(ours, method)() == getattr(theirs, method)()
        for name in ("torch.bfloat16", "torch.int32"):
            mine, reference = ours.get_slice(name), theirs.get_slice(name)
            assert (mine.get_shape(), mine.get_dtype()) == (
                reference.get_shape(),
                reference.get_dtype(),
            )
            for index in (1, np.s_[:], np.s_[1:, :2], np.s_[..., ::2], (-1, 1), np.s_[:0]):
                assert_same(mine[index], reference[index])
        packed = ours.get_slice("torch.float4_e2m1fn_x2")
        assert_same(packed[1:], every_dtype["torch.float4_e2m1fn_x2"][1:])
        assert packed[:, 1:4].shape == (3, 3)


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("zipped", [False, True])
def test_load_equals_torch_load(tg, tmp_path, zipped, mmap):
    network = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3))
    optimizer = torch.optim.Adam(network.parameters())
    network(torch.randn(2, 3)).sum().backward()
    optimizer.step()
    flat = torch.arange(12, dtype=torch.bfloat16)
    checkpoint = {
        "model": network.state_dict(),
        "optimizer": optimizer.state_dict(),
        "views": [flat, flat[2:].view(2, 5).T, flat[1].expand(4), flat[:0]],
        "parameter": network[0].weight,
        "lazy": torch.tensor([1j]).conj(),
        "values": (torch.Size([2]), torch.float16, torch.device("cuda", 1), torch.__version__),
        "numpy": collections.OrderedDict(array=np.eye(2), loss=np.float64(0.5)),
    }
    torch.save(checkpoint, tmp_path / "a.pt", _use_new_zipfile_serialization=zipped)
    loaded = tg.torch.load(tmp_path / "a.pt", map_location="cpu", weights_only=True, mmap=mmap)
    assert_same(loaded, torch.load(tmp_path / "a.pt", weights_only=False))
    assert loaded["model"]._metadata == checkpoint["model"]._metadata
    network.load_state_dict(loaded["model"])
    optimizer.load_state_dict(loaded["optimizer"])
    whole, transposed, expanded, _ = loaded["views"]
    whole.fill_(7)
    assert transposed.stride() == (1, 5)
    assert transposed.eq(7).all() and expanded.eq(7).all()
    assert loaded["parameter"].data_ptr() == loaded["model"]["0.weight"].data_ptr()
    assert loaded["parameter"].is_leaf


@pytest.mark.parametrize(
    ("location", "device"),
    [
        ("meta", "meta"),
        ({"cpu": "meta"}, "meta"),
        ({"cuda:0": "cpu"}, "cpu"),
        (lambda s, _: s, "cpu"),
    ],
)
def test_map_location_and_file_objects(tg, location, device):
    file = io.BytesIO()
    torch.save(torch.ones(2), file)
    file.seek(0)
    assert tg.torch.load(file, location).device.type == device


def test_modules_and_meta_tensors_become_placeholders(tg, tmp_path):
    layer = torch.nn.Linear(2, 2)
    torch.save({"layer": layer, "meta": torch.eye(2, device="meta")}, tmp_path / "a.pt")
    with pytest.warns(tg.ModelWarning) as warned:
        loaded = tg.torch.load(tmp_path / "a.pt", profiles=False)
    assert len(warned) == 2
    assert loaded["layer"].type_name == "torch.nn.modules.linear.Linear"
    assert_same(loaded["layer"]._parameters["weight"], layer.weight)
    assert (type(loaded["meta"]), loaded["meta"].shape) == (tg.torch.Placeholder, (2, 2))


@pytest.mark.filterwarnings("ignore")
def test_sparse_and_quantized_tensors_stay_so(tg, tmp_path):
    torch.save(samples(), tmp_path / "a.pt")
    loaded = tg.torch.load(tmp_path / "a.pt")
    for name, want in torch.load(tmp_path / "a.pt").items():
        got = loaded[name]
        assert (got.layout, got.dtype) == (want.layout, want.dtype), name
        assert not want.is_quantized or got.qscheme() == want.qscheme(), name
        assert not want.is_sparse or got.is_coalesced() or not want.is_coalesced(), name
        assert_same_bits(plain(got), plain(want), name)


def test_a_huge_sparse_tensor_loads_and_a_false_claim_is_dropped(tg, tmp_path):
    tensor = torch.sparse_coo_tensor([[5, 5]], [1.0, 2.0], (1 << 50,), is_coalesced=True)
    torch.save(torch.nn.Parameter(tensor), tmp_path / "a.pt")
    loaded = tg.torch.load(tmp_path / "a.pt")
    assert loaded.requires_grad
    assert not loaded.is_coalesced()
    assert loaded.coalesce().values().tolist() == [3.0]


def test_a_damaged_storage_is_an_error(tg, tmp_path):
    torch.save(torch.full([64], 65, dtype=torch.uint8)[1:], tmp_path / "a.pt")
    with pytest.raises(tg.InvalidError) as caught:
        tg.torch.load((tmp_path / "a.pt").read_bytes().replace(b"A" * 64, b"B" * 64))
    assert caught.value.rule == "bad-crc"


def test_gpt2_gives_the_same_logits(tg, tmp_path, gpt2_folder):
    from transformers import GPT2LMHeadModel

    reference = GPT2LMHeadModel.from_pretrained(gpt2_folder).eval()
    torch.save(reference.transformer.state_dict(), tmp_path / "gpt2.pt")
    tokens = torch.tensor([[464, 2068, 7586, 21831]])
    want = reference(tokens).logits
    for path in (gpt2_folder / "model.safetensors", tmp_path / "gpt2.pt"):
        with torch.device("meta"):
            model = GPT2LMHeadModel(reference.config).eval()
        weights = tg.torch.load_file(path)
        assert not model.transformer.load_state_dict(
            weights, strict=False, assign=True
        ).missing_keys
        model.lm_head.weight = model.transformer.wte.weight
        assert torch.equal(model(tokens).logits, want)
    (tmp_path / "gpt2.pt").unlink()


OTHERS = "import torch, onnx, onnxruntime, ssl"


@pytest.mark.parametrize(
    "imports", [f"import tensorgate; {OTHERS}", f"{OTHERS}; import tensorgate"]
)
def test_imports_before_and_after_the_frameworks(site, tmp_path, imports):
    code = f"""{imports}
import hashlib, pathlib
torch.save({{"w": torch.ones(2)}}, "a.pt")
digest = hashlib.sha256(pathlib.Path("a.pt").read_bytes()).hexdigest()
assert tensorgate.check("a.pt", sha256=digest)
assert tensorgate.torch.load("a.pt")["w"].sum() == 2
model = onnx.parser.parse_model('''<ir_version: 8, opset_import: ["": 17]>
    g () => (float[2] y) <float[2] w = {{1, 2}}> {{ y = Neg(w) }}''').SerializeToString()
assert tensorgate.numpy.load(model)["w"].tolist() == [1, 2]
assert onnxruntime.InferenceSession(model).run(None, {{}})[0].tolist() == [-1, -2]
"""
    environment = os.environ | {"PYTHONPATH": site}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
