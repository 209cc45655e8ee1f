"""A command that cannot give the right result says so, and harms nothing."""

import json
import os
import pickle
import struct

import numpy as np
import pytest
from gate import (
    ONES,
    ONES_AS_BYTES,
    Checked,
    flipped,
    gguf,
    index,
    npz,
    onnx,
    run,
    safetensors,
    sha256,
    write,
)

MODEL = safetensors()
DIGEST = sha256(MODEL)
MOVE_ALL = ["--size-threshold", "0"]
SPLITS = [f"m-0000{part}-of-00002.gguf" for part in (1, 2)]
SOURCES = {
    "m.onnx": onnx("m.safetensors"),
    "m.safetensors": ONES_AS_BYTES,
    "s.index.json": index(w="a.safetensors", v="b.safetensors"),
    "a.safetensors": MODEL,
    "b.safetensors": "real.safetensors",
    "real.safetensors": safetensors(v=ONES),
    SPLITS[0]: gguf("w", split=(0, 2)),
    SPLITS[1]: gguf("v", split=(1, 2)),
    "link.safetensors": "m.safetensors",
    "here": ".",
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "convert m.onnx m.safetensors",
        "convert m.onnx here/m.safetensors",
        "convert m.onnx link.safetensors",
        "convert m.onnx m.safetensors --to torchlean",
        "convert m.onnx m.json --size-threshold 0",
        "convert m.onnx m.pb --size-threshold 0 --force",
        "convert s.index.json a.safetensors",
        "convert s.index.json b.safetensors",
        "convert s.index.json real.safetensors",
        f"convert {SPLITS[0]} {SPLITS[0]} --to safetensors",
        f"convert {SPLITS[0]} {SPLITS[1]} --to safetensors",
        "extract m.onnx w0 -o m.safetensors",
        "extract m.onnx w0 -o m.onnx",
        "extract s.index.json w -o real.safetensors",
        "extract a.safetensors w -o a.safetensors",
    ],
)
def test_no_write_breaks_its_source(tmp_path, command):
    before = contents(write(tmp_path, SOURCES))
    done = run(*command.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert "[destination-in-source]" in done.stderr
    assert contents(tmp_path) == before


def test_an_onnx_model_is_not_written_over_the_sources_data(tmp_path):
    write(tmp_path, {"m.onnx": onnx("data.onnx"), "data.onnx": ONES_AS_BYTES})
    for flags in [[], ["--max-shard-size", "1GB"]]:
        done = run("convert", "m.onnx", "data.onnx", *flags, cwd=tmp_path)
        assert "[destination-in-source]" in done.stderr


def test_another_link_to_the_source_is_not_the_source(tmp_path):
    write(tmp_path, SOURCES)
    os.link(tmp_path / "m.onnx", tmp_path / "m.pb")
    done = run("convert", "m.onnx", "m.pb", *MOVE_ALL, cwd=tmp_path)
    assert "[destination-in-source]" in done.stderr


def test_writes_that_leave_a_whole_model_go_ahead(tmp_path):
    write(tmp_path, SOURCES | {"copy.onnx": onnx("copy.bin"), "copy.bin": ONES_AS_BYTES})
    np.save(tmp_path / "one.npy", ONES)
    name = json.loads(run("inspect", "--json", "one.npy", cwd=tmp_path).stdout)["tensors"][0][
        "name"
    ]
    for command in [
        "convert a.safetensors a.safetensors",
        "convert m.onnx m.onnx --size-threshold 0",
        # The data file comes out as it is, so m.onnx stays whole.
        "convert m.onnx m.json --size-threshold 0",
        "diff m.onnx copy.onnx",
        f"extract one.npy {name} --dtype F64 -o one.npy",
    ]:
        done = run(*command.split(), cwd=tmp_path)
        assert done.returncode == 0, (command, done.stderr)


@pytest.mark.parametrize("name", ["model.onnx", "model.json", "model.pbtxt"])
def test_onnx_output_needs_force_only_for_an_unrelated_file(tmp_path, name):
    write(tmp_path, {"a.onnx": onnx("a.bin"), "a.bin": ONES_AS_BYTES, "model.safetensors": MODEL})
    convert = ["convert", "a.onnx", name]
    # Nothing is large enough for a data file, so the destination does not own one.
    assert run(*convert, cwd=tmp_path).returncode == 0
    refused = run(*convert, *MOVE_ALL, cwd=tmp_path)
    assert (refused.returncode, (tmp_path / "model.safetensors").read_bytes()) == (2, MODEL)
    assert "--force" in refused.stderr
    assert run(*convert, *MOVE_ALL, "--force", cwd=tmp_path).returncode == 0
    assert (tmp_path / "model.safetensors").read_bytes() != MODEL
    assert run(*convert, *MOVE_ALL, cwd=tmp_path).returncode == 0


def test_an_unnamed_array_fails_convert_and_diff(tmp_path):
    write(tmp_path, {"a.pkl": pickle.dumps({"w": np.zeros(2, [("x", "U1")]), "b": ONES})})
    assert "unnamed-array" in Checked(tmp_path).rules["a.pkl"]
    assert run("convert", "a.pkl", "b.safetensors", cwd=tmp_path).returncode == 2
    compared = run("diff", "a.pkl", "a.pkl", cwd=tmp_path)
    assert (compared.returncode, compared.stdout[:18]) == (2, "Not fully compared")
    skipped = run("convert", "a.pkl", "b.safetensors", "--skip-unreadable", cwd=tmp_path)
    assert skipped.returncode == 0
    assert 'tensor "w"' in skipped.stderr


def test_convert_warns_of_a_list_that_it_cuts(tmp_path):
    items = struct.pack("<Q", 1) + b"k" + struct.pack("<IIQ", 9, 0, 100_000) + bytes(100_000)
    write(tmp_path, {"a.gguf": b"GGUF" + struct.pack("<IQQ", 3, 0, 1) + items})
    assert run("convert", "a.gguf", "b.safetensors", cwd=tmp_path).stderr == ""
    cut = run("convert", "a.gguf", "b.safetensors", "--max-memory", "2MiB", cwd=tmp_path)
    assert cut.returncode == 0
    assert "of 100,000 items [metadata-shortened]" in cut.stderr


@pytest.mark.parametrize("source", ["a.safetensors", "s.index.json", "m.onnx", SPLITS[0], "a.npz"])
def test_a_key_is_refused_where_there_are_none(tmp_path, source):
    write(tmp_path, SOURCES | {"a.npz": npz(w=ONES)})
    for command in [
        ["inspect", source, "--key", "w"],
        ["convert", source, "out.safetensors", "--key", "w"],
        ["diff", source, source, "--key-b", "w"],
    ]:
        done = run(*command, cwd=tmp_path)
        assert done.returncode == 2
        assert "[key-unsupported]" in done.stderr


@pytest.mark.parametrize(
    ("name", "problem"),
    [("torch.nn.*", "wildcard"), ("*", "wildcard"), ("a.B?", "wildcard"), ("torch", "MODULE.NAME")],
)
def test_a_global_that_could_never_match_is_refused(tmp_path, name, problem):
    write(tmp_path, {"a": MODEL, "list": name.encode()})
    for flags in [["--allow-global", name], ["--allow-globals-from", "list"]]:
        done = run("check", "a", *flags, cwd=tmp_path)
        assert done.returncode == 2
        assert problem in done.stderr


@pytest.mark.parametrize("glob", ["b.bin", "sub", "sub/*"])
def test_an_excluded_file_is_still_held_to_its_checksum(tmp_path, glob):
    sums = f"{DIGEST}  a\n{sha256(b'junk')}  sub/b.bin\n".encode()
    write(tmp_path, {"SUMS": sums, "a": MODEL, "sub/b.bin": b"junk"})

    def others():
        rules = Checked(tmp_path, ".", "--exclude", glob, "--checksums", "SUMS").rules
        assert rules.pop("a") == ["sha256-verified"]
        return rules

    assert others() == {}
    write(tmp_path, {"sub/b.bin": flipped(b"junk")})
    assert others() == {"sub/b.bin": ["sha256-mismatch"]}
    (tmp_path / "sub/b.bin").unlink()
    assert others() == {"sub/b.bin": ["missing-file"]}


@pytest.mark.parametrize("link", [{"m/sub/b": "../../out/b"}, {"m/sub": "../out"}])
def test_an_excluded_link_is_hashed_only_where_it_may_lead(tmp_path, link):
    sums = f"{DIGEST}  a\n{DIGEST}  sub/b\n".encode()
    write(tmp_path, {"m/SUMS": sums, "m/a": MODEL, "out/b": flipped(MODEL)} | link)
    arguments = ["m", "--exclude", "sub", "--checksums", "m/SUMS"]
    assert Checked(tmp_path, *arguments).rules["m/sub/b"] == ["link-escapes"]
    assert Checked(tmp_path, *arguments, "--root", "out").rules["m/sub/b"] == ["sha256-mismatch"]


@pytest.mark.parametrize(
    ("name", "end"), [("*a", "\n"), (" a", "\n"), ("a ", "\n"), ("a\\b", "\0"), ("a\nb", "\0")]
)
@pytest.mark.parametrize("mode", [" ", "*"])
def test_checksums_take_the_exact_name_first(tmp_path, name, end, mode):
    write(tmp_path, {"SUMS": f"{DIGEST} {mode}{name}{end}".encode(), name: MODEL, "a": b"text"})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").rules == {name: ["sha256-verified"]}


BLOB = "blobs/ab/" + "ab" * 32
MARKER = {"blobs/.huggingface-shared-blobs": b"1\n"}


@pytest.mark.parametrize(
    ("repository", "target", "marker", "verdict"),
    [
        ("models--a--b", BLOB, MARKER, "ok"),
        ("models--a--b", BLOB, {}, "unsafe"),
        ("models--a--b", "blobs/private.safetensors", MARKER, "unsafe"),
        ("org--model", BLOB, MARKER, "unsafe"),
        ("project", "project/blobs/private.safetensors", {}, "unsafe"),
    ],
)
def test_only_a_real_cache_may_link_to_blobs(tmp_path, repository, target, marker, verdict):
    snapshot = f"{repository}/snapshots/main"
    files = {f"{snapshot}/m.index.json": index(w="a"), f"{snapshot}/a": f"../../../{target}"}
    write(tmp_path, files | marker | {target: MODEL})
    assert Checked(tmp_path, f"{snapshot}/m.index.json").exit == (verdict != "ok")
    (tmp_path / snapshot / "m.index.json").unlink()
    assert Checked(tmp_path, snapshot).verdicts == {f"{snapshot}/a": verdict}


def test_sarif_doubles_braces(tmp_path):
    write(tmp_path, {"a": safetensors(**{"a{0}": ONES * np.nan})})
    log = json.loads(run("check", "--sarif", "--values", "a", cwd=tmp_path).stdout)
    (result,) = log["runs"][0]["results"]
    assert '"a{{0}}"' in result["message"]["text"]
    assert result["locations"][0]["logicalLocations"][0]["name"] == "a{0}"


@pytest.mark.parametrize("blocks", [1, 4, 5, 64])
def test_q8_1_blocks_of_40_bytes_are_not_misread(tmp_path, blocks):
    for name, size in [("ggml", 36), ("python", 40)]:
        payload = b"\1" * size * blocks
        write(tmp_path, {name: gguf(payload=payload, ggml_type=9, elements=32 * blocks)})
    result = Checked(tmp_path)
    assert result.rules["ggml"] == []
    assert "gguf-block-size" in result.rules["python"]
    assert run("extract", "python", "w", "-o", "out", cwd=tmp_path).returncode == 2
