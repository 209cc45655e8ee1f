"""safetensors against its reference library, and conversion against transformers and ml_dtypes."""

import shutil

import ml_dtypes
import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from safetensors import deserialize
from safetensors.torch import load_file, save_file


@pytest.mark.parametrize(
    "repository", ["openai-community/gpt2", "sentence-transformers/all-MiniLM-L6-v2"]
)
def test_a_real_model_in_the_cache(tensorgate, repository):
    path = hf_hub_download(repository, "model.safetensors")
    assert tensorgate.check(path)["verdict"] == "ok"
    with open(path, "rb") as file:
        expected = dict(deserialize(file.read()))
    listed = tensorgate.tensors(path)
    assert listed.keys() == expected.keys()
    for name, tensor in expected.items():
        assert (listed[name]["dtype"], listed[name]["shape"]) == (tensor["dtype"], tensor["shape"])
        assert tensorgate.run("extract", path, name) == tensor["data"], name


def test_our_output_is_byte_identical(tensorgate, tmp_path):
    names = "bool uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32"
    names += " float64 complex64 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz"
    torch.manual_seed(0)
    tensors = {
        prefix + name: (torch.rand(shape) * 50).to(getattr(torch, name))
        for name in names.split()
        for prefix, shape in {"z": (3, 5), 'é"\\\n\x01\x7f😀': (), "A": (0, 2)}.items()
    }
    save_file(tensors, tmp_path / "theirs.safetensors", {"key é": "value\t"})
    # Through shards, so that the source's order is not simply kept.
    tensorgate.run(
        "convert",
        tmp_path / "theirs.safetensors",
        tmp_path / "s.safetensors",
        "--max-shard-size",
        "100",
    )
    tensorgate.run("convert", tmp_path / "s.safetensors.index.json", tmp_path / "ours.safetensors")
    assert (tmp_path / "ours.safetensors").read_bytes() == (
        tmp_path / "theirs.safetensors"
    ).read_bytes()


def test_transformers_loads_resharded_gpt2(tensorgate, gpt2_folder, tmp_path):
    from transformers import GPT2LMHeadModel

    tensorgate.run(
        "convert",
        gpt2_folder / "model.safetensors",
        tmp_path / "model.safetensors",
        "--max-shard-size",
        "200MB",
    )
    assert len(list(tmp_path.glob("model-*-of-*.safetensors"))) > 1
    shutil.copy(gpt2_folder / "config.json", tmp_path)
    tokens = torch.arange(100, 116)[None]
    with torch.no_grad():
        ours, theirs = (
            GPT2LMHeadModel.from_pretrained(folder)(tokens).logits
            for folder in (tmp_path, gpt2_folder)
        )
    assert torch.equal(ours, theirs)


def test_gpt2_streams_in_bounded_memory(tensorgate, gpt2_folder, tmp_path):
    source, output = gpt2_folder / "model.safetensors", tmp_path / "bf16.safetensors"
    assert tensorgate.peak_mib("check", source) < 32
    assert tensorgate.peak_mib("convert", source, output, "--dtype", "BF16") < 64
    converted = load_file(output)
    for name, tensor in load_file(source).items():
        assert torch.equal(converted[name], tensor.bfloat16()), name


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("F16", np.float16),
        ("BF16", ml_dtypes.bfloat16),
        ("F8_E4M3", ml_dtypes.float8_e4m3fn),
        ("F8_E5M2", ml_dtypes.float8_e5m2),
        ("F8_E4M3FNUZ", ml_dtypes.float8_e4m3fnuz),
        ("F8_E5M2FNUZ", ml_dtypes.float8_e5m2fnuz),
        ("F8_E8M0", ml_dtypes.float8_e8m0fnu),
    ],
)
def test_rounding_agrees_with_ml_dtypes(tensorgate, tmp_path, ours, theirs):
    tops = np.arange(1 << 20, dtype=np.uint32) << 12
    floats = np.concatenate([tops, tops + 1, tops + 0xFFF]).view(np.float32)
    if ours == "F8_E8M0":
        # ml_dtypes rounds F32's subnormals by their bits, not to the nearest power of two.
        floats = floats[~((floats > 0) & (floats < np.finfo(np.float32).tiny))]
    save_file({"x": torch.from_numpy(floats)}, tmp_path / "x.safetensors")
    got = np.frombuffer(
        tensorgate.run("extract", tmp_path / "x.safetensors", "x", "--dtype", ours), theirs
    )
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(
            got.astype(np.float32), floats.astype(theirs).astype(np.float32)
        )
