import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
from gate import BINARY, safetensors

WEIGHTS = np.arange(500_000, dtype="f4")
MODEL = safetensors(w=WEIGHTS)


def run(*arguments, **keywords):
    return subprocess.run([BINARY, *arguments], capture_output=True, **keywords)


@pytest.mark.parametrize(
    ("data", "verdict"),
    [(MODEL, "ok"), (MODEL[:-1], "invalid"), (b"", "invalid"), (b"cos\ngetcwd\n)R.", "unsafe")],
    ids=["whole", "cut", "empty", "code"],
)
def test_a_pipe_gets_the_verdict_of_its_bytes(data, verdict):
    report = json.loads(run("check", "--json", "-", input=data).stdout)
    assert (report["verdict"], report["files"][0]["path"]) == (verdict, "-")
    assert "remotes" not in report


def test_it_may_be_saved_under_a_name_that_torch_hub_unzips():
    tail = io.BytesIO()
    with zipfile.ZipFile(tail, "w") as archive:
        archive.writestr("model.pkl", b"cos\ngetcwd\n)R.")
    hidden = safetensors(w=np.frombuffer(tail.getvalue(), "u1"))
    assert run("check", "-", input=hidden).returncode != 0


def test_a_redirected_file_is_read_from_its_position(tmp_path):
    (tmp_path / "m").write_bytes(b"skip" + MODEL)
    with (tmp_path / "m").open("rb", buffering=0) as file:
        file.seek(4)
        assert run("extract", "-", "w", stdin=file).stdout == WEIGHTS.tobytes()


def test_convert_and_diff(tmp_path):
    assert run("convert", "-", tmp_path / "m.safetensors", input=MODEL).returncode == 0
    assert run("diff", "-", tmp_path / "m.safetensors", input=MODEL).returncode == 0


def test_no_file_lies_beside_it(tmp_path):
    (tmp_path / "shard").write_bytes(MODEL)
    done = run("check", "-", input=b'{"weight_map": {"w": "shard"}}', cwd=tmp_path)
    assert b"missing-file" in done.stdout


def test_a_copy_that_cannot_be_made_is_an_error(tmp_path):
    done = run("check", "-", input=MODEL, env={"TMPDIR": tmp_path / "absent"})
    assert (done.returncode, b"TMPDIR" in done.stderr) == (2, True)
