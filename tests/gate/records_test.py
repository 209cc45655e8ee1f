"""Git hashes in a cache, the records of a download, and the small files under --checksums."""

import hashlib
import os

import pytest
from gate import (
    RUNS_CODE,
    Checked,
    cached,
    flipped,
    git_hash,
    index,
    run,
    safetensors,
    sha256,
    write,
)

MODEL = safetensors()
CONFIG = b'{"layers": 12}'
REPOSITORY = "models--org--name"
SNAPSHOT = f"{REPOSITORY}/snapshots/abc"
RECORDS = ".cache/huggingface/download"
THEN = 1_700_000_000
VERIFIED = ["sha256-verified"]


@pytest.mark.parametrize("argument", [".", REPOSITORY, SNAPSHOT])
@pytest.mark.parametrize(
    "data", [CONFIG, b"", b"# a\n" * 200_000], ids=["small", "empty", "several chunks"]
)
def test_a_small_blob_is_held_to_its_git_hash(tmp_path, argument, data):
    write(tmp_path, cached(REPOSITORY, "abc", {"a.safetensors": MODEL, "README.md": data}))
    model = {f"{SNAPSHOT}/a.safetensors": VERIFIED}
    assert Checked(tmp_path, argument).rules == model
    write(tmp_path, {f"{REPOSITORY}/blobs/{git_hash(data)}": data + b" "})
    result = Checked(tmp_path, argument)
    assert result.rules == model | {f"{SNAPSHOT}/README.md": ["digest-mismatch"]}
    assert git_hash(data + b" ") in result.files[f"{SNAPSHOT}/README.md"]["findings"][0]["message"]
    assert (result.exit, Checked(tmp_path, argument, "--quick").exit) == (1, 0)


@pytest.mark.parametrize(
    ("name", "fact"),
    [(git_hash(MODEL), "Git hash verified"), (hashlib.sha1(MODEL).hexdigest(), "SHA-1 verified")],
)
def test_a_small_model_says_what_was_verified(tmp_path, name, fact):
    write(tmp_path, {f"{REPOSITORY}/blobs/{name}": MODEL})
    assert list(Checked(tmp_path).rules.values()) == [["digest-verified"]]
    assert f"{fact})" in run("check", tmp_path).stdout


def test_a_git_object_does_not_pass_for_its_content(tmp_path):
    blob = f"{REPOSITORY}/blobs/{git_hash(b'a')}"
    write(tmp_path, {"a": MODEL, blob: b"blob 1\0a"})
    assert Checked(tmp_path).rules[blob] == ["digest-mismatch"]


def test_the_blobs_of_other_programs_are_left_alone(tmp_path):
    write(tmp_path, {f"project/blobs/{'0' * 40}": MODEL})
    assert list(Checked(tmp_path).rules.values()) == [[]]


def download(folder, files):
    for name, data in files.items():
        etag = git_hash(data) if name.endswith(".json") else sha256(data)
        write(folder, {f"{RECORDS}/{name}.metadata": f"{'c' * 40}\n{etag}\n{THEN}.25\n".encode()})
        replace(folder, name, data, THEN)


def replace(folder, name, data, time):
    os.utime(write(folder, {name: data}) / name, (time, time))


@pytest.mark.parametrize("argument", [".", "sub", "sub/a.safetensors"])
def test_a_download_is_held_to_its_records(tmp_path, argument):
    name = "sub/a.safetensors"
    download(tmp_path, {name: MODEL, "config.json": CONFIG})
    assert Checked(tmp_path, argument).rules == {name: VERIFIED}
    replace(tmp_path, name, MODEL, THEN + 100)
    assert Checked(tmp_path, argument).rules == {name: VERIFIED}
    replace(tmp_path, name, flipped(MODEL), THEN)
    assert Checked(tmp_path, argument).rules == {name: ["sha256-mismatch"]}
    assert Checked(tmp_path, argument, "--quick").rules == {name: ["not-verified"]}


def test_an_edit_is_noted_and_damage_fails(tmp_path):
    download(tmp_path, {"a.safetensors": MODEL, "config.json": CONFIG})
    replace(tmp_path, "config.json", b"{}", THEN + 0.5)
    edited = Checked(tmp_path)
    assert (edited.rules["config.json"], edited.exit) == (["changed-since-download"], 0)
    assert Checked(tmp_path, ".", "--strict").exit == 0
    replace(tmp_path, "config.json", b"{}", THEN)
    assert Checked(tmp_path).rules["config.json"] == ["digest-mismatch"]


