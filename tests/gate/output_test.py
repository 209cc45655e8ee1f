"""What CI and a terminal get to see."""

import json
import re

import pytest
from gate import (
    ONES,
    RUNS_CODE,
    Checked,
    cached,
    index,
    on_terminal,
    run,
    safetensors,
    sha256,
    write,
)

DOWNLOAD = {
    "README.md": b"# Hello\n",
    "bad.pt": RUNS_CODE,
    "code.py": b"x = 1\n",
    "good.sft": safetensors(),
}


def test_the_summary_closes_the_report(tmp_path):
    lines = run("check", ".", cwd=write(tmp_path, DOWNLOAD)).stdout.splitlines()
    assert lines[-1] == "Summary: 1 unsafe, 2 ok; 1 warning; 1 file skipped (--list-skipped)"
    assert "skipped   ./README.md" in run("check", ".", "--list-skipped", cwd=tmp_path).stdout
    assert run("check", ".", "--include", "x", cwd=tmp_path).stdout.startswith("No model found")


@pytest.mark.parametrize(
    ("flags", "shown"),
    [([], ["bad.pt"]), (["--strict"], ["bad.pt", "code.py"]), (["--exclude", "*.pt"], [])],
)
def test_quiet_prints_only_what_fails(tmp_path, flags, shown):
    done = run("check", "--quiet", ".", *flags, cwd=write(tmp_path, DOWNLOAD))
    assert [line.split()[1][2:] for line in done.stdout.splitlines() if line[0] != " "] == shown
    assert done.returncode == int(bool(shown))


def test_sarif(tmp_path):
    files = {"my model/m.index.json": index(w="a#1"), "my model/a#1": safetensors()[:-1]}
    done = run("check", "--sarif", ".", cwd=write(tmp_path, DOWNLOAD | files))
    log = json.loads(done.stdout)
    (sarif,) = log["runs"]
    assert (log["version"], done.returncode, sarif["invocations"][0]["exitCode"]) == ("2.1.0", 1, 1)
    places = {}
    for result in sarif["results"]:
        assert sarif["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        place = result["locations"][0]["physicalLocation"]
        places[place["artifactLocation"]["uri"]] = result["level"], "region" in place
    assert places == {
        "bad.pt": ("error", True),
        "code.py": ("warning", False),
        "my%20model/a%231": ("error", True),
    }


def test_sarif_says_when_nothing_was_checked(tmp_path):
    (sarif,) = json.loads(run("check", "--sarif", tmp_path).stdout)["runs"]
    assert sarif["invocations"][0]["executionSuccessful"] is False


def test_globals_from_a_file(tmp_path):
    lists = {
        "good": "\ufeff# ours\r\n\r\nlab.Config  # why\r\n".encode(),
        "bad": b"lab.Config\nlab Other\n",
    }
    write(tmp_path, lists | {"a.pkl": b"\x80\x02clab\nConfig\nclab\nOther\n\x86."})
    assert Checked(tmp_path, "a.pkl", "--allow-globals-from", "good").exit == 1
    assert (
        Checked(
            tmp_path, "a.pkl", "--allow-globals-from", "good", "--allow-global", "lab.Other"
        ).exit
        == 0
    )
    for name, cause in [("bad", "line 2"), ("absent", "cannot read"), (".", "cannot read")]:
        done = run("check", "a.pkl", "--allow-globals-from", name, cwd=tmp_path)
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_every_limit_has_a_flag(tmp_path):
    write(
        tmp_path,
        {"m.index.json": index(w="a"), "a": safetensors(w=ONES), "b.pkl": b"\x80\x02]]]aa."},
    )
    flags = set(re.findall(r"--max-[a-z-]+", run("check", "--help").stdout))
    assert len(flags) == 9
    assert Checked(tmp_path).exit == 0
    # These files cost less than their size allows.
    for flag in flags - {"--max-expansion", "--max-work"}:
        done = run("check", tmp_path, flag, 0)
        assert (done.returncode, flag in done.stdout) == (2, True), flag


def test_a_terminal_gets_a_bar_that_is_erased_and_lines_that_fit(tmp_path):
    write(tmp_path, DOWNLOAD | {"SUMS": f"{sha256(b'')}  good.sft\n".encode()})
    bar, _, report = on_terminal(tmp_path, "check", ".", "--checksums", "SUMS").rpartition(
        "\r\x1b[K"
    )
    assert re.search(r"\[[#.]+\] +\d+% of ", bar)
    assert "sha256-mismatch" in report
    assert max(map(len, report.splitlines())) <= 80
    assert "\x1b" not in on_terminal(tmp_path, "check", ".", "--quiet")
    assert run("check", tmp_path).stderr == ""


def test_a_cache_entry_goes_by_its_repository(tmp_path):
    files = {"m.sft": safetensors(), "models--c--d/snapshots/r/m.npy": RUNS_CODE}
    write(tmp_path / "home/hub", cached("models--a--b", "1" * 40, files))
    shown = on_terminal(tmp_path, "check", "home/hub")
    assert "ok        a/b@111111111111/m.sft" in shown
    assert "unsafe    a/b@111111111111/models--c--d/snapshots/r/m.npy" in shown
    assert "ok        hub/a/b@111111111111/m.sft" in on_terminal(tmp_path, "check", "home")
    piped = run("check", "home", cwd=tmp_path).stdout.splitlines()[0]
    assert piped.startswith(f"ok        home/hub/models--a--b/snapshots/{'1' * 40}/m.sft (")
    assert piped.endswith(f"a/b@{'1' * 40})")
