"""Checkpoints that torch.distributed.checkpoint wrote."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.distributed.checkpoint as dcp
from safetensors.torch import load_file
from torch.distributed.checkpoint._extension import ZStandard

# Run once for each rank. The ranks meet through a file and talk over loopback.
RANK = """
import sys, torch, torch.distributed as dist, torch.distributed.checkpoint as dcp
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
rank, folder = int(sys.argv[1]), sys.argv[2]
dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2)
mesh = init_device_mesh("cpu", (2,))
whole = torch.load(f"{folder}/whole.pt")
places = {"rows": Shard(0), "columns": Shard(1), "middle": Shard(1), "one_row": Shard(0)}
state = {k: distribute_tensor(v, mesh, [places.get(k, Replicate())]) for k, v in whole.items()}
dcp.save({"model": state, "step": 7}, checkpoint_id=f"{folder}/together")
dcp.save({"model": state}, checkpoint_id=f"{folder}/apart", use_collectives=False)
dcp.save({"only": whole["rows"]}, checkpoint_id=f"{folder}/idle_rank")
dist.destroy_process_group()
"""


def report(tensorgate, path):
    done = subprocess.run([tensorgate.binary, "check", "--json", path], capture_output=True)
    return json.loads(done.stdout)["files"]


def converted(tensorgate, source, *options):
    target = source.parent / "out.safetensors"
    target.unlink(missing_ok=True)
    tensorgate.run("convert", source, target, *options)
    return load_file(target)


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    torch.manual_seed(0)
    whole = {
        "rows": torch.randn(301, 700),
        "columns": torch.randn(700, 301).bfloat16(),
        "middle": torch.randint(0, 99, (4, 5, 6)),
        "one_row": torch.randn(1, 3),
        "copied": torch.randn(3) > 0,
    }
    torch.save(whole, folder / "whole.pt")
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    ranks = [
        subprocess.Popen([sys.executable, "-c", RANK, str(rank), folder], env=environment)
        for rank in (0, 1)
    ]
    assert [rank.wait(timeout=300) for rank in ranks] == [0, 0]
    return folder, whole


def test_two_ranks_give_the_whole_tensors(tensorgate, two_ranks):
    folder, whole = two_ranks
    assert tensorgate.check(folder / "together")["findings"] == []
    assert tensorgate.check(folder / "idle_rank")["findings"] == []
    assert_same(converted(tensorgate, folder / "together", "--key", "model"), whole)


def test_ranks_that_saved_apart_are_unchecked(tensorgate, two_ranks):
    files = report(tensorgate, two_ranks[0] / "apart")
    assert [file["verdict"] for file in files] == ["unchecked", "unchecked"]


def test_a_data_file_alone_is_not_called_damaged(tensorgate, two_ranks):
    (file,) = report(tensorgate, two_ranks[0] / "together/__0_0.distcp")
    assert [finding["rule"] for finding in file["findings"]] == ["unknown-archive"]


@pytest.mark.parametrize(
    "options",
    [{}, {"thread_count": 3}, {"single_file_per_rank": False}, {"_extensions": "zstd"}],
    ids=str,
)
def test_training_state_in_every_layout(tensorgate, tmp_path, options):
    if "_extensions" in options:
        pytest.importorskip("zstandard")
        options = {"_extensions": [ZStandard()]}
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 2), torch.nn.BatchNorm2d(4))
    model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(2, 3, 4, 4)).sum().backward()
    optimizer.step()
    state = {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "empty": torch.zeros(0, 3),
        "random": np.random.RandomState(0).get_state(),
        "buffer": b"ab",
    }
    folder = tmp_path / "checkpoint"
    dcp.save(state, storage_writer=dcp.FileSystemWriter(folder, **options))
    assert tensorgate.check(folder)["findings"] == []
    tensors = converted(tensorgate, folder)
    assert_same({key: tensors[f"model.{key}"] for key in state["model"]}, state["model"])
    assert_same(tensors["optimizer.state.0.exp_avg"], optimizer.state[model[0].weight]["exp_avg"])
    assert (tensors["random.1"].numpy() == state["random"][1]).all()
    metadata = json.loads(tensorgate.run("inspect", "--json", folder))["metadata"]
    assert "0.001" in json.dumps(metadata)


def test_no_order_of_sizes_looks_like_a_hidden_archive(tensorgate, tmp_path):
    """The last save's offsets land on every part of the saves before it."""
    for size in range(1, 1700, 7):
        state = {"a": torch.zeros(1), "b": torch.zeros(1), "c": torch.zeros(size, dtype=torch.int8)}
        dcp.save({"step": 1, **state}, checkpoint_id=tmp_path / str(size))
    assert {file["verdict"] for file in report(tensorgate, tmp_path)} == {"ok"}


class RunsCode:
    def __reduce__(self):
        return os.getcwd, ()


def test_torch_runs_the_code_in_an_item_that_is_no_tensor(tensorgate, tmp_path):
    dcp.save({"w": torch.ones(2), "x": RunsCode()}, checkpoint_id=tmp_path)
    state = {"x": None}
    dcp.load(state, checkpoint_id=tmp_path)
    assert state["x"] == os.getcwd()
    assert [file["verdict"] for file in report(tensorgate, tmp_path)] == ["unsafe"]
