"""Random checkpoints: every name, dtype, shape and byte must agree with torch.load."""

import json
import os
import subprocess
import zipfile

import pytest
import safetensors
import torch
from random_checkpoint import Generator, describe, named_tensors

CHECKPOINTS = int(os.environ.get("CHECKPOINTS", "2000"))
BATCH = 100


def save(generator, path):
    value = generator.value()
    torch.serialization.set_crc32_options(generator.rng.random() < 0.9)
    try:
        torch.save(
            value,
            path,
            pickle_protocol=generator.protocol,
            _use_new_zipfile_serialization=generator.zipped,
        )
        has_crcs = torch.serialization.get_crc32_options()
    finally:
        torch.serialization.set_crc32_options(True)
    if generator.zipped and has_crcs and generator.rng.random() < 0.3:
        repack(generator.rng, path)


def repack(rng, path):
    with zipfile.ZipFile(path) as old:
        members = [(name, old.read(name)) for name in old.namelist()]
    # .format_version promises torch.load the order and spacing of its own writer.
    members = [member for member in members if not member[0].endswith(".format_version")]
    rng.shuffle(members)
    with zipfile.ZipFile(path, "w") as new:
        for name, data in members:
            new.writestr(name, data, rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))


def read_with_tensorgate(tensorgate, path, want):
    # safetensors has no C128, so those tensors are extracted one by one.
    wide = [name for name, (dtype, _, _) in want.items() if dtype == "C128"]
    output = path.with_suffix(".safetensors")
    tensorgate.run("convert", path, output, "--no-sync", *["--skip-unreadable"] * bool(wide))
    got = {
        name: (entry["dtype"], entry["shape"], bytes(entry["data"]))
        for name, entry in safetensors.deserialize(output.read_bytes())
    }
    listed = tensorgate.tensors(path) if wide else {}
    for name in wide:
        data = tensorgate.run("extract", "--", path, name)
        got[name] = (listed[name]["dtype"], listed[name]["shape"], data)
    return got


@pytest.mark.parametrize("first_seed", range(0, CHECKPOINTS, BATCH))
def test_random_checkpoints(tensorgate, tmp_path, first_seed):
    verdicts = {}
    tensors = 0
    for seed in range(first_seed, first_seed + BATCH):
        torch.manual_seed(seed)
        generator = Generator(seed)
        path = tmp_path / f"{seed}.pt"
        save(generator, path)
        loaded = torch.load(path, weights_only=False)
        want = {name: describe(tensor) for name, tensor in named_tensors(loaded)}
        got = read_with_tensorgate(tensorgate, path, want)
        assert sorted(got) == sorted(want), path
        assert [name for name in want if got[name] != want[name]] == [], path
        verdicts[str(path)] = "unsafe" if generator.foreign else "ok"
        tensors += len(want)
    assert tensors > BATCH

    # A profile would admit the modules that count as foreign here.
    command = [tensorgate.binary, "check", "--json", "--no-profiles", *verdicts]
    checked = subprocess.run(command, capture_output=True)
    reports = json.loads(checked.stdout)["files"]
    assert len(reports) == BATCH
    assert [report for report in reports if report["verdict"] != verdicts[report["path"]]] == []
