"""What a walk finds, skips and refuses."""

import bz2
import ctypes
import gzip
import lzma
import os
import pickle
import subprocess
import zlib

import pytest
from gate import (
    BINARY,
    LFS_POINTER,
    ONES,
    RUNS_CODE,
    RUNS_CODE_AS_TEXT,
    Checked,
    descriptor_limit,
    gguf,
    npz,
    run,
    safetensors,
    write,
)

MODEL = {"model.safetensors": safetensors()}


def test_models_are_found_by_content_and_the_rest_is_skipped(tmp_path):
    others = {
        ".gitattributes": b"*.bin filter=lfs\n",
        "README.md": b"# A model\n",
        "__init__.py": b"",
        "config.json": b'{"model_type": "bert"}',
        "index.html": b"<html></html>",
        "logo.png": LFS_POINTER,
        "messages.mo": b"\xde\x12\x04\x95\0\0\0\0{\0\0\0\x1c\0\0\0",
        "spiece.model": b"\n\x0e\n\x05<unk>\x15\0\0\0\0\x18\x02\x12\x02\x18\x02",
        "vocab.txt.gz": gzip.compress(b"hello world\n"),
        "zeros": bytes(100),
    }
    models = {"a/weights": safetensors(), "b/c/notes.txt": gguf(), "data": npz(w=ONES)}
    result = Checked(write(tmp_path, others | models))
    assert result.verdicts == dict.fromkeys(models, "ok")
    assert result.skipped == list(others)
    assert result.exit == 0


@pytest.mark.parametrize(
    "name", ["README.md", "config.json", ".hidden/x", ".git/config", ".no_exist/a/b"]
)
@pytest.mark.parametrize(
    "content",
    [RUNS_CODE, RUNS_CODE_AS_TEXT, b"V" + b"a" * 9000 + b"\n0" + RUNS_CODE_AS_TEXT],
    ids=["binary", "text", "late"],
)
def test_a_pickle_is_never_skipped(tmp_path, name, content):
    result = Checked(write(tmp_path, MODEL | {name: content}))
    assert (result.verdicts[name], result.exit) == ("unsafe", 1)


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("a.safetensors", b"", "empty-file"),
        ("a.bin", LFS_POINTER, "lfs-pointer"),
        ("a.h5", LFS_POINTER, "lfs-pointer"),
        ("a.GGUF", b"<html></html>", "html-page"),
        ("a.pt", bytes(100), "zero-filled"),
        ("a.bin", b"\xff\x01\x02\x03" * 9, "unknown-format"),
    ],
)
def test_a_file_named_like_a_model_is_never_skipped(tmp_path, name, content, rule):
    assert Checked(write(tmp_path, {name: content})).rules == {name: [rule]}


