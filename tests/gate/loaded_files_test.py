"""Configurations and tokenizers must be whole and well-formed, and programs are reported."""

import io
import json
import random
import tarfile
import zipfile
from pathlib import Path

import pytest
from gate import LFS_POINTER, ONES, Checked, npz, run, safetensors, write

MODEL = {"model.safetensors": safetensors()}
CORPUS = Path("corpus")
FAILED_DOWNLOADS = {
    "empty-file": b"",
    "lfs-pointer": LFS_POINTER,
    "html-page": b"<!DOCTYPE html><html></html>",
    "zero-filled": bytes(5000),
    "error-text": b"Entry not found",
}


def test_each_seed_gives_what_its_name_says(tmp_path):
    files, expected = dict(MODEL), {}
    for seed in [*CORPUS.glob("sentencepiece/raw.*"), *CORPUS.glob("companion/raw.*")]:
        name, content = b"spiece.model", seed.read_bytes()
        if seed.suffix == ".named":
            name, content = content.split(b"\n", 1)
        path = f"{seed.name}/{name.decode()}"
        files[path], expected[path] = content, {seed.name.split(".")[1]}
    assert len(expected) > 100
    result = Checked(write(tmp_path, files))
    assert {path: set(result.rules.get(path, ["ok"])) for path in expected} == expected


@pytest.mark.parametrize("rule", FAILED_DOWNLOADS)
def test_a_failed_download_fails_only_under_a_name_that_is_loaded(tmp_path, rule):
    loaded = ["config.json", "unet/config.json", "tokenizer.json", "tokenizer.model", "vocab.txt"]
    others = ["tsconfig.json", "data.json", "tokenizer.json.lock", "tokenizer.model.metadata"]
    write(tmp_path, MODEL | dict.fromkeys(loaded + others, FAILED_DOWNLOADS[rule]))
    result = Checked(tmp_path)
    assert result.rules == {"model.safetensors": []} | {name: [rule] for name in loaded}
    assert (sorted(result.skipped), result.exit) == (sorted(others), 1)
    assert Checked(tmp_path, "config.json").rules["config.json"].count(rule) == 1


def python_reads(data):
    try:
        json.loads(data.decode())
    except ValueError:
        return False
    return True


def test_json_is_judged_as_python_reads_it(tmp_path):
    whole = rb'{"a": [1, -0.5e+3, NaN, -Infinity, true, null, {}, []], "a": "\ud800\n\u00e9 b"}'
    tokens = [b"", b"\xc3\xa9", b"\xed\xa0\x80", b"\xef\xbb\xbf", b"Infinity"]
    tokens += [bytes([byte]) for byte in b'{}[]",:\\/u01.eE+- \t\r\n\f\0\x7f\xff']
    generator, texts = random.Random(1), {}
    for number in range(1500):
        text = whole
        for _ in range(generator.randint(1, 2)):
            at = generator.randrange(len(text) + 1)
            text = text[:at] + generator.choice(tokens) + text[at + generator.randint(0, 2) :]
        texts[f"{number}/vocab.json"] = text
    skipped = Checked(write(tmp_path, MODEL | texts)).skipped
    assert len(skipped) > 100
    assert {texts[name] for name in skipped} == set(filter(python_reads, texts.values()))


def test_a_large_tokenizer_needs_no_more_memory_than_its_size(tmp_path):
    merges = b'["\\u0120a", "b"],' * 1_800_000
    text = b'{"model": {"vocab": {}, "merges": [' + merges + b"[]]}}"
    assert len(text) > 30e6
    write(tmp_path, MODEL | {"tokenizer.json": text})
    assert Checked(tmp_path, ".", "--max-memory", len(text) + (1 << 20)).exit == 0
    write(tmp_path, {"tokenizer.json": text[:-1]})
    assert Checked(tmp_path).rules["tokenizer.json"] == ["json-syntax"]


def test_an_archive_shows_its_programs_and_gives_its_weights(tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        for name, content in (MODEL | {"a/vocab.json": b"{", "a/run": b"\x7fELF"}).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert Checked(tmp_path).rules["a.tar.gz"] == ["remote-code"]
    assert run("convert", "a.tar.gz", "b.safetensors", cwd=tmp_path).returncode == 0


def test_only_files_where_a_loader_looks_must_be_well_formed(tmp_path):
    unrelated = [".vscode/config.json", "node_modules/a/config.json", "data/train.spm"]
    loaded = ["a/b/config.json", "a/b/1_Pooling/config.json", "c/d/vocab.json"]
    files = MODEL | {"a/b/onnx/m.safetensors": safetensors(), "c/d/tokenizer_config.json": b"{}"}
    files["e/f/config.json"] = b'{"auto_map": 1,}'
    result = Checked(write(tmp_path, files | dict.fromkeys(unrelated + loaded, b"{,}")))
    assert {path for path, verdict in result.verdicts.items() if verdict != "ok"} == set(loaded)
    assert result.rules["e/f/config.json"] == ["remote-code"]


def test_an_extra_member_of_a_model_is_no_configuration(tmp_path):
    with zipfile.ZipFile(write(tmp_path, {"a.npz": npz(w=ONES)}) / "a.npz", "a") as archive:
        archive.writestr("config.json", "{")
    assert "json-syntax" not in Checked(tmp_path).rules["a.npz"]
