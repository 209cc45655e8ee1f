"""Moves what the engines found into corpus/."""

import contextlib
import hashlib
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .engines import last_lines, run_logged
from .targets import Target

MAX_KEPT_BYTES = 8192


def snapshot(paths: Iterable[Path], folder: Path) -> Path:
    """A running fuzzer deletes inputs as it shortens them, which a merge does not survive."""
    folder.mkdir()
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            if len(data := path.read_bytes()) <= MAX_KEPT_BYTES:
                (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)
    return folder


def minimize(target: Target) -> bool:
    """Keeps a few found inputs that together take every branch which the seeds do not."""
    found, log = target.found_folder(), target.work() / "merge.log"
    with tempfile.TemporaryDirectory() as scratch:
        candidates = [*found.glob("*"), *target.work("inputs").iterdir()]
        pool = snapshot(candidates, Path(scratch, "pool"))
        merged = target.copy_inputs(Path(scratch, "merged"), leaving_out=found)
        options = ["-set_cover_merge=1", "-use_counters=0"]
        options.append(f"-artifact_prefix={target.work('crashes')}/")
        command: list[str | Path] = [target.binary("libfuzzer"), *options, merged, pool]
        status, _ = run_logged(command, log, {"FUZZ_EVERY_ORACLE": "1"})
        if status:
            print(last_lines(log))
            return False
        kept = [path for path in merged.iterdir() if not path.name.startswith("seed-")]
        size = sum(path.stat().st_size for path in kept)
        shutil.rmtree(found, ignore_errors=True)
        found.mkdir(parents=True)
        for path in kept:
            shutil.move(path, found / path.name[:12])
    print(f"{target.name}: kept {len(kept)} inputs, {size:,} bytes", flush=True)
    return True
