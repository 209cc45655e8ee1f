"""`inspect` on a terminal, its filters, folders, and the verdict in its JSON."""

import itertools
import json
import pickle
import random
import re
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from gate import (
    LFS_POINTER,
    ONES,
    RUNS_CODE,
    checkpoint,
    gguf,
    gguf_file,
    on_terminal,
    run,
    safetensors,
    write,
)

PARTS = [f"self_attn.{each}_proj" for each in "qkvo"] + ["mlp.up", "post_attention_layernorm"]
LAYERS = {f"model.layers.{i}.{part}.weight": ONES for i in range(30) for part in PARTS}


def screen(folder, content, *flags, **options):
    write(folder, {"m": content})
    return on_terminal(folder, "inspect", "m", *flags, **options).splitlines()


def rows(lines):
    return [line.split() for line in lines[lines.index("") + 1 :]]


def as_json(folder, *arguments):
    done = run("inspect", "--json", *arguments, cwd=folder)
    return done.returncode, json.loads(done.stdout)


def test_thirty_layers_and_their_metadata_fit_one_screen(tmp_path):
    metadata = {f"general.key{i}": "x" * 200 for i in range(40)}
    metadata |= {"general.architecture": "llama", "tokenizer.chat_template": "{{ a }}"}
    model = gguf_file(metadata, dict.fromkeys(LAYERS, (ONES.tobytes(), 0, 4)))
    lines = screen(tmp_path, model)
    assert len(lines) == 23
    assert max(map(len, lines)) <= 80
    assert lines[2].split() == ["general.architecture", '"llama"']
    assert [row[0] for row in rows(lines)] == [
        f"model.layers.[0-29].{part}.weight" for part in sorted(PARTS)
    ]
    assert len(screen(tmp_path, model, "--flat")) > len(LAYERS)


def test_numbers_sort_as_numbers_and_bars_show_shares(tmp_path):
    model = safetensors(**{"a10": np.ones(30, "f4"), "a9": np.ones(10, "f4")})
    assert rows(screen(tmp_path, model)) == [
        ["a9", "10", "40", "B", "25%", "█" * 5],
        ["a10", "30", "120", "B", "75%", "█" * 15],
    ]


def expand(name):
    choices = []
    for i, piece in enumerate(re.split(r"[][]", name)):
        ends = [list(map(int, each.split("-"))) for each in piece.split(",")] if i % 2 else []
        choices.append([str(n) for end in ends for n in range(end[0], end[-1] + 1)] or [piece])
    return ["".join(pieces) for pieces in itertools.product(*choices)]


@pytest.mark.parametrize("seed", range(10))
def test_the_folded_names_stand_for_exactly_the_tensors(tmp_path, seed):
    every = [f"l.{i}.e.{j}.{part}" for i in (0, 1, 2, 10) for j in range(3) for part in "uv"]
    names = random.Random(seed).sample(every, 18)
    shown = rows(screen(tmp_path, safetensors(**dict.fromkeys(names, ONES))))
    assert sorted(name for row in shown for name in expand(row[0])) == sorted(names)


def test_tied_tensors_count_once(tmp_path):
    lines = screen(tmp_path, checkpoint({"wte": ONES, "head": ONES}))
    assert lines[0] == "m: pytorch, 2 tensors (1 tied), 4 parameters, 16 B of F32"
    assert rows(lines)[0] == ["head", "4", "tied"]


@pytest.mark.parametrize("columns", [20, 40, 80, 200])
def test_nothing_is_wider_than_the_terminal(tmp_path, columns):
    names = ["a" * 300, "语" * 70, "\x1b[2J", *("long.step." * 12 + f"{i}.w" for i in range(3))]
    model = gguf_file(
        {"k" * 200: "语" * 200, "list": ["token"] * 99}, {"w": (ONES.tobytes(), 0, 4)}
    )
    tensors = dict.fromkeys(names, ONES) | {"many": np.ones((1,) * 30, "f2")}
    for content in (model, safetensors(**tensors)):
        for line in screen(tmp_path, content, columns=columns):
            assert "\x1b" not in line
            assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= columns, line


@pytest.mark.parametrize(
    ("glob", "count"),
    [("*.layers.1?.mlp.*", 10), ("*.[12].mlp*", 2), ("mlp", 30), ("absent", 0)],
)
def test_match_filters_every_form(tmp_path, glob, count):
    title = screen(tmp_path, safetensors(**LAYERS), "--match", glob)[0]
    assert f"{count} of 180 tensors" in title
    assert len(as_json(tmp_path, "m", "--match", glob)[1]["tensors"]) == count
    assert run("inspect", "m", "--match", glob, cwd=tmp_path).stdout.count(".weight") == count


