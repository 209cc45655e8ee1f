"""A model of several files is reported once, and cannot hide a file by naming it."""

import numpy as np
import pytest
from gate import (
    ONES,
    RUNS_CODE,
    Checked,
    descriptor_limit,
    gguf,
    index,
    onnx,
    run,
    safetensors,
    write,
)

INDEX = "model.safetensors.index.json"
SHARDS = {
    "a-00001-of-00002.safetensors": safetensors(a=ONES),
    "z-00002-of-00002.safetensors": safetensors(z=ONES),
}
SETS = {
    INDEX: SHARDS | {INDEX: index(**{name[0]: name for name in SHARDS})},
    "m-00001-of-00003.gguf": {
        f"m-0000{i + 1}-of-00003.gguf": gguf(f"w{i}", split=(i, 3)) for i in range(3)
    },
    "model.onnx": {
        "a.bin": ONES.tobytes(),
        "z/zeros.bin": bytes(16),
        "model.onnx": onnx("a.bin", "./z//zeros.bin"),
    },
}


@pytest.mark.parametrize("model", SETS)
def test_a_set_is_reported_once(tmp_path, model):
    write(tmp_path, SETS[model])
    for arguments in (["."], [model], sorted(SETS[model])):
        result = Checked(tmp_path, *arguments)
        assert (result.verdicts, result.skipped) == ({model: "ok"}, [])
        assert len(result.files[model]["parts"]) == 2


@pytest.mark.parametrize(
    ("model", "lost"),
    [(model, name) for model in SETS for name in SETS[model] if name not in (INDEX, "model.onnx")],
)
def test_a_missing_part_is_named_once(tmp_path, model, lost):
    result = Checked(
        write(tmp_path, {name: data for name, data in SETS[model].items() if name != lost})
    )
    (entry,) = result.files.values()
    assert entry["verdict"] == "invalid"
    assert lost.split("/")[-1] in entry["findings"][0]["message"]


def test_shards_without_an_index_are_counted(tmp_path):
    write(tmp_path, {f"m-0000{i}-of-00003.safetensors": safetensors() for i in (1, 3)})
    assert list(Checked(tmp_path).rules.values()) == [["incomplete-shards"], []]
    write(tmp_path, {"m-00002-of-00003.safetensors": safetensors()})
    assert list(Checked(tmp_path).rules.values()) == [[], [], []]


def test_a_name_that_two_shards_hold_names_both(tmp_path):
    shards = {"a.safetensors": safetensors(), "b.safetensors": safetensors()}
    write(tmp_path, shards | {INDEX: index(w="a.safetensors", v="b.safetensors")})
    said = run("check", tmp_path).stdout
    assert 'in "b.safetensors": duplicate tensor name; the first is in "a.safetensors"' in said


def test_an_index_of_any_variant_is_found_by_its_name(tmp_path):
    name = "model.safetensors.index.non_ema.json"
    late = b"{" + b" " * 5000 + index(w="../a.safetensors")[1:]
    assert Checked(write(tmp_path, {name: late})).rules == {name: ["unsafe-path"]}


def test_an_index_names_a_file_that_would_be_skipped(tmp_path):
    result = Checked(write(tmp_path, {INDEX: index(w="part"), "part": b""}))
    assert (result.rules, result.skipped) == ({INDEX: ["empty-file"]}, [])


def test_an_excluded_shard_is_still_checked_with_its_model(tmp_path):
    write(tmp_path, {INDEX: index(w="a.bin"), "a.bin": RUNS_CODE})
    for flags in ([], ["--exclude", "a.bin"]):
        result = Checked(tmp_path, ".", *flags)
        assert (result.verdicts, result.skipped) == ({INDEX: "unsafe"}, [])


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("pytorch_model.bin", RUNS_CODE.ljust(16, b"."), "pickle-dangerous-global"),
        ("weights.bin", b"\x89HDF\r\n\x1a\n" + bytes(8), "truncated"),
        ("model.safetensors", safetensors()[:-1], "truncated"),
        ("pytorch_model.bin", b"\x80\x02" + bytes(14), "pickle-syntax"),
        ("adapter_model.bin", b"\xff" * 16, "unknown-format"),
        ("weights.bin", b"\x80\x02ctorch\nSize\n\xff\xff", "pickle-syntax"),
        ("weights.bin", b'PK\3\4\0\0\0\0{"' + bytes(8), "other-reading"),
        ("weights.bin", safetensors() + b"!", "trailing-bytes"),
        ("modeling.py", b"print('hello, world')\n", "remote-code"),
    ],
)
def test_external_data_that_is_more_than_data_is_reported(tmp_path, name, content, rule):
    result = Checked(write(tmp_path, {"a.onnx": onnx(name), name: content}))
    assert rule in result.rules[name]


def test_external_data_may_start_like_another_format_by_chance(tmp_path):
    data = np.array([5, 0x227B], "i8").tobytes()
    assert Checked(write(tmp_path, {"a.onnx": onnx("data"), "data": data})).verdicts == {
        "a.onnx": "ok"
    }


def test_an_index_cannot_hide_a_file_that_is_no_shard(tmp_path):
    result = Checked(
        write(
            tmp_path,
            {INDEX: index(w="a.gguf"), "a.gguf": gguf(template="{{ x.__class__.__mro__ }}")},
        )
    )
    assert result.verdicts == {"a.gguf": "unsafe", INDEX: "invalid"}


def test_a_split_cannot_hide_another_reading(tmp_path):
    first, second = (f"m-0000{i}-of-00002.gguf" for i in (1, 2))
    also_tar = bytearray(gguf("w1", split=(1, 2), template=" " * 500))
    also_tar[148:155] = b"%07o" % sum(also_tar[:512])
    result = Checked(write(tmp_path, {first: gguf("w0", split=(0, 2)), second: also_tar}))
    assert "polyglot" in result.rules[second]
    assert result.exit != 0


def test_an_index_cannot_hide_a_shard_behind_a_limit(tmp_path):
    files = {INDEX: index(a="a.bin", z="z.bin"), "a.bin": safetensors(a=ONES), "z.bin": RUNS_CODE}
    assert Checked(write(tmp_path, files), ".", "--max-files", 1).verdicts["z.bin"] == "unsafe"


def test_models_that_name_each_other_are_both_reported(tmp_path):
    files = {
        "a": onnx("b"),
        "b": onnx("a"),
        "c.json": index(w="d.json"),
        "d.json": index(w="c.json"),
    }
    assert list(Checked(write(tmp_path, files)).files) == list(files)


@pytest.mark.parametrize("kind", ["index", "onnx"])
def test_values_are_read_from_more_files_than_there_are_descriptors(tmp_path, kind):
    values = {f"w{i}": ONES for i in range(300)} | {"w7": ONES * np.nan}
    if kind == "index":
        files = {name: safetensors(**{name: array}) for name, array in values.items()}
        files["model"] = index(**{name: name for name in values})
    else:
        files = {name: array.tobytes() for name, array in values.items()} | {"model": onnx(*values)}
    result = Checked(
        write(tmp_path, files), ".", "--values", "--threads", 2, preexec_fn=descriptor_limit(32)
    )
    assert result.verdicts == {"model": "ok"}
    assert [
        f["tensor"] for f in result.files["model"]["findings"] if f["rule"] == "nan-values"
    ] == ["w7"]
