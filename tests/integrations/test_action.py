import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

RUNS_CODE = b"cos\ngetcwd\n)R."


@pytest.fixture
def act(root, project, tmp_path, binary):
    """Does what the runner does with the one step of action.yml."""
    action = yaml.safe_load((root / "action.yml").read_text())
    (step,) = action["runs"]["steps"]

    def run(**given):
        inputs = {name: each["default"] for name, each in action["inputs"].items()}
        inputs |= {"command": str(binary)} | given
        variables = {"GITHUB_ACTION_PATH": str(root), "RUNNER_TEMP": str(tmp_path)}
        for name, expression in step["env"].items():
            variables[name] = inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", expression)[1]]
        command = [step["shell"], "-ec", step["run"]]
        return subprocess.run(
            command, cwd=project, env=os.environ | variables, capture_output=True, text=True
        )

    return run


@pytest.mark.parametrize("name", ["paths", "pathz"])
def test_actionlint_accepts_the_manuals_workflow_and_no_other_input(root, tmp_path, example, name):
    workflow = example("GitHub Actions").replace("OWNER/tensorgate@REVISION", "./")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github/workflows").mkdir(parents=True)
    (tmp_path / ".github/workflows/a.yml").write_text(workflow.replace("paths:", f"{name}:"))
    shutil.copy(root / "action.yml", tmp_path)
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == (name == "pathz"), done.stdout
    assert ('input "pathz" is not defined' in done.stdout) == (name == "pathz")


def test_shellcheck_accepts_the_script(root):
    assert subprocess.run(["shellcheck", root / "tools/action/run"]).returncode == 0


def test_the_step_ends_as_the_check_does(act, project):
    assert act().returncode == 0
    assert act(paths="absent").returncode == 2
    (project / "models/bad.pkl").write_bytes(RUNS_CODE)
    done = act()
    assert done.returncode == 1
    assert "os.getcwd" in done.stdout


def test_each_line_is_one_path_or_argument(act, project):
    (project / "--help $(touch ran).pkl").write_bytes(RUNS_CODE)
    paths = "models\n\n--help $(touch ran).pkl\n"
    assert act(paths=paths).returncode == 1
    done = act(paths=paths, arguments="--allow-global\nos.getcwd\n")
    assert done.returncode == 0
    assert "2 ok" in done.stdout
    assert not (project / "ran").exists()


def test_the_runner_ignores_the_report(act, project):
    (project / "models/::error::a.pkl").write_bytes(RUNS_CODE)
    first, *report, last = act().stdout.splitlines()
    assert last == f"::{re.fullmatch('::stop-commands::([0-9a-f]{32})', first)[1]}::"
    assert any("::error::" in line for line in report)
    assert act().stdout.splitlines()[0] != first


def test_sarif_is_written_on_failure_and_through_no_link(act, project, tmp_path):
    (project / "models/bad.pkl").write_bytes(RUNS_CODE)
    (tmp_path / "other").write_text("kept")
    (project / "out.sarif").symlink_to(tmp_path / "other")
    assert act(paths="models", sarif="out.sarif").returncode == 1
    (run,) = json.loads((project / "out.sarif").read_text())["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["pickle-dangerous-global"]
    assert (tmp_path / "other").read_text() == "kept"


@pytest.mark.skipif("TENSORGATE_BUILD" not in os.environ, reason="builds the package")
def test_it_builds_its_own_version_and_imports_nothing_from_the_checkout(act, project):
    for module in ("venv", "pip"):
        (project / f"{module}.py").write_text("open('ran', 'w')")
    done = act(paths="models", command="")
    assert done.returncode == 0, done.stderr
    assert "1 ok" in done.stdout
    assert not (project / "ran").exists()
