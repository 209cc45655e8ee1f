"""`lock` and `verify --lock`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gate import (
    BINARY,
    RUNS_CODE,
    Checked,
    cached,
    flipped,
    index,
    npz,
    onnx,
    run,
    safetensors,
    sha256,
    write,
)

SHARD = safetensors(a=np.ones(4, "f4"))
REPOSITORY = {
    "README.md": b"# Hello\n",
    "config.json": b"{}",
    "empty": b"",
    "model.safetensors.index.json": index(a="a.safetensors"),
    "a.safetensors": SHARD,
    "sub/model.safetensors": safetensors(),
    "twin/model.safetensors": safetensors(),
}
WAIVE = ["--waive", "bad.pt:pickle-dangerous-global", "--reason", "only asks for a folder"]
UNLISTED_CLASS = b"\x80\x02cmy\nConfig\n)R."


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "repo", REPOSITORY)


def lock(folder, *flags, output="../lock"):
    return run("lock", ".", "-o", output, *flags, cwd=folder)


def locked(folder, *flags):
    done = lock(folder, *flags)
    assert done.returncode == 0, done
    return json.loads((folder.parent / "lock").read_bytes())


def verify(folder, *flags, lock="../lock"):
    return Checked(folder, ".", "--lock", lock, *flags, command="verify")


def test_the_lock_lists_every_file_in_order(folder):
    assert locked(folder)["files"] == [
        {
            "path": name,
            "size": len(data),
            "sha256": sha256(data),
            "verdict": "skipped" if name in ("README.md", "empty") else "ok",
        }
        for name, data in sorted(REPOSITORY.items())
    ]
    done = run("verify", ".", "--lock", "../lock", cwd=folder)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Verified 7 files as locked")


@pytest.mark.parametrize("name", REPOSITORY)
def test_every_change_and_removal_is_named(folder, name):
    locked(folder)
    for data in [flipped(REPOSITORY[name] or b"x"), REPOSITORY[name] + b" "]:
        result = verify(write(folder, {name: data}))
        assert (result.exit, result.faults[name][0]) == (1, "file-differs")
        assert result.files[name]["digests"]["sha256"] == sha256(data)
        assert name not in result.skipped
    (folder / name).unlink()
    result = verify(folder)
    assert (result.exit, result.faults[name]) == (1, ["file-removed"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("adapter_config.json", b"{}"),
        (".hidden", b""),
        ("new/deep/notes.txt", b"text"),
        ("link", "README.md"),
        ("dangling", "nowhere"),
        ("outside", "../lock"),
        ("onnx", "sub"),
        ("loop", "."),
        ("sub/.git/" + "a" * 40, b"text"),
        (".gitattributes", b"* -text\n"),
        (".git/config.json", b"{}"),
        (".git/modeling.py", b"pass\n"),
        (".git/weights", SHARD),
        (".git/refs/heads/a.pt", RUNS_CODE.ljust(41)),
        (".cache/huggingface/notes", b"text"),
        (".cache/huggingface/download/a.metadata", SHARD),
    ],
)
def test_every_addition_is_named(folder, name, content):
    locked(folder)
    result = verify(write(folder, {name: content}))
    assert (result.exit, result.faults[name][0]) == (1, "file-added")


def test_a_file_that_became_something_else_differs(folder):
    locked(folder)
    (folder / "empty").unlink()
    os.mkfifo(folder / "empty")
    (folder / "README.md").rename(folder.parent / "README.md")
    result = verify(write(folder, {"README.md": "../README.md"}))
    assert result.exit == 1
    assert {rules[0] for rules in result.faults.values()} == {"file-differs"}
    assert result.faults.keys() == {"empty", "README.md"}


def test_a_second_name_of_a_folder_is_pinned(folder):
    write(folder, {"latest": "sub"})
    assert {"path": "latest", "same_as": "sub"} in locked(folder)["files"]
    assert verify(folder).exit == 0
    (folder / "latest").unlink()
    assert verify(write(folder, {"latest": "twin"})).faults == {"latest": ["file-differs"]}


@pytest.mark.parametrize("target", [".git/deep", ".cache/huggingface/trees"])
def test_a_link_pins_what_would_otherwise_be_left_out(folder, target):
    locked(write(folder, {f"{target}/a.json": b"1", "assets": target}))
    result = verify(write(folder, {"assets/a.json": b"2"}))
    assert result.faults == {f"{target}/a.json": ["file-differs"]}


def test_a_snapshot_and_its_copies_have_one_lock(tmp_path):
    snapshot = (
        write(tmp_path, cached("models--a--b", "r1", REPOSITORY)) / "models--a--b/snapshots/r1"
    )
    copy = shutil.copytree(snapshot, tmp_path / "copy")
    bookkeeping = {
        ".git/index": b"DIRC",
        ".git/refs/heads/v1.bin": b"c" * 40 + b"\n",
        ".git/logs/refs/heads/fix/config.json": b"0" * 40 + b" " + b"c" * 40 + b" branch\n",
        ".git/hooks/pre-push": b"#!/bin/sh\n",
        ".git/lfs/objects/" + sha256(SHARD): SHARD,
        ".cache/huggingface/.gitignore": b"*",
        ".cache/huggingface/download/config.json.lock": b"",
    }
    clone = write(shutil.copytree(snapshot, tmp_path / "clone"), bookkeeping)
    texts = set()
    for each in (snapshot, copy, clone):
        assert lock(each, output=tmp_path / "lock").returncode == 0
        texts.add((tmp_path / "lock").read_text())
        assert verify(each, lock=tmp_path / "lock").exit == 0
    assert len(texts) == 1


def test_names_that_json_cannot_hold_are_kept_exactly(folder):
    names = [os.fsdecode(b"\xff"), "\\xff", 'a"\n\u202e:b']
    locked(write(folder, dict.fromkeys(names, b"text")))
    assert verify(folder).exit == 0
    (folder / names[0]).rename(folder / os.fsdecode(b"\xfe"))
    done = run("verify", ".", "--lock", "../lock", cwd=folder)
    assert done.stdout.splitlines()[-1] == "Not verified: 1 file added, 1 file removed"


def test_a_failing_folder_is_locked_only_when_each_failure_is_waived(folder):
    write(folder, {"bad.pt": RUNS_CODE, "it's\n$(bad).pt": RUNS_CODE})
    done = lock(folder, *WAIVE)
    assert done.returncode == 1
    assert not (folder.parent / "lock").exists()
    hint = done.stdout.splitlines()[-1]
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {hint}"], text=True).splitlines()
    assert words == ["--waive", "it's\\n$(bad).pt:pickle-dangerous-global"]
    waivers = locked(folder, *WAIVE, *words, "--reason", "the same")["waivers"]
    assert [(w["path"], w["sha256"], w["reason"]) for w in waivers] == [
        ("bad.pt", sha256(RUNS_CODE), WAIVE[-1]),
        ("it's\n$(bad).pt", sha256(RUNS_CODE), "the same"),
    ]
    result = verify(folder)
    assert (result.exit, result.report["passed"], result.verdicts["bad.pt"]) == (0, True, "unsafe")
    assert result.files["bad.pt"]["findings"][0]["waiver"] == WAIVE[-1]
    sarif = json.loads(run("verify", ".", "--lock", "../lock", "--sarif", cwd=folder).stdout)
    assert sarif["runs"][0]["results"][0]["suppressions"][0]["justification"] == WAIVE[-1]


@pytest.mark.parametrize(
    "edit",
    [
        lambda lock: lock["waivers"][0].update(sha256=sha256(b"")),
        lambda lock: lock["waivers"][0].update(rule="pickle-global"),
        lambda lock: lock["waivers"][0].update(path="config.json"),
        lambda lock: lock["waivers"].clear(),
    ],
)
def test_a_waiver_is_one_rule_for_one_hash(folder, edit):
    text = locked(write(folder, {"bad.pt": RUNS_CODE}), *WAIVE)
    edit(text)
    (folder.parent / "lock").write_text(json.dumps(text))
    result = verify(folder)
    assert (result.exit, result.faults) == (1, {"bad.pt": ["pickle-dangerous-global"]})


def test_no_waiver_accepts_a_difference(folder):
    text = locked(folder)
    waiver = {"path": "new", "rule": "file-added", "sha256": sha256(b""), "reason": "why"}
    (folder.parent / "lock").write_text(json.dumps(text | {"waivers": [waiver]}))
    assert verify(write(folder, {"new": b""})).exit == 1


@pytest.mark.parametrize("named", ["a.safetensors", "./model.safetensors.index.json"])
def test_a_finding_in_a_shard_is_bound_to_the_shard(folder, named):
    write(folder, {"a.safetensors": SHARD + b"tail"})
    (waiver,) = locked(folder, "--waive", f"{named}:trailing-bytes", "--reason", "why")["waivers"]
    assert (waiver["path"], waiver["sha256"]) == ("a.safetensors", sha256(SHARD + b"tail"))
    assert verify(folder).exit == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (WAIVE[:2], "--reason"),
        ([*WAIVE[:3], " "], "needs a reason"),
        ([*WAIVE, "--reason", "two"], "one for each"),
        (["--waive", "bad.pt", *WAIVE[2:]], "PATH:RULE"),
        (["--waive", "bad.pt:typo", *WAIVE[2:]], "no rule"),
        (["--waive", "bad.pt:gap", *WAIVE[2:]], "has no finding"),
        (["--waive", "out.pt:link-escapes", *WAIVE[2:]], "has no finding"),
    ],
)
def test_a_wrong_waiver_is_refused(folder, flags, message):
    done = lock(write(folder, {"bad.pt": RUNS_CODE, "out.pt": "/dev/null"}), *flags)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_verify_checks_again_under_the_locks_policy(folder):
    write(folder, {"custom.pkl": UNLISTED_CLASS})
    text = locked(folder, "--allow-global", "my.Config", "--max-rank", "3")
    result = verify(folder)
    assert (result.exit, result.report["policy"]["limits"]["max_rank"]) == (0, 3)
    text["policy"]["allow_globals"] = []
    (folder.parent / "lock").write_text(json.dumps(text))
    assert verify(folder).faults == {"custom.pkl": ["pickle-global"]}
    loosened = run("verify", ".", "--lock", "../lock", "--allow-global", "my.Config", cwd=folder)
    assert (loosened.returncode, "the lock gives the policy" in loosened.stderr) == (2, True)


def test_strict_makes_warnings_need_waivers(folder):
    locked(write(folder, {"code.py": b"pass\n"}))
    assert (verify(folder).exit, verify(folder, "--strict").exit) == (0, 1)
    assert lock(folder, "--strict").returncode == 1
    locked(folder, "--strict", "--waive", "code.py:remote-code", "--reason", "read it")
    result = verify(folder)
    assert (result.exit, result.report["policy"]["strict"]) == (0, True)


@pytest.mark.parametrize("flags", [WAIVE, ["--allow-global", "os.getcwd"]])
def test_nothing_in_the_folder_waives_anything(folder, flags):
    write(folder, {"bad.pt": RUNS_CODE})
    assert "[lock-in-folder]" in lock(folder, *flags, output="lock").stderr
    locked(folder, *flags)
    (folder.parent / "lock").rename(folder / "tensorgate.lock")
    write(folder.parent, {"lock": "repo/tensorgate.lock"})
    for name in ("tensorgate.lock", "../lock"):
        done = run("verify", ".", "--lock", name, cwd=folder)
        assert (done.returncode, "[lock-in-folder]" in done.stderr) == (2, True)
    assert Checked(folder).exit == 1


def test_a_plain_lock_may_lie_in_the_folder_but_replaces_no_other_file(folder):
    for _ in range(2):
        assert lock(folder, output="tensorgate.lock").returncode == 0
        assert verify(folder, lock="tensorgate.lock").exit == 0
    write(folder, {"../key.pem": b"secret", "../torn.lock": b"<<<<<<<", "poetry.lock": b"theirs"})
    for name in ("a.safetensors", "README.md", "poetry.lock", "../key.pem"):
        before = (folder / name).read_bytes()
        assert lock(folder, output=name).returncode == 2
        assert (folder / name).read_bytes() == before
    assert lock(folder, output="adapter_config.json").returncode == 2
    assert lock(folder, output="../torn.lock").returncode == 0


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:-20], "[lock-syntax]"),
        (lambda text: text.replace('"schema": 1', '"schema": 2'), "it reads schema 1"),
        (lambda text: text.replace('"strict"', '"strikt"'), 'has no "strict"'),
        (lambda text: text.replace('"max_rank"', '"max_rang"'), 'unknown key "max_rang"'),
        (lambda text: text.replace('"empty"', '"README.md"'), '"README.md" twice'),
    ],
)
def test_a_damaged_lock_is_trouble(folder, edit, message):
    locked(folder)
    path = folder.parent / "lock"
    path.write_text(edit(path.read_text()))
    done = run("verify", folder, "--lock", path)
    assert done.returncode == 2
    assert f"{path}: byte " in done.stderr
    assert message in done.stderr


def test_a_lock_survives_an_editor_on_windows(folder):
    locked(folder)
    path = folder.parent / "lock"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert verify(folder).exit == 0


def test_what_is_missing_or_empty(folder, tmp_path):
    locked(folder)
    assert run("verify", tmp_path / "absent", "--lock", tmp_path / "lock").returncode == 2
    assert run("verify", folder, "--lock", tmp_path / "absent").returncode == 2
    assert run("verify", folder).returncode == 2
    assert run("lock", folder / "a.safetensors", "-o", tmp_path / "other").returncode == 2
    (tmp_path / "void").mkdir()
    assert lock(tmp_path / "void", output="../other").returncode == 2
    assert not (tmp_path / "other").exists()
    result = verify(tmp_path / "void")
    assert (result.exit, result.faults) == (1, {name: ["file-removed"] for name in REPOSITORY})


def test_a_lock_of_the_first_schema_still_verifies(tmp_path):
    """schema_1.lock is as released. It is never written again."""
    files = {"bad.pt": RUNS_CODE, "sub/custom.pkl": UNLISTED_CLASS, "latest": "sub"}
    folder = write(tmp_path, files | {os.fsdecode(b"notes\xff"): b"text\n"})
    released = Path(__file__).with_name("schema_1.lock").absolute()
    assert verify(folder, lock=released).exit == 0
    assert verify(write(folder, {"bad.pt": RUNS_CODE + b"."}), lock=released).exit == 1


def bytes_read(*arguments):
    child = subprocess.Popen([BINARY, *map(str, arguments)], stdout=subprocess.DEVNULL)
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    count = int(Path(f"/proc/{child.pid}/io").read_text().split()[1])
    assert child.wait() == 0
    return count


LARGE = {name: np.random.default_rng(1).random(1_000_001) for name in "abcd"}


@pytest.mark.parametrize(
    "files",
    [
        lambda: {"m.safetensors": safetensors(**LARGE)},
        lambda: {"m.npz": npz(**LARGE)},
        lambda: {"m.npz": npz(np.savez_compressed, **LARGE)},
        lambda: {"m.onnx": onnx("data"), "data": LARGE["a"].tobytes() * 4},
    ],
)
def test_payloads_are_read_once(tmp_path, files):
    files = files()
    folder = write(tmp_path / "repo", files)
    digests = {file["path"]: file["sha256"] for file in locked(folder)["files"]}
    assert digests == {name: sha256(data) for name, data in files.items()}
    read = bytes_read("verify", folder, "--lock", tmp_path / "lock") - bytes_read("--version")
    assert 1 <= read / sum(map(len, files.values())) < 1.1
