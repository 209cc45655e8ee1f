"""GGUF against ggml, llama.cpp's tools, the `gguf` package and Jinja."""

import ctypes
import json
import random
import subprocess
import sys
from pathlib import Path

import gguf
import jinja2
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors import safe_open

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(sys.prefix)
GGML = ctypes.CDLL(str(PREFIX / "lib/libggml-base.so"))


def dequantizer(kind):
    return getattr(GGML, "dequantize_row_" + kind.name.lower().replace("_k", "_K"), None)


def ggml_values(tensor):
    if tensor.tensor_type.name in ("F32", "F16"):
        return tensor.data.ravel().astype(np.float32)
    values = np.empty(tensor.n_elements, np.float32)
    pointers = (ctypes.c_void_p(array.ctypes.data) for array in (tensor.data, values))
    dequantizer(tensor.tensor_type)(*pointers, ctypes.c_int64(values.size))
    return values


def bits(values):
    return np.where(np.isnan(values), np.float32("nan"), values).view(np.uint32)


def finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def assert_matches_ggml(tensorgate, opened, parts, output):
    report = tensorgate.check(opened)
    assert (report["verdict"], report["findings"]) == ("ok", [])
    tensors = [tensor for part in parts for tensor in gguf.GGUFReader(part).tensors]
    listed = [(name, row["dtype"]) for name, row in tensorgate.tensors(opened).items()]
    assert listed == [(tensor.name, tensor.tensor_type.name) for tensor in tensors]
    tensorgate.run("convert", "--no-sync", opened, output)
    with safe_open(output, "numpy") as converted:
        for tensor in tensors:
            ours = converted.get_tensor(tensor.name)
            assert list(ours.shape) == tensor.shape.tolist()[::-1]
            same = np.array_equal(bits(ours.ravel().astype(np.float32)), bits(ggml_values(tensor)))
            assert same, tensor.name
    output.unlink()
    return {dtype for _, dtype in listed}


@pytest.fixture(scope="module")
def gpt2_gguf(gpt2_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("gguf") / "gpt2.gguf"
    config = json.loads((gpt2_folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "gpt2")
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_ctx"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, config["n_layer"])
    with safe_open(gpt2_folder / "model.safetensors", "numpy") as weights:
        for name in sorted(weights.keys()):
            if name.endswith(".attn.bias"):
                continue
            values = weights.get_tensor(name)
            if values.ndim == 2 and name.startswith("h."):
                values = np.ascontiguousarray(values.T, np.float16)
            writer.add_tensor(names.get_name("transformer." + name, (".weight", ".bias")), values)
    finish(writer)
    yield path
    path.unlink()


@pytest.mark.parametrize(
    ("recipe", "dtype"), [("Q4_K_M", "Q4_K"), ("Q8_0", "Q8_0"), ("IQ4_XS", "IQ4_XS")]
)
def test_quantized_and_split_weights_match_ggml(tensorgate, gpt2_gguf, tmp_path, recipe, dtype):
    def llama(tool, *arguments):
        subprocess.run([PREFIX / "bin" / tool, *arguments], check=True, capture_output=True)

    whole, output = tmp_path / "whole.gguf", tmp_path / "out.safetensors"
    llama("llama-quantize", gpt2_gguf, whole, recipe)
    assert dtype in assert_matches_ggml(tensorgate, whole, [whole], output)
    assert tensorgate.peak_mib("convert", "--no-sync", whole, output) < 64
    output.unlink()

    llama(
        "llama-gguf-split",
        "--split-max-tensors",
        "60",
        "--no-tensor-first-split",
        whole,
        tmp_path / "set",
    )
    parts = sorted(tmp_path.glob("set-*.gguf"))
    assert len(parts) > 2
    assert_matches_ggml(tensorgate, parts[2], parts, output)

    merged = tmp_path / "merged.gguf"
    llama("llama-gguf-split", "--merge", parts[0], merged)
    assert tensorgate.check(merged)["findings"] == []
    for path in tmp_path.iterdir():
        path.unlink()


def test_random_blocks_of_every_type_match_ggml(tensorgate, tmp_path):
    path = tmp_path / "noise.gguf"
    writer = gguf.GGUFWriter(path, "noise")
    for kind in filter(dequantizer, gguf.GGMLQuantizationType):
        shape = 1024, 4 * gguf.GGML_QUANT_SIZES[kind][1]
        blocks = np.random.default_rng(kind).integers(0, 256, shape, np.uint8)
        writer.add_tensor(kind.name, blocks, raw_dtype=kind)
    finish(writer)
    compared = assert_matches_ggml(tensorgate, path, [path], tmp_path / "out.safetensors")
    # Older builds of ggml lack Q1_0.
    assert len(compared - {"Q1_0"}) >= 24


def test_codebooks_are_what_the_generator_writes():
    written = subprocess.check_output([sys.executable, ROOT / "tools/generate_codebooks.py"])
    assert written == (ROOT / "kernels/dequantize/codebooks.cc").read_bytes()


def write_template(path, template):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_chat_template(template)
    finish(writer)


def test_a_real_template_is_reported_and_kept(tensorgate, tmp_path):
    config = hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer_config.json")
    template = json.loads(Path(config).read_text())["chat_template"]
    path = tmp_path / "chat.gguf"
    write_template(path, template)
    assert [finding["rule"] for finding in tensorgate.check(path)["findings"]] == ["chat-template"]
    metadata = json.loads(tensorgate.run("inspect", "--json", path))["metadata"]
    assert metadata["tokenizer.chat_template"] == template


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
def test_the_lint_sees_code_where_jinja_does(tensorgate, tmp_path):
    pieces = [
        "{{", "}}", "{%", "%}", "{#", "#}", "{% raw %}", "{%- endraw +%}", "{% raw -%}", "'", '"',
        "\\", "{", "}", "-", " ", "{{ '", "' }}", "{{ {1: {2: 3}} ~ ", "x.__doc__",
        "{{ x.__doc__ }}",
    ]  # fmt: skip
    choose, environment, expected = random.Random(1), jinja2.Environment(), {}
    while len(expected) < 2000:
        template = "".join(choose.choices(pieces, k=6)) + "{{ x.__doc__ }}"
        template += "".join(choose.choices(pieces, k=2))
        try:
            reaches = environment.parse(template).find(jinja2.nodes.Getattr) is not None
        except jinja2.TemplateSyntaxError:
            continue
        path = tmp_path / f"{len(expected)}.gguf"
        write_template(path, template)
        expected[str(path)] = template, "unsafe" if reaches else "ok"
    done = subprocess.run([tensorgate.binary, "check", "--json", *expected], capture_output=True)
    verdicts = {report["path"]: report["verdict"] for report in json.loads(done.stdout)["files"]}
    assert {verdict for _, verdict in expected.values()} == {"ok", "unsafe"}
    assert [case for path, case in expected.items() if verdicts[path] != case[1]] == []
