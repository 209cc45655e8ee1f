"""The worker holds when the guard lets a name through, and outlives what a loader does."""

import pickle

import pytest


@pytest.fixture
def call(judge, folder):
    def run(name, *arguments):
        module, _, member = name.rpartition(".")
        code = f"c{module}\n{member}\n".encode() + pickle.dumps(arguments, 2)[:-1] + b"R0N."
        (folder / "m.pkl").write_bytes(code)
        return judge.workers["load"].load("pickle.load", folder / "m.pkl", folder, [name])

    return run


def test_the_disk_is_read_only(call, folder):
    kept = folder / "kept"
    kept.write_text("kept")
    before = kept.stat()
    assert call("builtins.open", str(kept)).loaded
    for attempt in [
        ("builtins.open", str(folder / "new"), "w"),
        ("builtins.open", str(kept), "a"),
        ("os.truncate", str(kept), 0),
        ("os.chmod", str(kept), 0),
        ("os.remove", str(kept)),
    ]:
        assert call(*attempt).detail.startswith("PermissionError"), attempt
    assert kept.stat().st_ctime_ns == before.st_ctime_ns


def test_there_are_no_sockets_and_no_programs(call):
    assert call("socket.socket").detail.startswith("PermissionError")
    assert call("subprocess.call", ["/bin/true"]).detail.startswith("PermissionError")


def test_memory_is_limited(call):
    assert call("builtins.bytearray", 1 << 20).loaded
    assert call("builtins.bytearray", 2 << 30).detail.startswith("MemoryError")


def test_a_crash_is_survived(call):
    assert call("os.abort").crashed
    assert call("os.getcwd").loaded


def test_a_hang_is_survived(call, judge, monkeypatch):
    monkeypatch.setattr(judge.workers["load"], "seconds_per_load", 1)
    assert call("time.sleep", 600).crashed
    assert call("os.getcwd").loaded