def test_shards_are_verified_and_a_removed_file_is_not_missed(tmp_path):
    files = {"m.index.json": index(w="a.safetensors"), "a.safetensors": MODEL, "b.bin": MODEL}
    download(tmp_path, files)
    (tmp_path / "b.bin").unlink()
    [finding] = Checked(tmp_path).files["m.index.json"]["findings"]
    assert finding["message"] == "SHA-256 or Git hash of 2 of 2 files verified"
    replace(tmp_path, "a.safetensors", flipped(MODEL), THEN)
    assert Checked(tmp_path).rules == {"m.index.json": ["sha256-mismatch"]}


@pytest.mark.parametrize(
    "text", ["", f"0\n{'0' * 32}\n9e9\n", f"0\n{'x' * 64}\n9e9\n", f"0\n{'0' * 64}\nsoon\n"]
)
def test_a_record_without_a_hash_says_nothing(tmp_path, text):
    write(tmp_path, {"a": MODEL, f"{RECORDS}/a.metadata": text.encode()})
    assert Checked(tmp_path).rules == {"a": []}


def test_a_record_is_never_a_link_or_a_pipe(tmp_path):
    record = f"0\n{'0' * 64}\n9e9\n".encode()
    links = {f"{RECORDS}/a.metadata": str(tmp_path / "record")}
    write(tmp_path, {"a": MODEL, "b": MODEL, "record": record} | links)
    os.mkfifo(tmp_path / RECORDS / "b.metadata")
    assert Checked(tmp_path, "a", "b").rules == {"a": [], "b": []}


def test_a_record_excuses_nothing(tmp_path):
    download(tmp_path, {"a.pt": RUNS_CODE, "b": MODEL, "c": MODEL})
    replace(tmp_path, "c", flipped(MODEL), THEN + 100)
    write(tmp_path, {"SUMS": f"{sha256(MODEL)}  c\n".encode()})
    verdicts = Checked(tmp_path, ".", "--checksums", "SUMS").verdicts
    assert verdicts == {"a.pt": "unsafe", "b": "unchecked", "c": "invalid"}


def listed(folder, files):
    sums = "".join(f"{sha256(data)}  {name}\n" for name, data in files.items())
    return write(folder, files | {"SUMS": sums.encode()})


@pytest.mark.parametrize(
    "name", ["adapter_config.json", "sub/config.json", "added_tokens.json", "spiece.model", "a.py"]
)
@pytest.mark.parametrize("linked", [False, True])
def test_an_added_file_that_loaders_read_needs_a_line(tmp_path, name, linked):
    listed(tmp_path, {"a": MODEL, "config.json": CONFIG})
    write(tmp_path, {"README.md": b"# a", "._config.json": b"\0\5\26\7" + bytes(30)})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").rules == {"a": VERIFIED}
    write(tmp_path, {name: str(tmp_path / "config.json") if linked else CONFIG})
    result = Checked(tmp_path, ".", "--checksums", "SUMS")
    assert result.exit != 0
    assert "sha256-unlisted" in result.rules[name]
    assert Checked(tmp_path, ".", "--checksums", "SUMS", "--exclude", name).exit == 0


def test_an_index_needs_a_line_if_other_small_files_have_one(tmp_path):
    write(tmp_path, {"m.index.json": index(w="a.safetensors")})
    listed(tmp_path, {"a.safetensors": MODEL})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").exit == 0
    listed(tmp_path, {"a.safetensors": MODEL, "config.json": CONFIG})
    assert "sha256-unlisted" in Checked(tmp_path, ".", "--checksums", "SUMS").rules["m.index.json"]


def test_a_list_of_weights_alone_still_passes_unless_it_is_strict(tmp_path):
    listed(tmp_path, {"a": MODEL})
    write(tmp_path, {"adapter_config.json": CONFIG})
    result = Checked(tmp_path, ".", "--checksums", "SUMS")
    assert (result.exit, result.rules["adapter_config.json"]) == (0, ["only-weights-listed"])
    assert Checked(tmp_path, ".", "--checksums", "SUMS", "--strict").exit == 1
