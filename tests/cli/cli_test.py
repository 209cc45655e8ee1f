"""The commands' output, exit codes and behaviour as a process."""

import contextlib
import json
import os
import pty
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

BINARY = str(Path("cli/tensorgate").absolute())


def seed(name):
    return f"corpus/safetensors/{name}.safetensors"


SMALL = seed("ok.small")


def run(*arguments, code=0, **options):
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, **options)
    assert done.returncode == code, done
    return done


def on_terminal(*arguments, **variables):
    parent, child = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | variables
    process = subprocess.Popen(
        [BINARY, *map(str, arguments)], stdout=child, stderr=child, env=environment
    )
    os.close(child)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(parent, 4096):
            shown += chunk
    process.wait()
    return shown.decode()


def sparse_model(path, tensors, size):
    entries = {
        f"t{i}": {"dtype": "U8", "shape": [size], "data_offsets": [i * size, (i + 1) * size]}
        for i in range(tensors)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header)
    os.truncate(path, 8 + len(header) + tensors * size)
    return path


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["check", SMALL], 0),
        (["check", seed("gap.first")], 1),
        (["check", seed("unsupported-dtype.future")], 2),
        (["check", seed("unsupported-dtype.future"), seed("gap.first"), SMALL], 1),
        (["check", "absent.safetensors"], 2),
        (["check", seed("unknown-field.nested")], 0),
        (["check", "--strict", seed("unknown-field.nested")], 1),
        (["check", "--max-tensors", "2", SMALL], 0),
        (["check", "--max-tensors", "1", SMALL], 2),
        (["check", "--max-memory", "lots", SMALL], 2),
        (["check"], 2),
        (["inspect", seed("gap.first")], 1),
        (["extract", SMALL, "absent"], 2),
        (["extract", "--dtype", "F7", SMALL, "bias"], 2),
        (["explain", "no-such-rule"], 2),
        (["frobnicate"], 2),
        ([], 2),
        (["--help"], 0),
        (["convert", "--help"], 0),
    ],
)
def test_exit_codes(arguments, code):
    run(*arguments, code=code)


def test_version_and_explain():
    assert run("--version").stdout.startswith(b"tensorgate 0.")
    assert b"git lfs pull" in run("explain", "lfs-pointer").stdout
    assert b"invalid    overlap\n" in run("explain").stdout


def test_check_json():
    document = json.loads(run("check", "--json", seed("byte-length.short"), code=1).stdout)
    (report,) = document["files"]
    assert (document["schema"], report["format"], report["verdict"]) == (
        1,
        "safetensors",
        "invalid",
    )
    message = "expected 8 data bytes for F32 [2], found 4"
    assert report["findings"] == [
        {"rule": "byte-length", "severity": "error", "message": message, "offset": 9, "tensor": "a"}
    ]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("lfs-pointer.clone.safetensors", "git lfs pull"),
        ("html-page.login.bin", "download the raw file"),
        ("empty-file.nothing.safetensors", "download it again"),
        ("zero-filled.reserved.safetensors", "download it again"),
        ("error-text.plain.safetensors", "Entry not found"),
    ],
)
def test_a_failed_download_says_what_to_do(name, advice):
    assert advice in run("check", f"corpus/downloads/{name}", code=1).stdout.decode()


def test_inspect_is_an_aligned_table():
    assert run("inspect", SMALL).stdout.decode() == (
        f"{SMALL}: safetensors, 2 tensors, 32 B\n\n"
        "metadata  value\n"
        'format    "pt"\n\n'
        "tensor  dtype  shape   size\n"
        "weight  F32    [2, 3]  24 B\n"
        "bias    F32    [2]      8 B\n\n"
        "dtype  tensors  parameters  size\n"
        "F32          2           8  32 B\n"
    )


def test_long_metadata_fits_a_terminal_unless_asked_for_whole(tmp_path):
    header = json.dumps({"__metadata__": {"description": "x" * 300}}).encode()
    (tmp_path / "m").write_bytes(struct.pack("<Q", len(header)) + header)
    assert len(on_terminal("inspect", "--flat", tmp_path / "m").splitlines()[-1]) == 80
    assert "x" * 300 in on_terminal("inspect", "--full", tmp_path / "m")


def test_inspect_json():
    document = json.loads(run("inspect", "--json", SMALL).stdout)
    assert document["metadata"] == {"format": "pt"}
    offset = os.path.getsize(SMALL) - 8
    assert document["tensors"][1] == {
        "name": "bias",
        "dtype": "F32",
        "shape": [2],
        "bytes": 8,
        "offset": offset,
    }


def test_text_from_a_file_cannot_act_on_the_terminal():
    assert "\\n\\x1b\\x00" in on_terminal("inspect", seed("ok.escapes"))
    assert b"\x1b" not in run("inspect", "--json", seed("ok.escapes")).stdout


def test_colour_only_on_a_terminal():
    assert "\x1b[1;32mok" in on_terminal("check", SMALL)
    assert "\x1b[1;" not in on_terminal("check", SMALL, NO_COLOR="1")
    assert b"\x1b" not in run("check", SMALL).stdout


