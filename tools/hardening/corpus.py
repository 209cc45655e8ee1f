"""Moves what the engines found into corpus/."""

import shutil

from .engines import last_lines, run_logged
from .targets import Target

MAX_KEPT_BYTES = 8192


def minimize(target: Target) -> bool:
    """Keeps the smallest found inputs that take a branch which the seeds do not."""
    found, pool = target.found_folder(), target.work("inputs")
    if found.exists():
        shutil.copytree(found, pool, dirs_exist_ok=True)
        shutil.rmtree(found)
    merged, log = target.copy_inputs(target.work("merged")), target.work() / "merge.log"
    options = ["-merge=1", "-use_counters=0", f"-max_len={MAX_KEPT_BYTES}"]
    options.append(f"-artifact_prefix={target.work('crashes')}/")
    status, _ = run_logged([target.binary("libfuzzer"), *options, merged, pool], log)
    kept = [path for path in merged.iterdir() if not path.name.startswith("seed-")]
    size = sum(path.stat().st_size for path in kept)
    found.mkdir(parents=True)
    for path in kept:
        shutil.move(path, found / path.name[:12])
    print(last_lines(log) if status else f"{target.name}: kept {len(kept)} inputs, {size:,} bytes")
    return status == 0
