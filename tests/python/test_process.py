"""Imports, signals and threads, each in an interpreter of its own."""

import gzip
import os
import signal
import subprocess
import sys
import tarfile
import textwrap
from pathlib import Path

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


@pytest.fixture
def slow_to_open(tmp_path):
    """An archive that opening has to inflate, to 64 GiB."""
    member = tarfile.TarInfo("model.npy")
    member.size = 64 << 30
    path = tmp_path / "model.tar.gz"
    zeros = gzip.compress(bytes(64 << 20))
    path.write_bytes(gzip.compress(member.tobuf(tarfile.GNU_FORMAT)) + zeros * 1025)
    return path


OPEN_WITH_ALARM = """
    import os, signal, sys, tensorgate
    signal.signal(signal.SIGALRM, lambda *_: on_alarm())
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        tensorgate.open(sys.argv[1], max_expanded_bytes="1TB", max_work_bytes="1TB")
    except (KeyboardInterrupt, tensorgate.Error) as error:
        print(type(error).__name__, error)
"""


def test_ctrl_c_stops_an_open(slow_to_open):
    setup = """
    def on_alarm():
        with open("/proc/self/io") as counters:
            print(int(counters.readline().split()[1]) < os.path.getsize(sys.argv[1]))
        raise KeyboardInterrupt
    """
    done = run(setup + OPEN_WITH_ALARM, slow_to_open)
    assert done.stdout == "True\nKeyboardInterrupt \n", done.stderr


def test_an_open_goes_on_after_a_handler_that_uses_the_package(slow_to_open, path):
    setup = """
    def on_alarm():
        print("bias" in tensorgate.open(sys.argv[2]))
        os.truncate(sys.argv[1], 0)
    """
    done = run(setup + OPEN_WITH_ALARM, slow_to_open, path)
    assert done.stdout.startswith("True\nInvalidError"), done.stderr
    assert "truncated after it was opened" in done.stdout


def test_a_handler_may_parse_xml_while_an_open_does(tmp_path):
    for name, comments in (("small", 0), ("large", 2_000_000)):
        layers = "<!-- a -->" * comments
        (tmp_path / f"{name}.xml").write_text(f'<net version="11"><layers>{layers}</layers></net>')
    done = run(
        """
        import os, signal, sys, tensorgate
        os.chdir(sys.argv[1])
        inner = []
        def on_alarm(*_):
            inner.append(tensorgate.open("small.xml").format)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        signal.signal(signal.SIGALRM, on_alarm)
        on_alarm()
        print(tensorgate.open("large.xml").format, set(inner))
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        """,
        tmp_path,
    )
    assert done.stdout == "openvino {'openvino'}\n", done.stderr


@pytest.mark.parametrize("forker", ["signal.signal(signal.SIGALRM, fork)", "progress = fork"])
def test_a_forked_child_does_not_wait_for_the_parents_work(endless, path, forker):
    done = run(
        f"""
        import os, signal, sys, tensorgate
        progress = None
        def fork(*_):
            if os.fork():
                os.wait()
                raise KeyboardInterrupt
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        {forker}
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            tensorgate.check(sys.argv[1], sha256="0" * 64, progress=progress)
        except tensorgate.Error as error:
            print(error, tensorgate.check(sys.argv[2]).ok)
        except KeyboardInterrupt:
            print("parent")
        """,
        endless,
        path,
    )
    assert done.stdout == "the process forked True\nparent\n", done.stderr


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


def test_the_exit_cancels_a_daemon_thread_that_is_in_a_callback(raw_file):
    path = raw_file({f"t{i}": ("U8", [1], b"x") for i in range(200)})
    for _ in range(5):
        done = run(
            """
            import sys, threading, time, tensorgate
            begun = threading.Event()
            def report(progress):
                while progress.index > 5:
                    begun.set()
                    time.sleep(0.0001)
            options = dict(max_shard_size=1, sync=False, progress=report)
            arguments = (sys.argv[1], sys.argv[1] + ".safetensors")
            threading.Thread(
                target=tensorgate.convert, args=arguments, kwargs=options, daemon=True
            ).start()
            assert begun.wait(60)
            """,
            path,
        )
        assert (done.returncode, done.stderr) == (0, "")
        assert os.listdir(path.parent) == [path.name]


SHORT_OF_MEMORY = """
    import resource, sys, tensorgate, tensorgate.torch
    path, spare = sys.argv[1], int(sys.argv[2])
    size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + spare
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
"""


@pytest.mark.parametrize("spare_mib", [0, 1, 2, 3, 4, 5, 8, 20, 40, 80])
@pytest.mark.parametrize(
    "call", ["tensorgate.check([path, path + '2'], threads=2)", "tensorgate.torch.load(path)"]
)
def test_running_out_of_memory_raises(tmp_path, call, spare_mib):
    for name in ("m.pkl", "m.pkl2"):
        (tmp_path / name).write_bytes(b"\x80\x02(" + b"]" * 1_000_000 + b"l.")
    handled = f"""
    try:
        {call}
    except (MemoryError, tensorgate.Error):
        pass
    """
    done = run(SHORT_OF_MEMORY + handled, tmp_path / "m.pkl", spare_mib << 20)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_caller_does_the_work_if_no_thread_can_start(path):
    work = """
    seen = []
    print(tensorgate.check(path, values=True, progress=seen.append).verdict, bool(seen))
    try:
        tensorgate.check(path, values=True, progress=lambda _: 1 / 0)
    except ZeroDivisionError:
        print("raised")
    """
    # This is less than a thread's stack.
    done = run(SHORT_OF_MEMORY + work, path, 1500 << 10)
    assert done.stdout == "ok True\nraised\n", done.stderr


def test_random_objects_are_built_and_freed_within_bounds():
    command = [sys.executable, Path(__file__).with_name("rebuild_cases.py"), "0", "150"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    last_line = done.stdout.splitlines()[-1]
    assert (done.returncode, done.stderr) == (0, ""), last_line
    assert last_line.startswith("loaded")
    assert int(last_line.split()[1]) > 50


def test_a_chain_of_deques_and_slices_is_freed():
    done = run(
        r"""
        import threading, tensorgate.torch
        start = b"ccollections\ndeque\nq\x000cbuiltins\nslice\nq\x010Nq\x020"
        link = b"h\x00)Rh\x01h\x02NN\x87Raq\x02"
        data = b"\x80\x02" + start + b"(" + link * 20_000 + b"lh\x02\x86."
        def load_and_free():
            links, last = tensorgate.torch.load(data)
            del links, last
            print("freed")
        threading.stack_size(128 << 10)
        threading.Thread(target=load_and_free).start()
        """
    )
    assert (done.returncode, done.stdout) == (0, "freed\n"), done.stderr
