import collections
import json
import os
import signal
import subprocess
import sys
import time

import pytest
import tensorgate
from conftest import CORPUS
from distributed import Client
from server import COMMIT

MODEL = (CORPUS / "safetensors/ok.small.safetensors").read_bytes()


def repositories(hub, count):
    """Every tenth is unsafe."""
    for number in range(count):
        folder = hub.root / f"many/r{number}"
        folder.mkdir(parents=True)
        (folder / "model.bin").write_bytes(MODEL if number % 10 else b"cos\ngetcwd\n)R.")
    return [f"hf://many/r{number}" for number in range(count)]


def lines_of(output):
    return [json.loads(line) for line in output.read_text().splitlines()]


def assert_each_once(output, sources):
    lines = lines_of(output)
    assert collections.Counter(line["source"] for line in lines) == dict.fromkeys(sources, 1)
    assert all(
        line["verdict"] == ("unsafe" if line["source"][-1] == "0" else "ok") for line in lines
    )


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as made:
        yield made


def test_two_thousand_repositories_survive_a_killed_worker(hub, client, tmp_path):
    sources = repositories(hub, 2000)
    victim = next(iter(client.run(os.getpid).values()))

    def feed():
        for number, source in enumerate(sources):
            if number == 700:
                os.kill(victim, signal.SIGKILL)
            yield source

    counts = tensorgate.sweep(feed(), tmp_path / "out", client, quick=True)
    assert counts == {"ok": 1800, "unsafe": 200}
    assert victim not in client.run(os.getpid).values()
    assert_each_once(tmp_path / "out", sources)


def test_a_line_says_what_was_found(hub, client, tmp_path):
    sources = [*repositories(hub, 1), "hf://many/absent", hub.folder, "http://[", "hf://many/r0"]
    tensorgate.sweep(sources, tmp_path / "out", client, exclude=iter(["x"]), max_memory_bytes="1GB")
    lines = {line["source"]: line for line in lines_of(tmp_path / "out")}
    assert [lines[str(each)]["verdict"] for each in sources[:4]] == [
        "unsafe",
        "unchecked",
        "ok",
        "unchecked",
    ]
    assert len(lines_of(tmp_path / "out")) == 4
    assert lines["hf://many/r0"]["revision"] == COMMIT
    assert lines["hf://many/r0"]["files"][0]["findings"][0]["globals"] == ["os.getcwd"]


def test_secrets_stay_out_and_other_options_do_not_resume(hub, client, tmp_path):
    sources = [f"{hub.web}?key=secret1", f"{hub.web}?key=secret2", "http://\ud800/"]
    for _ in range(2):
        assert tensorgate.sweep(sources, tmp_path / "out", client, quick=True) == {
            "ok": 2,
            "unchecked": 1,
        }
    assert "secret" not in (tmp_path / "out").read_text()
    with pytest.raises(tensorgate.UsageError, match="other options"):
        tensorgate.sweep(sources, tmp_path / "out", client)


def test_a_source_that_takes_too_long(hub, client, tmp_path):
    hub.interfere = lambda handler: time.sleep(0.3)
    assert tensorgate.sweep("hf://owner/name", tmp_path / "out", client, timeout=0.2) == {
        "unchecked": 1
    }
    assert "run out" in (tmp_path / "out").read_text()


def test_a_source_that_kills_every_worker_takes_no_other_along(hub, client, tmp_path):
    sources = repositories(hub, 12)

    def kill(handler):
        if "/r3/" in handler.route:
            for pid in client.run(os.getpid, on_error="ignore").values():
                os.kill(pid, signal.SIGKILL)

    hub.interfere = kill
    counts = tensorgate.sweep(sources, tmp_path / "out", client)
    hub.interfere = lambda handler: False
    client.wait_for_workers(2)
    assert counts == {"ok": 9, "unsafe": 2, "unchecked": 1}


def test_it_resumes_after_a_kill_on_local_processes(hub, tmp_path):
    sources, output = repositories(hub, 200), tmp_path / "out"
    line = [
        sys.executable,
        "-c",
        "import sys, tensorgate; tensorgate.sweep(sys.argv[2:], sys.argv[1])",
        output,
        *sources,
    ]
    with subprocess.Popen(line, start_new_session=True) as process:
        while not output.exists() or output.read_text().count("\n") < 20:
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGSTOP)
        with pytest.raises(tensorgate.UsageError, match="another sweep"):
            tensorgate.sweep(sources, output)
        os.killpg(process.pid, signal.SIGKILL)
    done = [each["source"] for each in lines_of(output)]
    with output.open("a") as file:
        file.write('{"source": "hf://many/r199", "verd')
    hub.requests.clear()
    subprocess.run(line, check=True)
    assert_each_once(output, sources)
    assert not any(f"{source[4:]}/" in path for source in done for path, _ in hub.requests)


@pytest.mark.parametrize("text", [b"notes", b"notes\n", b'{"source": \n', b"[1]\n", b"\xff\xfe{\0"])
def test_another_file_is_left_alone(tmp_path, text):
    (tmp_path / "out").write_bytes(text)
    with pytest.raises(tensorgate.UsageError, match="line 1 was not written by a sweep"):
        tensorgate.sweep([], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == text


@pytest.mark.parametrize("form", [b"\xef\xbb\xbf%s\r\n\r\n", b"%s"])
def test_lines_that_an_editor_saved(hub, client, tmp_path, form):
    sources = repositories(hub, 2)
    (tmp_path / "out").write_bytes(form % b'{"source": "hf://many/r0", "verdict": "unsafe"}')
    for _ in range(2):
        assert tensorgate.sweep(sources, tmp_path / "out", client) == {"ok": 1, "unsafe": 1}
