"""Checkpoints of real size: GPT-2, and archives past the 2 GiB and 4 GiB marks of ZIP."""

import shutil
import zipfile

import pytest
import torch
from safetensors import safe_open
from transformers import GPT2LMHeadModel

GIB = 1 << 30


@pytest.fixture
def folder(tmp_path):
    """pytest would keep these gigabytes after the run."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("zipped", [True, False])
def test_gpt2_gives_the_same_logits(tensorgate, gpt2_folder, folder, zipped):
    original = GPT2LMHeadModel.from_pretrained(gpt2_folder)
    torch.save(original.state_dict(), folder / "gpt2.pt", _use_new_zipfile_serialization=zipped)
    assert tensorgate.check(folder / "gpt2.pt")["verdict"] == "ok"
    peak = tensorgate.peak_mib(
        "convert", folder / "gpt2.pt", folder / "model.safetensors", "--no-sync"
    )
    print(f"converting peaked at {peak:.1f} MiB")
    assert peak < 64

    shutil.copy(gpt2_folder / "config.json", folder)
    converted = GPT2LMHeadModel.from_pretrained(folder, use_safetensors=True)
    tokens = torch.arange(100, 50_000, 1999).unsqueeze(0)
    with torch.no_grad():
        assert torch.equal(converted(tokens).logits, original(tokens).logits)


def counting(path, length):
    """Numbers that never repeat, in a file so that they need no memory."""
    tensor = torch.from_file(str(path), shared=True, size=length // 8, dtype=torch.int64)
    return torch.arange(length // 8, out=tensor)


@pytest.mark.parametrize(
    "sizes", [(GIB * 9 // 2, GIB // 2), (GIB * 5 // 2, 1024)], ids=["5GiB", "2.5GiB"]
)
def test_large_checkpoint(tensorgate, folder, sizes):
    big, after = (counting(folder / str(size), size) for size in sizes)
    state = {"big": big, "after": after, "far_view": big[-6000:].view(60, 100).t()}
    path = folder / "large.pt"
    torch.save(state, path)
    assert tensorgate.check(path)["findings"] == []

    # Appending makes Python rewrite the directory, with ZIP64 fields from 2 GiB on.
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("large/metadata.json", '{"run": 1}')
    output = folder / "large.safetensors"
    assert tensorgate.peak_mib("convert", path, output, "--no-sync") < 64
    assert tensorgate.check(path)["verdict"] == "ok"
    path.unlink()
    with safe_open(output, "pt") as converted:
        assert sorted(converted.keys()) == sorted(state)
        for name, tensor in state.items():
            assert torch.equal(converted.get_tensor(name), tensor), name
