"""`diff --metadata`."""

import json
import pickle

from gate import gguf_file, run, write

LINES = [f"line {number}" for number in range(20)]
TEMPLATE = "tokenizer.chat_template"


def diff(folder, a, b, *flags):
    write(folder, {"a": gguf_file(a, {}), "b": gguf_file(b, {})})
    done = run("diff", "a", "b", *flags, cwd=folder)
    return done.returncode, done.stdout.splitlines()


def test_equal_says_when_the_metadata_differs(tmp_path):
    summary = "Equal: 0 of 0 tensors identical"
    assert diff(tmp_path, {"k": "a"}, {"k": "a"}) == (0, [summary])
    assert diff(tmp_path, {"k": "a"}, {"k": "b"}) == (
        0,
        [summary + "; metadata differs in 1 key (--metadata)"],
    )
    assert diff(tmp_path, {"k": "a"}, {"k": "b"}, "--metadata", "--quiet") == (1, [])
    nan = {"n": (6, "f", float("nan"))}
    assert diff(tmp_path, nan, nan, "--metadata") == (0, [summary + "; metadata equal"])


def test_shows_each_kind_of_change(tmp_path):
    a = {"gone": "a", "n": (4, "I", 1), "type": (4, "I", 1), "list": LINES}
    b = {"n": (4, "I", 2), "type": (5, "i", 1), "list": [*LINES[:19], "z"], "new": "\x1b"}
    assert diff(tmp_path, a, b, "--metadata") == (
        1,
        [
            'only in A  key gone: "a"',
            "differs    key n: 1 -> 2",
            "differs    key type: type uint32 -> int32, equal values",
            'differs    key list: 20 items, the first change at 19: "line 19" -> "z"',
            'only in B  key new: "\\x1b"',
            "Different: 0 of 0 tensors identical; metadata differs in 5 keys",
        ],
    )
    report = json.loads("".join(diff(tmp_path, a, b, "--metadata", "--json")[1]))
    assert (report["equal"], report["metadata_equal"]) == (False, False)
    assert report["metadata"][:2] == [{"key": "gone", "a": "a"}, {"key": "n", "a": 1, "b": 2}]


def test_a_template_is_a_line_diff(tmp_path):
    changed = [*LINES[:10], "new\x1b", *LINES[11:]]
    a, b = ({TEMPLATE: "\n".join(lines)} for lines in (LINES, changed))
    assert diff(tmp_path, a, b, "--metadata")[1][:-1] == [
        f"differs    key {TEMPLATE}:",
        "    ...",
        "    line 8",
        "    line 9",
        "  - line 10",
        "  + new\\x1b",
        "    line 11",
        "    line 12",
        "    ...",
    ]


def test_a_template_of_one_line_is_cut_into_statements(tmp_path):
    text = "".join(f"{{% set x = {number} %}}" for number in range(30))
    lines = diff(tmp_path, {TEMPLATE: text}, {TEMPLATE: text.replace("17", "y")}, "--metadata")[1]
    assert [line for line in lines if line[2] in "-+"] == [
        "  - {% set x = 17 %}",
        "  + {% set x = y %}",
    ]


def test_a_conversion_keeps_its_values_as_text(tmp_path):
    write(tmp_path, {"a.pkl": pickle.dumps({"epoch": 3, "sizes": [1, 2]})})
    run("convert", "a.pkl", "b.sft", cwd=tmp_path)
    lines = run("diff", "a.pkl", "b.sft", "--metadata", cwd=tmp_path).stdout.splitlines()
    assert lines[:-1] == ['only in B  key format: "pt"']
