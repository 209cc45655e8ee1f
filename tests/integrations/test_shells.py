"""The completion scripts in the real shells, and the manual page in groff."""

import os
import pty
import re
import select
import subprocess

import pytest

SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source ./script"),
    "zsh": (["zsh", "-f", "-i"], "autoload compinit; compinit -u -D; source ./script"),
    "zsh by fpath": (["zsh", "-f", "-i"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
}
CASES = {
    "insp": "inspect",
    "-v conv": "convert",
    "convert a b --strip": "--strip-prefix",
    "convert --tied o": "once",
    "extract a b --dtype B": "BF16",
    "check --strict mod": "model.gguf",
    "check --checksums mod": "model.gguf",
    "explain unsafe-te": "unsafe-template",
    "completion z": "zsh",
}


def printed(binary, *arguments):
    return subprocess.run([binary, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model.gguf").touch()
    return tmp_path


def read_until(terminal, pattern):
    shown = ""
    while not (found := re.search(pattern, shown)):
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 4096).decode(errors="replace")
    return found


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(binary, folder, shell):
    command, setup = SHELLS[shell]
    for name in ("script", "_tensorgate"):
        (folder / name).write_text(printed(binary, "completion", command[0]))
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "xterm"}
    with subprocess.Popen(
        command, cwd=folder, env=environment, start_new_session=True, **streams
    ) as process:
        try:
            stand_in = 'tensorgate() { echo "<${@: -1}>"; }'
            os.write(ours, f"{stand_in}; {setup}; PS1='ready'' '\n".encode())
            read_until(ours, "ready ")
            for typed, expected in CASES.items():
                os.write(ours, f"tensorgate {typed}\t\n".encode())
                assert read_until(ours, r"(?s)<([\w.-]+)>.*ready ")[1] == expected
        finally:
            process.kill()


@pytest.mark.parametrize(("typed", "expected"), CASES.items())
def test_fish_completes(binary, folder, typed, expected):
    script = printed(binary, "completion", "fish") + f"complete -C 'tensorgate {typed}'"
    command = ["fish", "--no-config", "-c", "function tensorgate; end\n" + script]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    lines = subprocess.check_output(command, cwd=folder, env=environment, text=True).splitlines()
    assert [line.split("\t")[0] for line in lines] == [expected]


def test_the_manual_and_the_scripts_have_every_flag(binary):
    page = subprocess.run(
        ["groff", "-man", "-Tascii", "-ww", "-P-cbou"],
        input=printed(binary, "man"),
        capture_output=True,
        text=True,
    )
    assert (page.returncode, page.stderr) == (0, "")
    assert max(map(len, page.stdout.splitlines())) <= 80
    commands = re.findall(r"^  ([a-z]+)  ", printed(binary, "--help"), re.MULTILINE)
    commands.remove("run")
    helps = "".join(printed(binary, command, "--help") for command in commands)
    flags = set(re.findall(r"--([a-z0-9-]+)", helps))
    assert len(flags) > 50
    scripts = [printed(binary, "completion", shell) for shell in ("bash", "zsh", "fish")]
    for text in (page.stdout, *scripts):
        assert flags <= set(re.findall(r"(?:--| -l )([a-z0-9-]+)", text))
