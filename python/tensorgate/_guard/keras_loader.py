"""The stand-in for Keras, which takes paths and goes by their names. It gets a private folder."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorgate import _native
from tensorgate._check import check
from tensorgate._errors import UncheckedError
from tensorgate._guard.admission import (
    Call,
    hand_over,
    judge_links,
    require_existing,
    require_format,
    shown,
)
from tensorgate._guard.patching import Function
from tensorgate._guard.policy import Policy
from tensorgate._guard.snapshot import sha256_of

_FORMATS = ("keras", "keras-shards", "hdf5", "tensorflow")


def _files_beneath(folder: Path) -> Iterator[Path]:
    """A folder that links lead to several times is entered once."""
    entered = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(
            set(folders) - {".git", ".cache"}, key=lambda name: Path(parent, name).is_symlink()
        )
        yield from (Path(parent, name) for name in names)


def _remove_if_owner(folder: str, process: int) -> None:
    if os.getpid() == process:
        shutil.rmtree(folder, ignore_errors=True)


def load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["filepath"]
    name = shown(source)
    if (
        not isinstance(source, str | os.PathLike)
        or "://" in name
        or os.path.exists(f"{name}.index")
    ):
        message = "Keras is guarded only on a model's file or folder on disk"
        policy.refuse(UncheckedError(f"{_native.escape(name)}: {message}"))
        return hand_over(policy, real, call)
    require_existing(source)
    path = Path(os.path.abspath(source))
    if policy.log_only:
        policy.judge("Keras", name, check(path, values=policy.values, **policy.options), {})
        return hand_over(policy, real, call)
    parts = [Path(part) for file in judge_links(policy, "Keras", path).files for part in file.parts]
    folder, is_needed_later = tempfile.mkdtemp(prefix="tensorgate-"), False
    try:
        waived = {}
        for file in _files_beneath(path) if path.is_dir() else [path, *parts]:
            target = Path(folder, file.relative_to(path.parent))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
            waived[str(target)] = policy.waived_for(str(file), functools.partial(sha256_of, target))
        copy = Path(folder, path.name)
        report = check(copy, values=policy.values, **policy.options)
        policy.judge("Keras", name, report, waived)
        require_format(policy, "Keras", name, report, _FORMATS)
        loaded = hand_over(policy, real, call, filepath=str(copy))
        # A SavedModel reads its assets when it runs.
        is_needed_later = (copy / "saved_model.pb").exists()
        return loaded
    finally:
        if is_needed_later:
            atexit.register(_remove_if_owner, folder, os.getpid())
        else:
            shutil.rmtree(folder)
