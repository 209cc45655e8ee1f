"""An unmodified program under `tensorgate run`. It needs the package on PYTHONPATH."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = Path(__file__).with_name("guarded_program.py")
GUARD = ["-m", "tensorgate", "run"]


def test_it_computes_the_same_and_no_load_escapes(tmp_path):
    site = os.pathsep.join(map(os.path.abspath, os.environ["PYTHONPATH"].split(os.pathsep)))

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": site},
        )
        assert done.returncode == 0, done.stderr
        return [
            line for line in done.stdout.splitlines() if line.startswith("output ")
        ], done.stderr

    run(PROGRAM, "save")
    plain = run(PROGRAM, "load")[0]
    assert [line.split()[1] for line in plain] == [
        "from_pretrained",
        "resumed",
        "DictConfig",
        "whole",
        "pipeline",
    ]
    assert run(*GUARD, PROGRAM, "load")[0] == plain

    # Under the lock of another folder, the guard names every file that it sees.
    run("-c", "import tensorgate; tensorgate.lock('checkpoints', 'lock')")
    logged = run(*GUARD, "--lock", "lock", "--log-only", PROGRAM, "load")[1]
    for name in (
        "pytorch_model.bin",
        "optimizer.pt",
        "rng_state.pth",
        "lightning.ckpt",
        "whole.pt",
        "pipeline.joblib",
    ):
        assert f"{name}: no file in the lock" in logged