def test_extract(tmp_path):
    assert run("extract", SMALL, "bias").stdout == struct.pack("<2f", 0.5, -0.5)
    assert run("extract", SMALL, "bias", "--dtype", "f16").stdout == struct.pack("<2e", 0.5, -0.5)
    assert "use -o FILE" in on_terminal("extract", SMALL, "bias")
    for name, expected in {"weight": [[1, 2, 3], [4, 5, 6]], "bias": [0.5, -0.5]}.items():
        run("extract", SMALL, name, "-o", tmp_path / "t.npy")
        np.save(tmp_path / "expected.npy", np.array(expected, np.float32))
        assert (tmp_path / "t.npy").read_bytes() == (tmp_path / "expected.npy").read_bytes()
    run("extract", SMALL, "bias", "--dtype", "BF16", "-o", tmp_path / "no.npy", code=2)
    assert not (tmp_path / "no.npy").exists()


def test_a_full_standard_output_is_a_failure():
    with open("/dev/full", "wb") as full:
        assert subprocess.run([BINARY, "extract", SMALL, "bias"], stdout=full).returncode == 2


@pytest.mark.parametrize(
    ("size", "files"), [("2000", 4), ("2KB", 4), ("2KiB", 3), ("0.003 MB", 3), ("5GB", 1)]
)
def test_shard_sizes(tmp_path, size, files):
    source = sparse_model(tmp_path / "in", 3, 1010)
    run("convert", source, tmp_path / "model.safetensors", "--max-shard-size", size, "--no-sync")
    assert len(list(tmp_path.glob("model*"))) == files


def test_ignore_trailing_bytes_rewrites_only_that_fault(tmp_path):
    output = tmp_path / "out.safetensors"
    run("convert", seed("trailing-bytes.one"), output, code=1)
    run("convert", "--ignore-trailing-bytes", seed("gap.first"), output, code=1)
    assert not output.exists()
    assert (
        b"warning"
        in run("convert", "--ignore-trailing-bytes", seed("trailing-bytes.one"), output).stderr
    )
    run("check", "--strict", output)


def test_convert_draws_progress_only_on_a_terminal(tmp_path):
    assert "0% of 32 B" in on_terminal("convert", SMALL, tmp_path / "a.safetensors")
    assert run("convert", SMALL, tmp_path / "b.safetensors").stderr == b""


def test_a_file_size_limit_fails_cleanly(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    assert (
        b"cannot write"
        in run("convert", SMALL, tmp_path / "out.safetensors", code=2, preexec_fn=limit).stderr
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(tmp_path, sent):
    source = sparse_model(tmp_path / "in", 2000, 1 << 20)
    command = [BINARY, "convert", source, tmp_path / "m.safetensors", "--max-shard-size", "1MiB"]
    process = subprocess.Popen(command, preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL))
    while process.poll() is None and not list(tmp_path.glob(".tensorgate-*")):
        time.sleep(0.001)
    process.send_signal(sent)
    assert process.wait() == -sent
    assert list(tmp_path.iterdir()) == [source]


def test_globals_are_fields_and_a_list_that_can_be_admitted(tmp_path):
    model, listed = tmp_path / "a.pkl", tmp_path / "globals.txt"
    model.write_bytes(b"\x80\2(cmy\nB\ncmy\nA\ncmy\nB\nl.")
    findings = json.loads(run("check", "--json", model, code=1).stdout)["files"][0]["findings"]
    assert {name for finding in findings for name in finding["globals"]} == {"my.A", "my.B"}
    results = json.loads(run("check", "--sarif", model, code=1).stdout)["runs"][0]["results"]
    assert [r["properties"]["globals"] for r in results] == [f["globals"] for f in findings]
    listed.write_bytes(run("check", "--print-globals", model, code=1).stdout)
    assert listed.read_text() == "my.A\nmy.B\n"
    assert run("check", "--print-globals", "--allow-globals-from", listed, model).stdout == b""


def test_printed_globals_never_admit_a_dangerous_or_another_name(tmp_path):
    model = tmp_path / "a.pkl"
    model.write_bytes(b"\x80\2(cos\ngetcwd\ncmy\nA#b\ncmy\nA\ros.getcwd\nl.")
    assert run("check", "--print-globals", model, code=1).stdout.decode().splitlines() == [
        "# my.A\\ros.getcwd (cannot be listed)",
        "# my.A#b (cannot be listed)",
        "# os.getcwd (dangerous)",
    ]
    assert b"[gap]" in run("check", "--print-globals", seed("gap.first"), code=1).stderr


def test_a_command_that_did_its_job_prints_no_error(tmp_path):
    model = tmp_path / "a.pkl"
    model.write_bytes(b"\x80\2cmy\nA\n.")
    for command in (["inspect"], ["diff", model]):
        said = run(*command, model, "--no-profiles").stderr
        assert b"a.pkl: unsafe: " in said
        assert b"error:" not in said


@pytest.mark.parametrize("scales", ["a.weight_scale_inv", "a.scale_weight", "b.weight_scale"])
def test_casting_fp8_warns_of_its_scales(tmp_path, scales):
    entries = {
        scales: {"dtype": "F32", "shape": [], "data_offsets": [0, 4]},
        "a.weight": {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [4, 5]},
    }
    header = json.dumps(entries).encode()
    model, out = tmp_path / "a.safetensors", tmp_path / "b.safetensors"
    model.write_bytes(struct.pack("<Q", len(header)) + header + bytes(5))
    for command in (["convert", model, out], ["extract", model, "a.weight"]):
        assert run(*command).stderr == b""
        said = run(*command, "--dtype", "BF16").stderr
        assert (b"[scales-not-applied]" in said) == scales.startswith("a.")
