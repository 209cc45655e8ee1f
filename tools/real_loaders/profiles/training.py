"""What training leaves behind: arguments, configurations, modules and exported programs."""

import io
import pickle
from pathlib import Path
from typing import Any

import torch
import torch.distributed.checkpoint as dcp
import transformers
import trl
from lightning.fabric.utilities.data import AttributeDict
from omegaconf import IntegerNode, OmegaConf, StringNode
from torch import nn
from torch.distributed.checkpoint._extension import ZStandard


class Branching(nn.Module):  # type: ignore[misc]
    """Exports to a graph with a constant, a subgraph and symbolic sizes."""

    def __init__(self) -> None:
        super().__init__()
        self.layer = nn.Linear(4, 4)
        self.scale = torch.ones(4)

    def forward(self, x: Any, *, shift: Any) -> Any:
        with torch.no_grad():
            scaled = x * self.scale
        first, second = self.layer(scaled).reshape(x.shape[0] * 2, 2).chunk(2, 1)
        return {"sum": first + second, "shift": torch.einsum("i->i", shift)}


def modules() -> dict[str, Any]:
    layer = nn.TransformerEncoderLayer(4, 2, 4)
    return {
        "sequential": nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU(), nn.Dropout()),
        "convolution": nn.Sequential(nn.Conv2d(1, 2, 1), nn.MaxPool2d(2), nn.Flatten()),
        "recurrent": nn.ModuleDict({"a": nn.LSTM(2, 2), "b": nn.Embedding(3, 2)}),
        "encoder": nn.TransformerEncoder(layer, 1, enable_nested_tensor=False),
        "parameters": nn.ParameterList([torch.ones(2)]),
    }


def write_arguments(folder: Path) -> None:
    classes = [transformers.TrainingArguments, transformers.Seq2SeqTrainingArguments]
    for kind in [*classes, trl.SFTConfig, trl.DPOConfig, trl.GRPOConfig]:
        arguments = kind("out", use_cpu=True, bf16=False, report_to="none")
        torch.save(arguments, folder / f"{kind.__name__}.bin")
    configuration = OmegaConf.create(
        {"rate": 0.1, "sizes": [1, {"a": None}], "same": "${rate}", "path": Path("a"), "raw": b"a"}
    )
    configuration.update(count=IntegerNode(1), name=StringNode("run-${count}"))
    (folder / "omegaconf.pkl").write_bytes(pickle.dumps(configuration))
    saved = {"hyper_parameters": AttributeDict(configuration=configuration), "w": torch.ones(2)}
    torch.save(saved, folder / "lightning.ckpt")


def write_programs(folder: Path) -> None:
    sequential = modules()["sequential"].eval()
    torch.export.save(torch.export.export(sequential, (torch.ones(2, 4),)), folder / "static.pt2")
    shapes = {"x": {0: torch.export.Dim("batch")}, "shift": None}
    program = torch.export.export(
        Branching(), (torch.ones(3, 4),), {"shift": torch.ones(2)}, dynamic_shapes=shapes
    )
    torch.export.save(program, folder / "dynamic.pt2")
    state = {"model": sequential.state_dict(), "step": 3, "groups": [{"betas": (0.9, 0.99)}]}
    dcp.save(state, checkpoint_id=folder / "distributed")
    writer = dcp.FileSystemWriter(folder / "distributed_zstd", _extensions=[ZStandard()])
    dcp.save(state, storage_writer=writer)

    holder = nn.Module()
    holder.register_parameter("a|weight", nn.Parameter(torch.ones(2)))
    holder.register_buffer("steps", torch.ones(1))
    buffer = io.BytesIO()
    torch.jit.save(torch.jit.script(holder), buffer)
    (folder / "rust_model.ot").write_bytes(buffer.getvalue())


def write(folder: Path) -> None:
    write_arguments(folder)
    write_programs(folder)
    for name, module in modules().items():
        torch.save(module, folder / f"{name}.pt")
