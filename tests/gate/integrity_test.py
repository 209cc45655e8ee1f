"""Hashes, the Hugging Face cache, --quick and --values."""

import numpy as np
import pytest
from gate import (
    ONES,
    RUNS_CODE,
    Checked,
    cached,
    flipped,
    gguf,
    index,
    npz,
    run,
    safetensors,
    sha256,
    write,
)

MODEL = safetensors()
DIGEST = sha256(MODEL)
VERIFIED, MISMATCH = ["sha256-verified"], ["sha256-mismatch"]
REPOSITORY = "models--org--name"
SNAPSHOT = f"{REPOSITORY}/snapshots/abc"


@pytest.mark.parametrize("flags", [[], ["--quick"]])
def test_sha256_flag(tmp_path, flags):
    write(tmp_path, {"good": MODEL, "bad": flipped(MODEL)})
    assert Checked(tmp_path, "good", "--sha256", DIGEST.upper(), *flags).rules == {"good": VERIFIED}
    bad = Checked(tmp_path, "bad", "--sha256", DIGEST, *flags)
    assert (bad.rules, bad.exit) == ({"bad": MISMATCH}, 1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["a", "--sha256", "abc"],
        ["a", "--sha256", ""],
        ["a", "a", "--sha256", DIGEST],
        [".", "--sha256", DIGEST],
        ["a", "--checksums", "absent"],
    ],
)
def test_a_digest_that_cannot_be_used_does_not_pass(tmp_path, arguments):
    assert run("check", *arguments, cwd=write(tmp_path, {"a": MODEL})).returncode == 2


@pytest.mark.parametrize(
    "text",
    [
        f"{DIGEST}  sub/my model\n".encode(),
        f"\ufeff{DIGEST.upper()} *./sub/my model\r\n\r\n".encode(),
        f"# made on Windows\r\n{DIGEST} sub\\my model".encode("utf-16"),
        f"SHA256 (sub/my model) = {DIGEST}\n".encode(),
    ],
    ids=["plain", "notepad", "powershell", "tagged"],
)
def test_checksums_as_people_save_them(tmp_path, text):
    write(tmp_path, {"SUMS": text, "sub/my model": MODEL})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").rules == {"sub/my model": VERIFIED}
    write(tmp_path, {"sub/my model": flipped(MODEL)})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").rules == {"sub/my model": MISMATCH}


@pytest.mark.parametrize("argument", ["model", "model/a"])
@pytest.mark.parametrize(
    ("sums", "name"),
    [
        ("model/SUMS", "a"),
        ("SUMS", "model/a"),
        ("model/SUMS", "model/a"),
        ("lists/SUMS", "a"),
        ("original/SUMS", "a"),
    ],
)
def test_where_names_are_looked_up(tmp_path, argument, sums, name):
    write(
        tmp_path,
        {sums: f"{DIGEST}  {name}\n".encode(), "model/a": flipped(MODEL), "original/a": MODEL},
    )
    assert Checked(tmp_path, argument, "--checksums", sums).rules == {"model/a": MISMATCH}


def test_a_folder_must_match_its_checksums_both_ways(tmp_path):
    sums = "".join(f"{DIGEST}  {name}\n" for name in ["a", "lost", "vocab.txt"]).encode()
    write(tmp_path, {"SUMS": sums, "a": MODEL, "added": MODEL, "vocab.txt": b"hello\n"})
    assert Checked(tmp_path, ".", "--checksums", "SUMS").rules == {
        "a": VERIFIED,
        "added": ["sha256-unlisted"],
        "vocab.txt": MISMATCH,
        "lost": ["missing-file"],
    }
    assert Checked(tmp_path, "a", "--checksums", "SUMS").rules == {"a": VERIFIED}
    assert Checked(tmp_path, ".", "--include", "a", "--checksums", "SUMS").rules == {"a": VERIFIED}


def test_a_list_for_a_tree_serves_one_folder_of_it(tmp_path):
    sums = "".join(f"{DIGEST}  {name}\n" for name in ["x/a", "y/a"]).encode()
    write(tmp_path, {"SUMS": sums, "x/a": MODEL, "y/a": flipped(MODEL)})
    assert Checked(tmp_path, "x", "--checksums", "SUMS").rules == {"x/a": VERIFIED}


def test_a_bad_line_is_named(tmp_path):
    write(tmp_path, {"SUMS": f"{DIGEST}  a\n{DIGEST[:32]}  b\n".encode(), "a": MODEL})
    done = run("check", "a", "--checksums", "SUMS", cwd=tmp_path)
    assert done.returncode == 2
    assert "SUMS: line 2: expected 64 hex digits" in done.stderr


@pytest.mark.parametrize(
    "argument", [".", REPOSITORY, SNAPSHOT, f"{SNAPSHOT}/sub/model.safetensors"]
)
def test_a_cache_blob_is_held_to_its_name(tmp_path, argument):
    write(
        tmp_path, cached(REPOSITORY, "abc", {"sub/model.safetensors": MODEL, "config.json": b"{}"})
    )
    write(tmp_path, {f"{REPOSITORY}/.no_exist/abc/pytorch_model.bin": b""})
    path = f"{SNAPSHOT}/sub/model.safetensors"
    assert Checked(tmp_path, argument).rules == {path: VERIFIED}
    write(tmp_path, {f"{REPOSITORY}/blobs/{DIGEST}": flipped(MODEL)})
    assert Checked(tmp_path, argument).rules == {path: MISMATCH}
    quick = Checked(tmp_path, argument, "--quick")
    assert (quick.rules, quick.exit) == ({path: ["not-verified"]}, 0)
    assert "SHA-256" in quick.files[path]["findings"][0]["message"]


