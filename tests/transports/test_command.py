import json
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import CORPUS, TOKEN, WEIGHTS
from server import COMMIT

URL = "hf://owner/name"
INDEX = "model.safetensors.index.json"


def test_check_gives_the_commit_and_the_bytes(command, hub):
    assert f"{URL} at commit {COMMIT}: fetched ".encode() in command("check", "--quick", URL)
    report = command.json("check", hub.folder, URL, hub.web + INDEX + "?key=secret")
    assert [file["verdict"] for file in report["files"]] == ["ok"] * 3
    assert [each.get("revision") for each in report["remotes"]] == [COMMIT, None]
    assert len({file["digests"]["sha256"] for file in report["files"][1:]}) == 1
    assert "secret" not in json.dumps(report)
    (run,) = json.loads(command("check", "--sarif", URL))["runs"]
    assert run["artifacts"][0]["location"]["uri"] == f"{URL}/{INDEX}"
    assert b"no such repository" in command("check", URL, "hf://owner/absent", status=2)


def test_the_other_commands_take_urls(command, hub, tmp_path):
    model = f"{URL}/{INDEX}"
    assert len(command.json("inspect", model)["tensors"]) == len(WEIGHTS)
    assert COMMIT.encode() in command.errors
    assert command("extract", model, "w3") == WEIGHTS["w3"].tobytes()
    for _ in range(2):
        command("convert", model, tmp_path / "out.safetensors")
    command("diff", tmp_path / "out.safetensors", model)
    command("diff", hub.web + INDEX + "?a", hub.web + INDEX + "?b")
    command("check", URL, "--html", tmp_path / "page.html")
    assert COMMIT in (tmp_path / "page.html").read_text()


def test_lock_and_then_verify_a_download(command, hub, tmp_path):
    (hub.folder / "a.pkl").write_bytes(b"cos\ngetcwd\n)R.")
    command("lock", URL, "-o", tmp_path / "lock", status=1)
    (hub.folder / "a.pkl").write_bytes(b"cmy\nThing\n.")
    reason = "https://tracker.invalid/?id=7"
    command(
        "lock", URL, "-o", tmp_path / "lock", "--waive", "a.pkl:pickle-global", "--reason", reason
    )
    assert reason in (tmp_path / "lock").read_text()
    command("verify", hub.folder, "--lock", tmp_path / "lock")
    command("verify", URL, "--lock", tmp_path / "lock")
    (hub.folder / "new").touch()
    command("verify", URL, "--lock", tmp_path / "lock", status=1)


def test_checksums_on_disk_hold_a_repository(command, hub, tmp_path):
    names = sorted(os.listdir(hub.folder))
    (tmp_path / "sums").write_bytes(subprocess.check_output(["sha256sum", *names], cwd=hub.folder))
    command("check", URL, "--checksums", tmp_path / "sums")
    (hub.folder / "config.json").write_text("{ }")
    command("check", URL, "--checksums", tmp_path / "sums", status=1)


@pytest.fixture
def waiting(command, hub, tmp_path, monkeypatch):
    """A conversion that waits for its first payload, and the process that parses for it."""
    monkeypatch.setenv("TENSORGATE_TIMEOUT", "600")
    asked, done = threading.Event(), threading.Event()

    def stall(handler):
        if not handler.headers["Range"].startswith("bytes=0-"):
            asked.set()
            done.wait()

    hub.interfere = stall
    (tmp_path / "out").mkdir()
    url = hub.web + INDEX + "?key=secret"
    with command.start(
        "convert", url, tmp_path / "out/m.safetensors", stdin=subprocess.DEVNULL
    ) as process:
        assert asked.wait(60)
        (child,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        yield process, Path("/proc", child)
        done.set()


def test_the_parser_is_confined_and_has_no_socket_or_secret(waiting):
    process, child = waiting
    assert any("socket:" in os.readlink(each) for each in Path(f"/proc/{process.pid}/fd").iterdir())
    assert not any("socket:" in os.readlink(each) for each in (child / "fd").iterdir())
    assert TOKEN.encode() not in (child / "environ").read_bytes()
    assert b"secret" not in (child / "cmdline").read_bytes()
    assert "Seccomp:\t2" in (child / "status").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_without_waiting_for_the_server(waiting, tmp_path, number):
    process, _ = waiting
    process.send_signal(number)
    assert process.wait(60) == -number
    assert not os.listdir(tmp_path / "out")


def test_the_bare_program_says_how_to_get_the_extra():
    done = subprocess.run([os.environ["TENSORGATE"], "check", URL], capture_output=True)
    assert (done.returncode, b"tensorgate[remote]" in done.stderr) == (2, True)


def test_the_package_without_the_extra_says_so_too(command, monkeypatch):
    monkeypatch.setattr(command, "line", [command.line[0], "-S", *command.line[1:]])
    for url in (URL, "s3://bucket/key"):
        command("check", url, status=2)
        assert b"tensorgate[remote]" in command.errors


def test_standard_input_beside_a_url(command, hub):
    data = (CORPUS / "safetensors/ok.small.safetensors").read_bytes()
    report = command.json("check", "-", URL, input=data)
    assert [file["path"] for file in report["files"]] == ["-", f"{URL}/{INDEX}"]