def test_get_is_raw_in_a_pipe_and_escaped_on_a_terminal(tmp_path):
    text = "{{ a }}\n\x1b[2J é"
    model = gguf_file({"t": text, "n": (4, "I", 7), "list": list("abc" * 9)}, {})
    assert screen(tmp_path, model, "--get", "t") == ["{{ a }}", "\\x1b[2J é"]
    assert run("inspect", "m", "--get", "t", cwd=tmp_path).stdout == text
    assert run("inspect", "m", "--get", "n", cwd=tmp_path).stdout == "7\n"
    assert as_json(tmp_path, "m", "--get", "t") == (0, text)
    assert as_json(tmp_path, "m", "--get", "list") == (0, list("abc" * 9))
    missing = run("inspect", "m", "--get", "lsit", cwd=tmp_path)
    assert (missing.returncode, missing.stdout) == (2, "")
    assert 'did you mean "list"?' in missing.stderr


def test_get_follows_a_path_into_a_value(tmp_path):
    write(tmp_path, {"m.pkl": pickle.dumps({"a": {"b.c": [5, {"d": "e"}]}})})
    assert as_json(tmp_path, "m.pkl", "--get", "a.b.c.1.d") == (0, "e")
    assert run("inspect", "m.pkl", "--get", "a.b.c.2", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("content", "code", "verdict", "rule"),
    [
        (gguf(template="{{ ''.__class__ }}"), 0, "unsafe", "unsafe-template"),
        (checkpoint({"w": ONES}), 0, "ok", "not-verified"),
        (safetensors()[:-1], 1, "invalid", "truncated"),
        (b"\1\2\3 no model", 2, "unchecked", "unknown-format"),
    ],
    ids=range(4),
)
def test_json_has_the_verdict_on_failure_too(tmp_path, content, code, verdict, rule):
    got, model = as_json(write(tmp_path, {"m": content}), "m")
    assert (got, model["verdict"], "error" in model) == (code, verdict, code != 0)
    assert rule in [finding["rule"] for finding in model["findings"]]


def test_json_answers_for_an_absent_file(tmp_path):
    code, model = as_json(tmp_path, "absent")
    assert (code, model["verdict"], len(model["findings"])) == (2, "unchecked", 1)


def test_a_folder_shows_each_model(tmp_path):
    files = {"a.sft": safetensors(), "sub/b.gguf": gguf(), "run.py": b"pass", "README": b"a"}
    write(tmp_path, {"f/" + name: content for name, content in files.items()})
    shown = on_terminal(tmp_path, "inspect", "f")
    assert re.findall(r"^(f/\S+): (\w+)", shown, re.MULTILINE) == [
        ("f/a.sft", "safetensors"),
        ("f/sub/b.gguf", "gguf"),
        ("f/run.py", "warning"),
    ]
    write(tmp_path, {"f/c.bin": LFS_POINTER, "f/d.pkl": RUNS_CODE, "f/e.sft": "../outside"})
    code, folder = as_json(write(tmp_path, {"outside": safetensors()}), "f")
    assert (code, folder["verdict"]) == (1, "unsafe")
    assert [finding["file"] for finding in folder["findings"]] == ["f/run.py"]
    assert [(each["verdict"], "tensors" in each) for each in folder["models"]] == [
        ("ok", True),
        ("invalid", False),
        ("unsafe", True),
        ("unsafe", False),
        ("ok", True),
    ]


def test_a_folder_without_a_model_fails(tmp_path):
    assert as_json(tmp_path, ".")[0] == 2


@pytest.mark.parametrize(
    ("seed", "counts"),
    [
        ("onnx/ok.subgraphs.onnx", "If 1"),
        ("export/ok.operators.pt2", "_operator.mul 1, aten.__and__.Tensor 1"),
        ("coreml/ok.immediates.mlmodel", "const 11, classify 1, concat 1, cond 1"),
        ("tflite/ok.plain.tflite", "ADD 1"),
        ("tensorflow/ok.constants.pb", "Const 17, NoOp 1"),
        ("openvino/ok.no_constants.xml", "Parameter 2"),
    ],
)
def test_a_graphs_operators_are_counted(seed, counts):
    assert on_terminal("corpus", "inspect", seed).splitlines()[-1] == "operators: " + counts


def test_a_folder_that_is_one_model_answers_for_its_other_files(tmp_path):
    graph = Path("corpus/tensorflow/ok.frozen.saved_model.pb").read_bytes()
    assert as_json(write(tmp_path, {"saved_model.pb": graph}), ".")[1]["verdict"] == "ok"
    model = as_json(write(tmp_path, {"x.pkl": RUNS_CODE}), ".")[1]
    assert (model["verdict"], model["findings"][-1]["file"]) == ("unsafe", "x.pkl")
    assert "tensors" in model
