"""Imports, signals and threads, each in an interpreter of its own."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest


def run(code, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


@pytest.fixture
def endless(raw_file):
    """A sparse file of 64 GiB, which no test waits for."""
    path = raw_file({})
    count, size = 1024, 64 << 20
    rows = (
        f'"{i}":{{"dtype":"F32","shape":[{size // 4}],"data_offsets":[{i * size},{end}]}}'
        for i, end in enumerate(range(size, count * size + 1, size))
    )
    header = ("{" + ",".join(rows) + "}").encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header)
    os.truncate(path, 8 + len(header) + count * size)
    return path


def test_neither_framework_is_imported_or_needed(path):
    done = run(
        """
        import sys, tensorgate, tensorgate.numpy, tensorgate.torch
        print(memoryview(tensorgate.open(sys.argv[1])["bias"].read()).cast("q").tolist())
        print({"numpy", "torch"} & set(sys.modules))
        """,
        path,
    )
    assert done.stdout == "[-1, 2]\nset()\n", done.stderr


# The other thread runs only if the GIL is released, since Python never switches by itself here.
INTERRUPT = """
    import os, resource, signal, sys, threading, numpy, tensorgate
    for limit in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
        resource.setrlimit(limit, (8 << 30, 8 << 30))  # Should the signal be ignored.
    path = sys.argv[1]
    model = tensorgate.open(path)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setswitchinterval(1000)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
"""


@pytest.mark.parametrize(
    "call",
    [
        "model.numpy()",
        "tensorgate.check(path, sha256='0' * 64)",
        "tensorgate.diff(model, model)",
        "tensorgate.convert(model, path + '.safetensors')",
    ],
)
def test_ctrl_c_interrupts(endless, call):
    handled = f"""
    try:
        {call}
    except KeyboardInterrupt:
        print("interrupted", len(model["0"].read()))
    """
    done = run(INTERRUPT + handled, endless)
    assert (done.returncode, done.stdout) == (0, f"interrupted {64 << 20}\n"), done.stderr
    assert os.listdir(endless.parent) == [endless.name]


def test_ctrl_c_ends_the_program(endless):
    done = run(INTERRUPT + "    model.numpy()", endless)
    assert done.returncode == -signal.SIGINT
    assert "KeyboardInterrupt" in done.stderr


def test_a_daemon_thread_does_not_abort_the_exit(path):
    done = run(
        """
        import sys, threading, time, tensorgate
        tensor = tensorgate.open(sys.argv[1])["weight"]
        def read():
            while True:
                tensor.read()
        threading.Thread(target=read, daemon=True).start()
        time.sleep(0.05)
        """,
        path,
    )
    assert (done.returncode, done.stderr) == (0, "")
