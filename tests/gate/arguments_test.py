"""Odd names, text files that people edit, and signals."""

import json
import os
import signal
import struct
import subprocess

import numpy as np
import pytest
from gate import BINARY, RUNS_CODE, Checked, run, safetensors, write


@pytest.mark.parametrize("odd", [b"z\x1b[31m", b"\xff\xfe", "\u202e\u180e\ufff9".encode()])
def test_a_usage_error_escapes_its_arguments(odd):
    for arguments in ([b"inspect", b"a", odd], [b"check", b"a", b"--threads", odd], [odd]):
        done = subprocess.run([BINARY, *arguments], capture_output=True, check=False)
        assert done.returncode == 2
        assert all(byte == 10 or 32 <= byte < 127 for byte in done.stderr), done.stderr
        assert b"\\" in done.stderr


def test_a_usage_error_is_escaped_only_once():
    assert '"\\x1b" is not a size' in run("check", "a", "--max-work", "\x1b").stderr


def test_json_tells_paths_that_are_not_utf8_apart(tmp_path):
    names = [b"\xfe\xff.safetensors", b"\xff\xfe.safetensors"]
    write(
        tmp_path, {os.fsdecode(name): safetensors() for name in [*names, "é.safetensors".encode()]}
    )
    files = Checked(tmp_path).files
    assert "path_hex" not in files.pop("é.safetensors")
    assert list(files) == ["\\xfe\\xff.safetensors", "\\xff\\xfe.safetensors"]
    assert [bytes.fromhex(file["path_hex"]) for file in files.values()] == [
        b"./" + n for n in names
    ]
    inspected = json.loads(run("inspect", "--json", os.fsdecode(names[0]), cwd=tmp_path).stdout)
    assert inspected["path_hex"] == names[0].hex()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_allow_list_has_any_line_ends(tmp_path, encoding, end):
    write(tmp_path, {"m.pkl": RUNS_CODE, "list": f"# ours{end}{end}os.getcwd".encode(encoding)})
    assert Checked(tmp_path, "m.pkl").verdicts == {"m.pkl": "unsafe"}
    assert Checked(tmp_path, "m.pkl", "--allow-globals-from", "list").verdicts == {"m.pkl": "ok"}


def test_inspect_says_when_it_cannot_show_a_whole_list(tmp_path):
    key = struct.pack("<Q", 1) + b"a" + struct.pack("<IIQ", 9, 0, 100_000) + bytes(100_000)
    write(tmp_path, {"m.gguf": b"GGUF" + struct.pack("<IQQ", 3, 0, 1) + key})
    assert "metadata-shortened" not in run("inspect", "--full", tmp_path / "m.gguf").stderr
    done = run("inspect", "--full", "--max-memory", "1MiB", tmp_path / "m.gguf")
    assert "metadata-shortened" in done.stderr


def test_a_second_interrupt_ends_a_process_that_is_stuck(tmp_path):
    # Each tensor is skipped with a message, until the pipe that nobody reads is full.
    write(
        tmp_path,
        {"m.safetensors": safetensors(**{f"{i:099}": np.ones(1, "u1") for i in range(2000)})},
    )
    with subprocess.Popen(
        [BINARY, "convert", "m.safetensors", "out.tlf32", "--skip-unreadable"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert os.read(child.stderr.fileno(), 8) == b"skipped:"
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0.5)
        for _ in range(100):
            child.send_signal(signal.SIGINT)
            try:
                child.wait(0.2)
                break
            except subprocess.TimeoutExpired:
                continue
        assert child.poll() == -signal.SIGINT


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("chekc a", "check"),
        ("Inspect", "inspect"),
        ("conv", "convert"),
        ("check a --jsn", "--json"),
    ],
)
def test_a_slip_gets_a_suggestion(typed, meant):
    done = run(*typed.split())
    assert (done.returncode, f'did you mean "{meant}"?' in done.stderr) == (2, True), done.stderr


def test_a_word_that_is_like_no_command_gets_none():
    assert run("model.bin").stderr.startswith('There is no command "model.bin"\n')
