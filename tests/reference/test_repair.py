"""Cleaned repositories in transformers, diffusers and peft, and written GGUF in llama.cpp."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import diffusers
import peft
import pytest
import safetensors.torch
import sentence_transformers
import tiny_folders
import torch
import transformers
from huggingface_hub import snapshot_download

TOOLS = Path(sys.prefix) / "bin"
TEMPLATE = "tokenizer.chat_template"


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))


def load(auto, folder, **options):
    model, loading = auto.from_pretrained(folder, output_loading_info=True, **options)
    assert not any(loading.values()), loading
    return model


def assert_same_weights(a, b):
    torch.testing.assert_close(a.state_dict(), b.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("flags", [[], ["--max-shard-size", "100MB"]])
@pytest.mark.parametrize(
    ("name", "auto"),
    [
        ("distilbert/distilgpt2", transformers.AutoModelForCausalLM),
        ("google-t5/t5-small", transformers.AutoModelForSeq2SeqLM),
        ("google/flan-t5-small", transformers.AutoModelForSeq2SeqLM),
        ("distilbert/distilbert-base-uncased", transformers.AutoModelForMaskedLM),
    ],
)
def test_a_real_repository_gives_the_same_logits(tensorgate, tmp_path, name, auto, flags):
    patterns = ["*.json", "*.txt", "*.model", "model.safetensors"]
    snapshot = snapshot_download(name, allow_patterns=patterns, ignore_patterns="*/*")
    old, new = tmp_path / "old", tmp_path / "new"
    shutil.copytree(snapshot, old, ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(auto.from_pretrained(snapshot).state_dict(), old / "pytorch_model.bin")
    tensorgate.run("convert", old, new, *flags)
    tensorgate.run("check", "--strict", new)
    assert size_of(new) <= size_of(old)
    inputs = dict(transformers.AutoTokenizer.from_pretrained(new)("A gate", return_tensors="pt"))
    if "t5" in name:
        inputs["decoder_input_ids"] = inputs["input_ids"]
    assert torch.equal(load(auto, old)(**inputs).logits, load(auto, new)(**inputs).logits)
    shutil.rmtree(tmp_path)


class Planted:
    def __reduce__(self):
        return os.getcwd, ()


def test_the_readme_shows_real_output(tensorgate, tmp_path):
    kept = ["config.json", "tokenizer.json"]
    snapshot = Path(
        snapshot_download("distilbert/distilgpt2", allow_patterns=[*kept, "model.safetensors"])
    )
    (download := tmp_path / "download").mkdir()
    for name in kept:
        shutil.copy(snapshot / name, download)
    model = transformers.AutoModelForCausalLM.from_pretrained(snapshot)
    torch.save(model.state_dict(), download / "pytorch_model.bin")
    torch.save({"lr": 1e-4, "hook": Planted()}, download / "training_args.bin")
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    steps = readme.split("```console\n")[1].split("```")[0].split("$ tensorgate ")[1:]
    assert len(steps) == 2
    for step in steps:
        arguments, shown = step.split("\n", 1)
        command = [tensorgate.binary, *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.split() == shown.split()


SMALL = {"vocab_size": 32, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
SMALL |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}


@pytest.mark.parametrize("tie", [True, False, None])
@pytest.mark.parametrize(
    "name",
    [
        "AlbertForMaskedLM",
        "BartForConditionalGeneration",
        "BertForPreTraining",
        "BloomForCausalLM",
        "DebertaV2ForMaskedLM",
        "Gemma2ForCausalLM",
        "GPTNeoXForCausalLM",
        "LlamaForCausalLM",
        "MarianMTModel",
        "MT5ForConditionalGeneration",
        "OPTForCausalLM",
        "RobertaForMaskedLM",
        "T5EncoderModel",
    ],
)
def test_what_is_left_out_is_tied_again(tensorgate, tmp_path, name, tie):
    model_class = getattr(transformers, name)
    settings = SMALL | ({"num_key_value_heads": 2} if name.startswith("Gemma") else {})
    settings |= {"decoder_attention_heads": 2, "decoder_layers": 1} if name[:3] in "BarMar" else {}
    settings |= {} if tie is None else {"tie_word_embeddings": tie}
    model = model_class(model_class.config_class(**settings))
    old, new = tmp_path / "old", tmp_path / "new"
    model.config.save_pretrained(old)
    if tie is None:
        config = json.loads((old / "config.json").read_text())
        config.pop("tie_word_embeddings", None)
        (old / "config.json").write_text(json.dumps(config))
    torch.save(model.state_dict(), old / "pytorch_model.bin")
    tensorgate.run("convert", old, new)
    assert_same_weights(model, load(model_class, new))
    if tie is not False:
        storages = {tensor.data_ptr() for tensor in model.state_dict().values()}
        assert len(tensorgate.tensors(new / "model.safetensors")) == len(storages)


def pickle_weights(folder, variant=""):
    for path in list(folder.rglob("*.safetensors")):
        stem = "pytorch_model" if path.stem == "model" else path.stem
        torch.save(safetensors.torch.load_file(path), path.with_name(f"{stem}{variant}.bin"))
        path.unlink()


def cleaned(tensorgate, folder, variant=""):
    old, new = folder.with_name("old"), folder.with_name("new")
    pickle_weights(shutil.copytree(folder, old), variant)
    tensorgate.run("convert", old, new, "--max-shard-size", 64)
    assert not list(new.rglob("*.bin"))
    return new


@pytest.mark.parametrize("variant", [None, "fp16"])
def test_a_pipeline_loads(tensorgate, tmp_path, variant):
    tiny_folders.save_pipeline(tmp_path / "saved")
    new = cleaned(tensorgate, tmp_path / "saved", f".{variant}" if variant else "")
    assert len(list(new.glob("unet/*.safetensors"))) > 1
    assert_same_weights(
        diffusers.DDPMPipeline.from_pretrained(tmp_path / "saved").unet,
        diffusers.DDPMPipeline.from_pretrained(new, variant=variant, use_safetensors=True).unet,
    )


def test_a_variant_of_a_transformer_loads(tensorgate, tmp_path):
    tiny_folders.save_language_model(tmp_path / "saved")
    auto = transformers.AutoModelForCausalLM
    new = cleaned(tensorgate, tmp_path / "saved", ".fp16")
    assert_same_weights(load(auto, tmp_path / "saved"), load(auto, new, variant="fp16"))


def test_an_adapter_loads(tensorgate, tmp_path):
    tiny_folders.save_adapter(tmp_path / "saved")
    folders = tmp_path / "saved", cleaned(tensorgate, tmp_path / "saved")
    assert_same_weights(*map(peft.AutoPeftModel.from_pretrained, folders))


def test_a_sentence_model_loads(tensorgate, tmp_path):
    tiny_folders.save_sentence_model(tmp_path / "saved")
    folders = tmp_path / "saved", cleaned(tensorgate, tmp_path / "saved")
    assert_same_weights(*(sentence_transformers.SentenceTransformer(str(f)) for f in folders))


def tool(name, *arguments):
    command = [TOOLS / name, *map(str, arguments)]
    environment = os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}"}
    return subprocess.run(command, capture_output=True, check=True, env=environment).stdout


@pytest.fixture(scope="module")
def quantized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    snapshot = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        allow_patterns=["*.json", "model.safetensors"],
        ignore_patterns="*/*",
    )
    tool("python", TOOLS / "convert_hf_to_gguf.py", snapshot, "--outfile", folder / "f16.gguf")
    tool("llama-quantize", folder / "f16.gguf", folder / "q4.gguf", "Q4_K_M")
    return folder / "q4.gguf"


def completion(path):
    text = tool("llama-simple", "-m", path, "-n", 8, "The gate is")
    assert len(text.split()) > 4
    return text


def test_one_conversion_mends_a_template(tensorgate, quantized, tmp_path):
    bad, mended = tmp_path / "bad.gguf", tmp_path / "mended.gguf"
    (tmp_path / "t").write_bytes(tensorgate.run("inspect", quantized, "--get", TEMPLATE))
    tensorgate.run("convert", quantized, bad, "--set", TEMPLATE + "={{ ''.__class__ }}")
    assert json.loads(tensorgate.run("inspect", "--json", bad))["verdict"] == "unsafe"
    tensorgate.run("convert", bad, mended, "--set-file", f"{TEMPLATE}={tmp_path / 't'}")
    assert mended.read_bytes() == quantized.read_bytes()
    tensorgate.run("convert", bad, mended, "--remove", TEMPLATE, "--set", "general.alignment=64")
    tensorgate.run("check", "--strict", mended)
    tensorgate.run("diff", bad, mended)
    assert completion(mended) == completion(quantized)


@pytest.mark.parametrize("size", ["31M", "50M"])
def test_splitting_and_merging_write_llama_cpps_bytes(tensorgate, quantized, tmp_path, size):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    tool("llama-gguf-split", "--split-max-size", size, quantized, theirs / "m")
    tensorgate.run("convert", quantized, ours / "m.gguf", "--max-shard-size", size)
    first = min(os.listdir(ours))
    tool("llama-gguf-split", "--merge", ours / first, theirs / "whole.gguf")
    assert tensorgate.peak_mib("convert", theirs / first, ours / "whole.gguf") < 64
    assert sorted(os.listdir(ours)) == sorted(os.listdir(theirs))
    for name in os.listdir(ours):
        assert (ours / name).read_bytes() == (theirs / name).read_bytes(), name
    assert completion(ours / first) == completion(quantized)
