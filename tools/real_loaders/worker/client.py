"""Starts a worker and asks it to load files, or to unpack them."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from real_loaders import ROOT
from real_loaders.records import Reading, Tensor


class Worker:
    def __init__(self, scratch: Path, role: str = "load") -> None:
        """The role is to `load` files, to load them and `use` the result, or to `unpack` them.

        Any other role names a module in `worker/frameworks`, whose readers the worker runs.
        """
        self.scratch, self.seconds_per_load = scratch, 3 if role == "use" else 10
        scratch.mkdir()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-B", "-s", "-m", "real_loaders.worker.server", role],
            stderr=subprocess.PIPE,  # Written only until the worker is ready.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=scratch,
            # Nothing of the user's environment reaches the loaders.
            env={
                "PYTHONPATH": str(ROOT / "tools"),
                "PATH": os.environ.get("PATH", os.defpath) if role == "unpack" else "",
                "PYTHONHASHSEED": "0",
                "HOME": str(scratch),
                "TMPDIR": str(scratch),
                "OMP_NUM_THREADS": "1",
                "OPENBLAS_NUM_THREADS": "1",
                "JOBLIB_MULTIPROCESSING": "0",
                "JAX_PLATFORMS": "cpu",
                "TF_NUM_INTRAOP_THREADS": "1",
                "TF_NUM_INTEROP_THREADS": "1",
                "HF_HUB_OFFLINE": "1",
                "USER": "worker",
                # Each arena takes 64 MiB of the address space, which is limited.
                "MALLOC_ARENA_MAX": "1",
                "GGML_NO_BACKTRACE": "1",
                "ORT_DISABLE_TELEMETRY": "1",
            },
        )
        self.receive()  # The first reply says that the worker is ready.

    def receive(self) -> Reading:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"the loaders' process ended:\n{self.process.communicate()[1]}")
        reading = Reading(**(fields := json.loads(line)))
        reading.tensors = [Tensor(**tensor) for tensor in fields["tensors"]]
        return reading

    def load(self, loader: str, path: Path, folder: Path, admitted: Sequence[str] = ()) -> Reading:
        request = {"loader": loader, "path": str(path), "folder": str(folder), "admitted": admitted}
        print(
            json.dumps(request | {"seconds": self.seconds_per_load}),
            file=self.process.stdin,
            flush=True,
        )
        return self.receive()

    def close(self) -> None:
        self.process.communicate()


class Workers(dict[str, Worker]):
    """Each starts when it is first asked for. A key is a role, perhaps with a dot and a purpose."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    def __missing__(self, key: str) -> Worker:
        self[key] = Worker(self.scratch / key, role=key.partition(".")[0])
        return self[key]

    def close(self) -> None:
        for worker in self.values():
            worker.close()
