import os
import shutil
import subprocess

import pytest


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True, text=True
    )


@pytest.fixture
def install(project, tmp_path, example, monkeypatch):
    """Sets the project up as the manual says, with the hooks of the repository `source`."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))

    def install(source, hook):
        text = example("pre-commit").replace("https://github.com/OWNER/tensorgate", str(source))
        text = text.replace("REVISION", git(source, "rev-parse", "HEAD").stdout.strip())
        (project / ".pre-commit-config.yaml").write_text(
            text.replace("id: tensorgate", f"id: {hook}")
        )
        git(project, "init")
        subprocess.run(["pre-commit", "install"], cwd=project, check=True)

    return install


def commit(project):
    git(project, "add", "--all")
    return git(project, "commit", "--message", "A change")


def assert_guards_commits(project):
    index = '{"weight_map": {"w": "shard.safetensors"}}'
    header = b'{"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}'
    shard = project / "models/shard.safetensors"
    shard.write_bytes(len(header).to_bytes(8, "little") + header + b"\1")
    (project / "models/model.safetensors.index.json").write_text(index)
    done = commit(project)
    assert done.returncode == 0, done.stderr
    shard.unlink()
    done = commit(project)
    assert done.returncode == 1
    assert "[missing-file]" in done.stderr


def test_the_manifest_is_valid(root):
    command = ["pre-commit", "validate-manifest", root / ".pre-commit-hooks.yaml"]
    assert subprocess.run(command).returncode == 0


def test_the_installed_command_guards_commits(
    install, root, project, tmp_path, binary, monkeypatch
):
    # The manifest is all that this hook needs, and the checkout's may not be committed yet.
    source = tmp_path / "source"
    source.mkdir()
    shutil.copy(root / ".pre-commit-hooks.yaml", source)
    git(source, "init")
    commit(source)
    monkeypatch.setenv("PATH", str(binary.parent), prepend=os.pathsep)
    install(source, "tensorgate-installed")
    assert_guards_commits(project)


@pytest.mark.skipif("TENSORGATE_BUILD" not in os.environ, reason="builds the package")
def test_a_build_of_the_last_commit_guards_commits(install, root, project):
    install(root, "tensorgate")
    assert_guards_commits(project)
