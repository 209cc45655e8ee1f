"""The files beside a model: code, configurations, templates, and what only looks like a model."""

import gzip
import json
import zlib

import pytest
from gate import ONES, RUNS_CODE, RUNS_CODE_AS_TEXT, Checked, npz, safetensors, sha256, write

MODEL = {"model.safetensors": safetensors()}
APPLE_DOUBLE = b"\0\5\26\7\0\2\0\0Mac OS X        " + bytes(4000)
SITE = ".venv/lib/python3.12/site-packages/"


def rules_of(folder, name, content):
    if not isinstance(content, bytes):
        content = json.dumps(content).encode()
    return Checked(write(folder, MODEL | {name: content})).rules.get(name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("modeling.py", b"import torch\n"),
        ("kernels.cpython-312-x86_64-linux-gnu.so", b"\x7fELF"),
        ("config.json", {"auto_map": {"AutoModel": "modeling.Model"}}),
        ("config.json", b'{"limit": Infinity, "text": {"auto\\u005Fmap" : {}}}'),
        ("tokenizer_config.json", {"auto_map": []}),
        ("config.json", {"custom_pipelines": {}}),
        ("config.json", {"text_config": {"_attn_implementation": "owner/kernel"}}),
        ("adapter_config.json", {"auto_mapping": {"parent_library": "mine"}}),
        ("adapter_config.json", {"megatron_core": "mine"}),
        ("modules.json", [{"path": "", "type": "mine.Module"}]),
        ("model_index.json", {"unet": ["os", "getcwd"]}),
        ("router_config.json", {"types": {"query_0": "mine.Module"}}),
        ("wordembedding_config.json", {"tokenizer_class": "mine.Tokenizer"}),
        (SITE + "precedence.pth", b"import os; os.getcwd()\n"),
        ("hook.pth", "#\u2028import os\n".encode()),
        ("config.json", {"sentence_transformers": {"activation_fn": "torch.get_num_threads"}}),
        ("hook.pth", b"# Starts the hook.\r\nimport\tos\r\n"),
    ],
)
def test_remote_code_is_a_warning(tmp_path, name, content):
    assert rules_of(tmp_path, name, content) == ["remote-code"]
    assert (Checked(tmp_path).exit, Checked(tmp_path, ".", "--strict").exit) == (0, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.json", {"note": "auto_map", "other": '"auto_map": 1'}),
        ("config.json", {"_name_or_path": "/data/run", "attn_implementation": "sdpa"}),
        ("vocab.json", {"auto_map": 7}),
        ("tokenizer_config.json", {"tokenizer_file": "/data/tokenizer.json", "init_inputs": []}),
        ("tokenizer_config.json", {"fast_tokenizer_files": ["tokenizer.4.0.json"], "a": "/"}),
        ("tokenizer_config.json", {"chat_template": None, "unk_token": "__class__"}),
        ("adapter_config.json", {"megatron_core": "megatron.core", "auto_mapping": None}),
        ("modules.json", [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]),
        ("model_index.json", {"_diffusers_version": "0.43.0", "a": ["stable_diffusion", "A"]}),
        ("._model.safetensors", APPLE_DOUBLE),
        ("._saved_model.pb", APPLE_DOUBLE),
        ("._modeling.py", APPLE_DOUBLE),
        (SITE + "editable.pth", b"src\n"),
        (SITE + "easy-install.pth", b""),
        ("paths.pth", b"/srv/src\n../lib\nC:\\lib\n"),
        (".gitignore", b"checkpoints\n*.pyc\n.env\n"),
        ("config.json", {"activation_function": "torch.nn.modules.activation.Tanh"}),
        ("tokenizer_config.json", {"vocab": ["..", "/"], "merges_file": None, "vocab_file": ""}),
        ("tokenizer_config.json", {"mecab_kwargs": {"mecab_option": "-Owakati"}}),
        ("tokenizer_config.json", {"gguf_file": "model.gguf", "name_or_path": "/data/run"}),
        ("tokenizer.json", {"model": {"vocab": {"vocab": 0, "auto_map": 1, "init_inputs": 2}}}),
        ("tokenizer.json", {"model": {"vocab": [["vocab", 0], ["../", 1]]}}),
        ("router_config.json", {"types": {"query_0": "sentence_transformers.models.Dense"}}),
        ("model_index.json", {"_class_name": "DDPMPipeline", "_name_or_path": "/data/run"}),
        ("tokenizer.jsonl", {"vocab": "words"}),
        ("config.json", {"backbone": "resnet50", "vocab": "words"}),
        ("LICENSE", b"Format: free text\ncopy\nit\nNow and then\n"),
        ("changelog.gz", gzip.compress(b"Version 2\n. Fixed a bug.\n")),
        ("device.txt", b"cuda\n"),
        ("labels.txt.gz", gzip.compress(b"cat\ndog\nfish\n")),
        (".cache/huggingface/download/a.metadata", b"c" + b"0" * 39 + b"\nabc\n1.5\n"),
    ],
)
def test_an_ordinary_companion_is_skipped(tmp_path, name, content):
    assert rules_of(tmp_path, name, content) is None
    assert Checked(tmp_path, ".", "--strict").exit == 0


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("._model.pt", RUNS_CODE, "pickle-dangerous-global"),
        ("._model.h5", APPLE_DOUBLE[:512] + b"\x89HDF\r\n\x1a\n", "truncated"),
        ("._model.keras", APPLE_DOUBLE + npz(w=ONES), "unknown-format"),
        ("words.gz", gzip.compress(b"N." + RUNS_CODE_AS_TEXT), "pickle-dangerous-global"),
        ("model.pt", APPLE_DOUBLE, "unknown-format"),
        ("model.pth", b"Entry not found\n", "error-text"),
        ("model.pth", b"", "empty-file"),
        (SITE + "a.pth", RUNS_CODE_AS_TEXT, "pickle-dangerous-global"),
        (SITE + "a.pth", b"cmine\nname\n", "pickle-global"),
        (".cache/huggingface/download/a.metadata", RUNS_CODE_AS_TEXT, "pickle-dangerous-global"),
        ("a.mlmodelc/model.mil", b"program(1.0)\n", "unsupported-format"),
        ("a.caffemodel", b"\x0a\x03net", "unsupported-format"),
        ("a.mnn", b"\x20\0\0\0\0\0\0\1", "unsupported-format"),
        ("state/_CHECKPOINT_METADATA", b'{"item_handlers": {}}', "unsupported-format"),
    ],
)
def test_a_name_clears_nothing(tmp_path, name, content, rule):
    assert rule in rules_of(tmp_path, name, content)
    assert Checked(tmp_path).exit != 0