@pytest.mark.parametrize(
    ("name", "content", "verdict"),
    [
        ("labels.txt", b"cat\ndog\nfish\n", "ok"),
        ("labels.txt", b"cat\ndog\n", "ok"),
        ("top_level.txt", b"isympy\nsympy\n", "ok"),
        ("model.sav", b"cat\ndog\nfish\n", "unsafe"),
        ("model.pkl.xz", b"cat\ndog\nfish\n", "unsafe"),
        ("labels.bin", b"cat\ndog\nfish\n", "unsafe"),
        ("labels.txt", b"car\ntruck\ncyclist\npedestrian\nbus\n", "ok"),
        (".gitignore", b"checkpoints\n__pycache__\n.env\n", "ok"),
        ("labels.txt", b"car\ntruck\ncat\ndog\nanimal\n", "ok"),
        ("labels.txt", b"cos\ngetcwd\n.", "unsafe"),
        ("labels.txt", b"c.os\ngetcwd\n.", "unsafe"),
        ("labels.txt", b"cat\ndog\nNa.", "unsafe"),
        ("labels.txt", b"cat\ndog\nV" + b"a" * 70_000 + b"\na.", "unsafe"),
        ("labels.txt", b"cat\ndog\ncat\na.b\na.", "unsafe"),
        ("labels.txt", b"cat\ndog\ncat\ndog\nbcat\ndog\nb.", "unsafe"),
        ("labels.txt", b"cvenv.__main__\nmain\n", "unsafe"),
        ("labels.txt", b"cat\ndog\nVdata\nb.", "unsafe"),
        ("labels.txt", b"cat\ndog\ncat\n__dict__\nb.", "unsafe"),
        ("labels.txt", b"cat\ndog\n.(iat\ndog!", "unsafe"),
        ("labels.txt", b"cat\ndog\n(tRfish\n", "unsafe"),
        ("labels.txt", b"cat\ndog\nV" + b"a" * 9000 + b"\n0(tR.", "unsafe"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_word_list_that_resembles_an_import_is_only_a_warning(tmp_path, name, content, verdict):
    result = Checked(write(tmp_path, MODEL | {name: content}))
    assert result.verdicts[name] == verdict
    assert (result.rules[name] == ["resembles-pickle"]) == (verdict == "ok")


def test_an_argument_is_never_skipped(tmp_path):
    write(tmp_path, MODEL | {"README.md": b"# A model\n"})
    result = Checked(tmp_path, ".", "README.md", "--exclude", "*.md")
    assert result.verdicts == {"README.md": "unchecked", "model.safetensors": "ok"}


PICKLE = pickle.dumps({"a": 1})
UNREAD = {
    "executorch": b"\x1c\0\0\0ET12" + bytes(40),
    "ort": b"\x14\0\0\0ORTM" + bytes(40),
    "ggml": b"tjgg\x03\0\0\0",
    "7z": b"7z\xbc\xaf\x27\x1c\0\x04",
    "zlib of old": b"ZF" + b"f".ljust(19) + zlib.compress(PICKLE),
    "ncnn": b"7767517\n1 1\n",
    "orbax": b'{"tree_metadata": {}}',
    "orbax database": b"\x0c\xdb\x3a\x2a" + bytes(8),
}


@pytest.mark.parametrize("kind", UNREAD)
def test_a_format_that_is_not_read_is_unchecked_by_name(tmp_path, kind):
    result = Checked(write(tmp_path, MODEL | {"other": UNREAD[kind]}))
    assert result.files["other"]["format"] == kind.split()[0]
    assert (result.rules["other"], result.exit) == (["unsupported-format"], 2)


COMPRESSORS = {
    "gzip": gzip.compress,
    "zlib": lambda data: zlib.compress(data, 3),
    "zlib that starts late": lambda data: (
        b"x\x9c" + b"\0\0\0\xff\xff" * 900 + zlib.compress(data)[2:]
    ),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE),
}


@pytest.mark.parametrize("codec", COMPRESSORS)
@pytest.mark.parametrize(
    ("content", "verdict"),
    [(PICKLE, "ok"), (RUNS_CODE_AS_TEXT, "unsafe"), (RUNS_CODE_AS_TEXT[:-1] + b"!", "unsafe")],
)
def test_a_compressed_pickle_gets_the_pickles_verdict(tmp_path, codec, content, verdict):
    result = Checked(write(tmp_path, MODEL | {"other": COMPRESSORS[codec](content)}))
    assert result.verdicts["other"] == verdict


def test_a_format_that_is_not_read_cannot_hide_a_pickle(tmp_path):
    content = (
        b"T\0\x20\0\0".ljust(512) + b"\x89HDF\r\n\x1a\n".ljust(0x2005 - 512) + RUNS_CODE_AS_TEXT
    )
    result = Checked(write(tmp_path, {"a": content}))
    assert (result.files["a"]["format"], result.verdicts["a"]) == ("hdf5", "unsafe")


@pytest.mark.parametrize("files", [{}, {"README.md": b"# Hello\n"}, {"a.py": b"x = 1\n"}])
def test_a_folder_without_a_model_does_not_pass(tmp_path, files):
    (tmp_path / "bare").mkdir()
    write(tmp_path / "bare", files)
    write(tmp_path / "good", MODEL)
    assert Checked(tmp_path, "bare").exit == 2
    assert Checked(tmp_path, "good", "bare").rules["bare"] == ["nothing-to-check"]
    assert Checked(tmp_path, ".", "good").exit == 0


@pytest.mark.parametrize(
    ("flags", "checked"),
    [
        ("--include *.gguf", "b.gguf old/c.gguf x/old/d.gguf"),
        ("--include a.* --include b.*", "a.sft b.gguf"),
        ("--exclude old", "a.sft b.gguf"),
        ("--exclude old/", "a.sft b.gguf"),
        ("--exclude old/*", "a.sft b.gguf x/old/d.gguf"),
        ("--exclude ./old", "a.sft b.gguf x/old/d.gguf"),
        ("--exclude **/old/*.gguf", "a.sft b.gguf"),
        ("--include *.gguf --exclude [cd].*", "b.gguf"),
        ("--include x", "x/old/d.gguf"),
    ],
)
def test_globs(tmp_path, flags, checked):
    write(
        tmp_path,
        {"a.sft": safetensors()} | dict.fromkeys(["b.gguf", "old/c.gguf", "x/old/d.gguf"], gguf()),
    )
    assert list(Checked(tmp_path, ".", *flags.split()).files) == checked.split()


@pytest.mark.parametrize(
    "target", ["../outside/model.safetensors", "../outside", "../outside/absent"]
)
def test_a_link_must_stay_beneath_the_argument_or_a_root(tmp_path, target):
    write(tmp_path / "outside", MODEL)
    folder = write(tmp_path / "download", MODEL | {"notes": target})
    assert Checked(folder).rules["notes"] == ["link-escapes"]
    allowed = Checked(folder, ".", "--root", "../outside")
    assert (allowed.exit, len(allowed.files)) == (0, 1 if "absent" in target else 2)


def test_loops_pipes_and_dangling_links_do_not_stop_the_run(tmp_path):
    links = {
        "self": ".",
        "d/up": "..",
        "a": "b",
        "b": "a",
        "c.pt": "c.pt",
        "gone": "x",
        "gone.pt": "x",
    }
    write(tmp_path, MODEL | links)
    os.mkfifo(tmp_path / "pipe")
    os.mkfifo(tmp_path / "pipe.gguf")
    result = Checked(tmp_path)
    assert result.rules == {
        "c.pt": ["not-regular-file"],
        "gone.pt": ["missing-file"],
        "model.safetensors": [],
        "pipe.gguf": ["not-regular-file"],
    }
    assert result.skipped == ["a", "b", "gone", "pipe"]


def obey_file_modes():
    """Root reads everything until it gives up these two capabilities."""
    drop_from_bounding_set, override, read_search = 24, 1, 2
    for capability in (override, read_search):
        ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


def test_what_cannot_be_read_is_unchecked(tmp_path):
    write(tmp_path, MODEL | {"closed/a.pt": RUNS_CODE, "notes.txt": RUNS_CODE})
    (tmp_path / "closed").chmod(0)
    (tmp_path / "notes.txt").chmod(0)
    result = Checked(tmp_path, preexec_fn=obey_file_modes)
    (tmp_path / "closed").chmod(0o700)
    assert result.rules == {
        "closed": ["io-error"],
        "model.safetensors": [],
        "notes.txt": ["io-error"],
    }


def test_nothing_in_the_folder_configures_the_scan(tmp_path):
    settings = dict.fromkeys([".gitignore", ".tensorgateignore", "CACHEDIR.TAG"], b"*\n")
    write(
        tmp_path,
        settings | {"tensorgate.toml": b'exclude = ["*"]\n', "--exclude=*": b"", "a.pt": RUNS_CODE},
    )
    assert Checked(tmp_path).verdicts == {"a.pt": "unsafe"}


def test_the_copies_that_git_keeps_are_skipped(tmp_path):
    copy = ".git/lfs/objects/ab/cd/" + "abcd" * 16
    result = Checked(write(tmp_path, MODEL | {copy: safetensors()}))
    assert (list(result.files), result.skipped) == (list(MODEL), [copy])


def test_the_order_does_not_depend_on_the_threads(tmp_path):
    names = [f"{i % 7}/{i * 37 % 100}.gguf" for i in range(100)]
    write(tmp_path, dict.fromkeys(names, gguf()))
    assert list(Checked(tmp_path, ".", "--threads", 8).files) == sorted(names)
    assert (
        run("check", tmp_path, "--threads", 1).stdout
        == run("check", tmp_path, "--threads", 8).stdout
    )


def peak_kib(folder):
    """The report is far more than a pipe holds, so the process waits to be measured."""
    command = [BINARY, "check", "--threads", "32", "--list-skipped", folder]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=descriptor_limit(256)
    ) as process:
        process.stdout.read(1)
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        assert process.stdout.read().endswith(b"Summary: 10,000 ok\n")
    return peak


def test_ten_thousand_models_take_few_descriptors_and_little_memory(tmp_path):
    # Each model takes 8 KiB of header, which would add up to 80 MiB if it were kept.
    model = safetensors(**{"w" * 8000: ONES})
    peak = peak_kib(write(tmp_path, {f"{i}.safetensors": model for i in range(10_000)}))
    assert peak < 64 << 10 or "sanitizer" in run("explain", "--verbose").stderr
