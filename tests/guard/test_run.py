import subprocess
import sys

import pytest

PROGRAM = """
import sys
import helper
from numpy import load
print(__name__, sys.argv[1:], helper.NAME)
print(load("model.pkl", allow_pickle=True).__name__)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "app.py").write_text(PROGRAM)
    (tmp_path / "helper.py").write_text("NAME = 'beside'\nclass Config: pass")
    (tmp_path / "model.pkl").write_bytes(b"chelper\nConfig\n.")
    line = [sys.executable, "-m", "tensorgate", "run"]
    return lambda *more: subprocess.run(
        [*line, *more], cwd=tmp_path, capture_output=True, text=True
    )


def test_a_library_that_is_imported_later_is_guarded(run):
    done = run("app.py")
    assert (done.returncode, done.stdout) == (1, "__main__ [] beside\n")
    assert "model.pkl: not passed to np.load" in done.stderr


@pytest.mark.parametrize("program", [["app.py"], ["-m", "app"]])
@pytest.mark.parametrize("arguments", [["--strict", "-h", "https://a/b"], ["--", "a", "--"], []])
def test_the_program_gets_its_own_arguments(run, program, arguments):
    done = run("--allow-global", "helper.Config", *program, *arguments)
    assert (done.returncode, done.stdout) == (0, f"__main__ {arguments} beside\nConfig\n")


@pytest.mark.parametrize("program", [["late.py"], ["-m", "late"]])
def test_its_classes_can_be_pickled_until_the_end(run, tmp_path, program):
    (tmp_path / "late.py").write_text(
        "import atexit, pickle\nclass A: pass\natexit.register(pickle.dumps, A())\n"
        "raise SystemExit(7)"
    )
    done = run(*program)
    assert (done.returncode, done.stderr) == (7, "")


def test_logging_only(run):
    done = run("--log-only", "app.py")
    assert (done.returncode, "would refuse: model.pkl" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [[], ["absent.py"], ["--lock", "absent", "app.py"], ["--allow-global", "*", "app.py"]],
)
def test_wrong_usage(run, arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