def test_shards_and_other_blobs_are_verified_too(tmp_path):
    files = {
        "m.index.json": index(w="a.safetensors"),
        "a.safetensors": MODEL,
        "pieces.dat": b"# pieces",
    }
    write(tmp_path, cached(REPOSITORY, "abc", files))
    assert Checked(tmp_path).rules == {f"{SNAPSHOT}/m.index.json": VERIFIED}
    write(
        tmp_path,
        {f"{REPOSITORY}/blobs/{sha256(data)}": flipped(data) for data in (MODEL, b"# pieces")},
    )
    result = Checked(tmp_path)
    assert result.rules == {
        f"{SNAPSHOT}/m.index.json": MISMATCH,
        f"{SNAPSHOT}/pieces.dat": MISMATCH,
    }
    assert result.files[f"{SNAPSHOT}/m.index.json"]["findings"][0]["file"] == "a.safetensors"


def test_a_blob_is_reported_once_even_without_a_link(tmp_path):
    files = {"a.gguf": gguf(), "a.safetensors": MODEL}
    orphan = f"{REPOSITORY}/blobs/{sha256(RUNS_CODE)}"
    write(
        tmp_path,
        cached(REPOSITORY, "abc", files) | cached(REPOSITORY, "def", files) | {orphan: RUNS_CODE},
    )
    assert Checked(tmp_path).verdicts == {orphan: "unsafe"} | {
        f"{SNAPSHOT}/{name}": "ok" for name in files
    }
    assert list(Checked(tmp_path, ".", "--exclude", "*.gguf").files) == [
        orphan,
        f"{SNAPSHOT}/a.safetensors",
    ]


def test_one_index_is_checked_in_each_snapshot(tmp_path):
    files = {"m.index.json": index(w="a.safetensors")}
    write(
        tmp_path,
        cached(REPOSITORY, "abc", files | {"a.safetensors": MODEL})
        | cached(REPOSITORY, "def", files),
    )
    assert list(Checked(tmp_path).verdicts.values()) == ["ok", "invalid"]


@pytest.mark.parametrize("argument", [".", SNAPSHOT])
def test_blobs_in_the_store_that_repositories_share(tmp_path, argument):
    stored = "blobs/ab/" + "ab" * 32
    layout = cached(
        REPOSITORY, "abc", {"m.index.json": index(w="a.safetensors"), "a.safetensors": MODEL}
    )
    layout["blobs/.huggingface-shared-blobs"] = b"1\n"
    write(tmp_path, layout | {stored: MODEL, f"{REPOSITORY}/blobs/{DIGEST}": f"../../{stored}"})
    assert Checked(tmp_path, argument).rules == {f"{SNAPSHOT}/m.index.json": VERIFIED}
    write(tmp_path, {stored: flipped(MODEL)})
    assert Checked(tmp_path, argument).rules == {f"{SNAPSHOT}/m.index.json": MISMATCH}


def test_a_snapshot_may_not_link_to_another_repository(tmp_path):
    write(
        tmp_path,
        {
            f"models--b--c/blobs/{DIGEST}": MODEL,
            f"{SNAPSHOT}/a": f"../../../models--b--c/blobs/{DIGEST}",
        },
    )
    assert Checked(tmp_path, SNAPSHOT).rules == {f"{SNAPSHOT}/a": ["link-escapes"]}


def test_quick_skips_payloads_and_never_a_pickle(tmp_path):
    values = np.arange(100_000, dtype="f4")
    damaged = npz(w=values).replace(values[-4:].tobytes(), bytes(16))
    write(tmp_path, {"a.npz": damaged, "b.pt": RUNS_CODE})
    assert Checked(tmp_path).verdicts == {"a.npz": "invalid", "b.pt": "unsafe"}
    quick = Checked(tmp_path, ".", "--quick")
    assert quick.verdicts == {"a.npz": "ok", "b.pt": "unsafe"}
    assert quick.rules["a.npz"] == ["not-verified"]


def padded(ones, zeros, dtype):
    return np.concatenate([np.ones(ones, dtype), np.zeros(zeros, dtype)])


@pytest.mark.parametrize(
    ("array", "messages"),
    [
        (
            np.array([1, np.nan, np.inf, -np.inf], "f2"),
            ["NaN in 1 of 4 values", "infinity in 2 of 4 values"],
        ),
        (np.array([1e300, np.nan], "f8"), ["NaN in 1 of 2 values"]),
        (np.array([complex(1, np.inf)], "c8"), ["infinity in 1 of 2 values"]),
        (padded(1, 63, "f4"), []),
        (padded(1, 64, "i8"), ["the last 64 of 65 elements are zero"]),
        (padded(70_000, 200_000, "f4"), ["the last 200,000 of 270,000 elements are zero"]),
        (padded(1, 200_000, "f4")[::-1], []),
        (padded(0, 100, "f2"), ["all 100 elements are zero"]),
        (ONES[:0], []),
    ],
)
def test_values(tmp_path, array, messages):
    write(tmp_path, {"a": safetensors(fine=ONES, w=array)})
    assert Checked(tmp_path).rules == {"a": []}
    result = Checked(tmp_path, "a", "--values")
    assert [(f["tensor"], f["message"]) for f in result.files["a"]["findings"]] == [
        ("w", m) for m in messages
    ]
    assert result.exit == 0


def test_values_of_quantized_blocks(tmp_path):
    block = np.float16(np.nan).tobytes() + b"\1" * 32
    write(tmp_path, {"a": gguf(payload=block, ggml_type=8, elements=32)})
    assert "nan-values" in Checked(tmp_path, "a", "--values").rules["a"]
