import ctypes
import os
import platform
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gate import BINARY, run, safetensors, write

STATE = run("explain", "--verbose").stderr
LIBC = ctypes.CDLL(None)
HAS_LANDLOCK = LIBC.syscall(444, None, 0, 1) > 0

pytestmark = pytest.mark.skipif("sanitizer" in STATE, reason="sanitizer builds have no sandbox")


def probe(folder, mode):
    """The actions that succeed, and those that are refused."""
    write(folder, {"kept": b"data", "out/old": b""})
    command = [Path(os.environ["PROBE"]).resolve(), mode]
    lines = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert len(lines) == 12
    return [
        {line.split("=")[0] for line in lines if line.endswith(word)}
        for word in ("allowed", "refused")
    ]


def test_every_action_works_without_the_sandbox(tmp_path):
    assert probe(tmp_path, "free")[1] == set()


def test_a_reader_can_only_read(tmp_path):
    assert probe(tmp_path, "reader")[0] == {"read", "thread"}


@pytest.mark.skipif(not HAS_LANDLOCK, reason="the kernel has no Landlock")
def test_a_writer_is_refused_outside_its_folder(tmp_path):
    assert probe(tmp_path, "writer")[0] == {"read", "thread", "create inside"}
    assert (tmp_path / "kept").read_bytes() == b"data"
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(not HAS_LANDLOCK, reason="the kernel has no Landlock")
def test_a_reader_of_urls_cannot_read_files(tmp_path):
    assert probe(tmp_path, "remote")[0] == {"thread"}


def test_verbose_says_what_is_active():
    assert "seccomp active" in STATE
    assert ("Landlock active" in STATE) == HAS_LANDLOCK


def filters(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Seccomp_filters"))


def test_the_command_line_is_confined_while_it_reads(tmp_path):
    write(tmp_path, {"a": safetensors(w=np.ones(1 << 20, "f4"))})
    with subprocess.Popen(
        [BINARY, "extract", tmp_path / "a", "w"], stdout=subprocess.PIPE
    ) as process:
        process.stdout.read(1)
        assert filters(process.pid) == filters("self") + 1
        process.stdout.read()


@pytest.mark.parametrize(
    "destination",
    [
        "new.safetensors",
        "out/old.safetensors",
        "out/link.safetensors",
        "alias/new.safetensors",
        "a.safetensors",
    ],
)
def test_atomic_writes_still_work(tmp_path, destination):
    links = {"alias": "out", "out/link.safetensors": "../kept"}
    write(
        tmp_path,
        {"a.safetensors": safetensors(), "out/old.safetensors": b"old", "kept": b"kept"} | links,
    )
    done = run("convert", "a.safetensors", destination, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert run("diff", "a.safetensors", destination, cwd=tmp_path).returncode == 0
    assert (tmp_path / "kept").read_bytes() == b"kept"
    assert not list(tmp_path.rglob("*.tmp"))


def act_as_an_old_kernel():
    """A filter on the child under which Landlock and further filters are not implemented."""
    load, jump_if_equal, give, allow, enosys = 0x20, 0x15, 0x06, 0x7FFF0000, 0x50026
    prctl = {"x86_64": 157, "aarch64": 167}[platform.machine()]
    set_no_new_privileges, set_seccomp = 38, 22
    steps = [
        (load, 0, 0, 0),
        (jump_if_equal, 3, 0, 444),
        (jump_if_equal, 0, 3, prctl),
        (load, 0, 0, 16),
        (jump_if_equal, 0, 1, set_seccomp),
        (give, 0, 0, enosys),
        (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    LIBC.prctl(set_no_new_privileges, 1, 0, 0, 0)
    LIBC.prctl(set_seccomp, 2, struct.pack("HP", len(steps), ctypes.addressof(code)))


def test_it_carries_on_where_the_kernel_has_neither(tmp_path):
    done = run(
        "check", "--verbose", write(tmp_path, {"a": safetensors()}), preexec_fn=act_as_an_old_kernel
    )
    assert done.returncode == 0
    assert done.stderr.count("off (Function not implemented)") == 2