@pytest.mark.parametrize("compress", [gzip.compress, zlib.compress])
@pytest.mark.parametrize(
    "words", [b"ccolorsys\nONE_THIRD\n.", b"ccolorsys.no such part\nx\n0N.", b"N.cthis\ns\n"]
)
@pytest.mark.parametrize("name", ["model.pkl.lzma", "model.sav", "model.pt.gz", "model.bin"])
def test_compressed_words_count_under_a_name_that_is_unpickled(tmp_path, name, words, compress):
    assert rules_of(tmp_path, "words.gz", compress(words)) is None
    assert "pickle-global" in rules_of(tmp_path, name, compress(words))


@pytest.mark.parametrize("path", ["../outside/a.json", "/outside/a.json", "a/../../b"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tokenizer_config.json", '{"a": NaN, "fast_tokenizer_\\u0066iles": ["a", "PATH"]}'),
        ("tokenizer_config.json", '{"fast_tokenizer_files": [{"a": 1}, "PATH"]}'),
        ("config.json", '{"configuration_files": ["PATH"]}'),
        ("config.json", '{"transformers_weights": "PATH"}'),
        ("tokenizer_config.json", '{"fast_tokenizer_files": {"PATH": 0}}'),
        ("tokenizer_config.json", '{"gguf_file": "PATH"}'),
        ("modules.json", '[{"path": ""}, {"path": "PATH"}]'),
    ],
)
def test_a_path_in_a_configuration_must_stay_in_the_folder(tmp_path, name, content, path):
    escaped = path.replace(".", "\\u002e").replace("/", "\\/")
    assert rules_of(tmp_path, name, content.replace("PATH", escaped).encode()) == ["unsafe-path"]


@pytest.mark.parametrize("key", ["_class_name", "unet"])
def test_a_pipeline_may_not_name_code_outside_the_folder(tmp_path, key):
    assert rules_of(tmp_path, "model_index.json", {key: ["/outside/a", "A"]}) == ["unsafe-path"]


