"""The benchmark's inputs: random weights in the shapes of real models."""

import itertools
import random
import string
import tarfile
from collections.abc import Callable
from pathlib import Path

import gguf
import numpy as np
import onnx
import torch
from safetensors.torch import save_file


def gpt2() -> dict[str, torch.Tensor]:
    """148 F32 tensors, 498 MB."""
    width = 768
    tensors = {"wte.weight": torch.randn(50257, width), "wpe.weight": torch.randn(1024, width)}
    modules: dict[str, tuple[int, ...]] = {"ln_f": (width,)}
    for block in range(12):
        modules |= {f"h.{block}.ln_{number}": (width,) for number in (1, 2)}
        for name, rows, columns in (
            ("attn.c_attn", 1, 3),
            ("attn.c_proj", 1, 1),
            ("mlp.c_fc", 1, 4),
            ("mlp.c_proj", 4, 1),
        ):
            modules[f"h.{block}.{name}"] = (rows * width, columns * width)
    for name, shape in modules.items():
        tensors |= {f"{name}.weight": torch.randn(shape), f"{name}.bias": torch.randn(shape[-1])}
    return tensors


def llm() -> dict[str, torch.Tensor]:
    """253 BF16 matrices, 8.0 GB, in the shapes of Qwen3 4B. Only the GPU's races use it."""
    width, hidden = 2560, 9728
    shapes = {"embed_tokens": (151_936, width)}
    layer = {"q": (4096, width), "k": (1024, width), "v": (1024, width), "o": (width, 4096)}
    layer |= {"gate": (hidden, width), "up": (hidden, width), "down": (width, hidden)}
    shapes |= {f"layers.{at}.{name}": shape for at in range(36) for name, shape in layer.items()}
    return {name: torch.randn(shape, dtype=torch.bfloat16) for name, shape in shapes.items()}


def experts() -> dict[str, torch.Tensor]:
    """50,000 BF16 tensors of 1 KiB."""
    places = itertools.product(range(50), range(250), ["gate", "up", "down", "scale"])
    name = "model.layers.{}.mlp.experts.{}.{}.weight"
    return {name.format(*place): torch.randn(16, 32, dtype=torch.bfloat16) for place in places}


def write_gguf(path: Path) -> None:
    """Qwen2 0.5B in Q4_0, with 151,936 tokens and as many merges."""
    tokens, width, hidden = 151_936, 896, 4864

    def word(longest: int) -> str:
        return "".join(
            random.choices(string.ascii_lowercase + "Ġ", k=min(random.randint(2, 10), longest))
        )

    writer = gguf.GGUFWriter(path, "qwen2")
    writer.add_token_list([word(10) for _ in range(tokens)])
    writer.add_token_types([1] * tokens)
    writer.add_token_merges([word(5) + " " + word(5) for _ in range(tokens)])
    names = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    rows = [width, 128, 128, width, hidden, hidden, width]
    matrices = [("token_embd", tokens, width, "Q8_0")]
    for block, (name, count) in itertools.product(range(24), zip(names, rows, strict=True)):
        matrices.append(
            (f"blk.{block}.{name}", count, hidden if name == "ffn_down" else width, "Q4_0")
        )
    for name, count, columns, type_name in matrices:
        kind = gguf.GGMLQuantizationType[type_name]
        row = gguf.quants.quantize(torch.randn(1, columns).numpy(), kind)
        writer.add_tensor(f"{name}.weight", np.repeat(row, count, axis=0), raw_dtype=kind)
    for step in (
        writer.write_header_to_file,
        writer.write_kv_data_to_file,
        writer.write_tensors_to_file,
        writer.close,
    ):
        step()


def write_onnx(path: Path) -> None:
    """A chain of 96 products with inline 1024 x 1024 weights, 403 MB."""
    model = onnx.helper.make_model(
        onnx.GraphProto(name="mlp"), ir_version=9, opset_imports=[onnx.helper.make_opsetid("", 17)]
    )
    for layer in range(96):
        model.graph.node.append(
            onnx.helper.make_node("MatMul", [f"x{layer}", f"w{layer}"], [f"x{layer + 1}"])
        )
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(torch.randn(1024, 1024).numpy(), f"w{layer}")
        )
    for values, name in (model.graph.input, "x0"), (model.graph.output, "x96"):
        values.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 1024]))
    onnx.save(model, path)


def write_tar(path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(workload(path.parents[1], "gpt2.pt"), "gpt2.pt")


WRITERS: dict[str, Callable[[Path], None]] = {
    "gpt2.safetensors": lambda path: save_file(gpt2(), path, {"format": "pt"}),
    "gpt2.pt": lambda path: torch.save(gpt2(), path),
    "gpt2.tar.gz": write_tar,
    "llm.safetensors": lambda path: save_file(llm(), path, {"format": "pt"}),
    "llm.pt": lambda path: torch.save(llm(), path),
    "experts.safetensors": lambda path: save_file(experts(), path, {"format": "pt"}),
    "experts.pt": lambda path: torch.save(experts(), path),
    "quantized.gguf": write_gguf,
    "mlp.onnx": write_onnx,
    "transposed_f32.pt": lambda path: torch.save(torch.randn(4096, 4096).T, path),
    "transposed_f16.pt": lambda path: torch.save(torch.randn(4096, 4096).half().T, path),
}


def workload(folder: Path, name: str) -> Path:
    """Writes the file unless it is there."""
    path = folder / name
    if not path.exists():
        torch.manual_seed(0)
        random.seed(0)
        partial = folder / "partial" / name
        partial.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[name](partial)
        partial.rename(path)
    return path
