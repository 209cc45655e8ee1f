"""SentencePiece models are judged as the sentencepiece package judges them."""

import io
import json
import random
import subprocess
from pathlib import Path

import pytest
import sentencepiece
from huggingface_hub import hf_hub_download

CORPUS = Path(__file__).resolve().parents[2] / "corpus/sentencepiece"
# The newest release loads these. Older ones read past an array, or transformers fails.
STRICTER = {"many_matches", "loop", "unk_id", "in_sample"}
PUBLISHED = {
    "google-t5/t5-small": ["spiece.model", "tokenizer.json", "config.json"],
    "FacebookAI/xlm-roberta-base": ["sentencepiece.bpe.model", "tokenizer.json"],
    "openai-community/gpt2": ["vocab.json", "merges.txt"],
    "openai/whisper-tiny": ["normalizer.json", "added_tokens.json", "preprocessor_config.json"],
    "sentence-transformers/all-MiniLM-L6-v2": ["modules.json", "vocab.txt"],
}


def loads(data):
    try:
        sentencepiece.SentencePieceProcessor().LoadFromSerializedProto(data)
    except (RuntimeError, ValueError, OSError):
        return False
    return True


def reports(tensorgate, folder, files):
    """The report of each file that has findings."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    command = [tensorgate.binary, "check", "--json", "."]
    listed = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)["files"]
    by_name = {report["path"].removeprefix("./"): report for report in listed}
    return {name: by_name[name] for name in files if name in by_name}


def refused(tensorgate, folder, files):
    found = reports(tensorgate, folder, files)
    return {name for name, report in found.items() if report["verdict"] != "ok"}


def trained(**options):
    generator, out = random.Random(1), io.BytesIO()
    lines = ("".join(generator.choices("abcdé  ", k=30)) for _ in range(200))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_writer=out,
        hard_vocab_limit=False,
        minloglevel=2,
        **({"vocab_size": 40} | options),
    )
    return out.getvalue()


def test_the_library_agrees_on_the_seeds(tensorgate, tmp_path):
    files = {f"{seed.name}/source.spm": seed.read_bytes() for seed in CORPUS.glob("raw.*")}
    expected = {n for n, data in files.items() if not loads(data) or n.split(".")[2] in STRICTER}
    assert refused(tensorgate, tmp_path, files) == expected


@pytest.mark.parametrize("model_type", ["unigram", "bpe", "word", "char"])
def test_what_the_trainer_writes_has_no_finding(tensorgate, tmp_path, model_type):
    rules = ["nmt_nfkc", "nfkc", "nmt_nfkc_cf", "nfkc_cf", "identity"]
    options = [{"normalization_rule_name": rule} for rule in rules]
    options += [
        {"byte_fallback": True, "vocab_size": 300},
        {"unk_id": 1, "bos_id": -1, "pad_id": 0, "control_symbols": "<c>"},
        {"user_defined_symbols": "<a>,<a>b"},
    ]
    files = {f"{i}/source.spm": trained(model_type=model_type, **o) for i, o in enumerate(options)}
    assert reports(tensorgate, tmp_path, files) == {}


def test_damage_is_judged_as_the_library_judges_it(tensorgate, tmp_path):
    rules = tmp_path / "rules.tsv"
    rules.write_text("41\t61\n41 42\t62\nE9\t65\n")
    whole, files = trained(normalization_rule_tsv=str(rules)), {}
    for bit in range(8 * len(whole)):
        data = bytearray(whole)
        data[bit // 8] ^= 1 << bit % 8
        files[f"{bit}/source.spm"] = bytes(data)
    found = reports(tensorgate, tmp_path, files)
    for name, data in files.items():
        report = found.get(name, {"verdict": "ok"})
        if report["verdict"] == "ok":
            assert loads(data), name
        elif loads(data):
            message = report["findings"][-1]["message"]
            assert any(words in message for words in ["rules of the trie", "unk_id"]), message


@pytest.mark.parametrize("repository", PUBLISHED)
def test_published_files_have_no_finding(tensorgate, tmp_path, repository):
    files = {n: Path(hf_hub_download(repository, n)).read_bytes() for n in PUBLISHED[repository]}
    assert reports(tensorgate, tmp_path, files) == {}