@pytest.mark.parametrize("name", ["KandinskyCombinedPipeline", "StableCascadeDecoderPipeline"])
def test_a_pipeline_that_loads_a_prior_is_reported(tmp_path, name):
    assert rules_of(tmp_path, "model_index.json", {"_class_name": name}) == ["base-model"]


@pytest.mark.parametrize("path", ["../outside/a.txt", "/outside/a.txt", "in_working_folder.txt"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tokenizer_config.json", '{"init_inputs": ["PATH"]}'),
        ("tokenizer_config.json", '{"init_inputs": {"PATH": 0}}'),
        ("tokenizer_config.json", '{"vocab" : "PATH"}'),
        ("tokenizer_config.json", '{"merges_file": "PATH"}'),
        ("tokenizer_config.json", '{"mecab_kwargs": {"mecab_option": "--dicdir PATH"}}'),
        ("tokenizer_config.json", '{"sudachi_kwargs": {"sudachi_config_path": "PATH"}}'),
        ("special_tokens_map.json", '{"tokenizer_file": "PATH"}'),
        ("special_tokens_map.json", '{"source_spm": "PATH"}'),
        ("special_tokens_map.json", '{"name_or_path": "PATH"}'),
        ("sentence_bert_config.json", '{"tokenizer_args": {"vocab_file": "PATH"}}'),
        ("tokenizer.json", '{"model": {"vocab": {}, "voc\\u0061b":\n"PATH"}}'),
        ("sentence_bert_config.json", '{"model_args": {"gguf_file": "PATH"}}'),
        ("tokenizer.json", '{"model": {"vocab": {}, "vocab"\t: "PATH"}}'),
        ("tokenizer.4.0.json.txt", '{"model": {"vocab": "PATH"}}'),
        ("tokenizer.4.0.json/words", '{"model": {"vocab": "PATH"}}'),
    ],
)
def test_a_tokenizer_may_be_given_no_file(tmp_path, name, content, path):
    assert set(rules_of(tmp_path, name, content.replace("PATH", path).encode())) == {"unsafe-path"}


@pytest.mark.parametrize(
    ("base", "rule"),
    [("owner/base", "base-model"), ("/data/base", "base-model"), ("../base", "unsafe-path")],
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("adapter_config.json", '{"base_model_name_or_path": "BASE"}'),
        ("adapter_config.json", '{"adapters": {"first": "BASE"}}'),
        ("sentence_bert_config.json", '{"tokenizer_name_or_path": "BASE"}'),
        ("processor_config.json", '{"audio_tokenizer": {"audio_tokenizer_name_or_path": "BASE"}}'),
        ("preprocessor_config.json", '{"repo_path": "BASE"}'),
        ("preprocessor_config.json", '{"class_info_file": "BASE"}'),
        ("config.json", '{"backbone": "BASE"}'),
        ("adapter_config.json", '{"prompt_tuning_init_state_dict_path": "BASE"}'),
        ("modular_model_index.json", '{"a": [{"pretrained_model_name_or_path": "BASE"}]}'),
    ],
)
def test_another_model_that_is_loaded_too_is_reported(tmp_path, name, content, base, rule):
    assert rules_of(tmp_path, name, content.replace("BASE", base).encode()) == [rule]


@pytest.mark.parametrize(
    ("name", "holding"),
    [
        ("chat_template.jinja", str.encode),
        ("additional_chat_templates/tools.jinja", str.encode),
        ("chat_template.json", lambda text: {"chat_template": text}),
        ("tokenizer_config.json", lambda text: {"chat_template": text}),
        ("tokenizer_config.json", lambda text: {"chat_template": {"default": text}}),
        (
            "processor_config.json",
            lambda text: {"chat_template": [{"name": "a", "template": text}]},
        ),
    ],
)
def test_a_chat_template_is_noted_and_linted(tmp_path, name, holding):
    harmless = '{{ "\U0001f917\n" + messages[0].content }}'
    assert rules_of(tmp_path, name, holding(harmless)) == ["chat-template"]
    result = Checked(tmp_path, ".", "--strict")
    assert result.exit == 0
    assert sha256(harmless.encode()) in result.files[name]["findings"][0]["message"]
    assert "unsafe-template" in rules_of(tmp_path, name, holding('{{ "".__class__ }}'))
