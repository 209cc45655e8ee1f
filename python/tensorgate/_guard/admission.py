"""The steps that the stand-ins for all loaders share."""

from __future__ import annotations

import inspect
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

from tensorgate import _native
from tensorgate._check import Report, check
from tensorgate._errors import UncheckedError
from tensorgate._guard.patching import Function
from tensorgate._guard.policy import Policy
from tensorgate._guard.snapshot import Snapshot, SnapshotTransport
from tensorgate._remote.file_object import name_of

Call = inspect.BoundArguments


class MissingInputError(FileNotFoundError, ValueError):
    """torch.jit.load and Keras raise the second for a missing file, and the others the first."""


def require_existing(source: Any) -> None:
    if not hasattr(source, "read") and not os.path.exists(source):
        raise MissingInputError(2, "No such file or directory", os.fspath(source))


def shown(source: Any) -> str:
    name = source
    if hasattr(source, "read"):
        name = getattr(source, "name", None) or getattr(source, "path", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else name_of(source)


def require_format(
    policy: Policy, loader: str, name: str, report: Report, formats: Collection[str]
) -> None:
    """For a loader that `ok` speaks for only when it is handed its own formats."""
    if not any(file.format in formats for file in report.files):
        message = f"not passed to {loader}: its format is {report.files[0].format}"
        policy.refuse(UncheckedError(f"{_native.escape(name)}: {message}"))


def judge_links(policy: Policy, loader: str, path: Path) -> Report:
    """For a model of several files, since a copy would no longer show where its links lead."""
    report = check(path, quick=True, **policy.options)
    if any(finding.rule in ("link-escapes", "not-regular-file") for finding in report.findings):
        policy.judge(loader, str(path), report, {})
    return report


def admit(
    policy: Policy,
    loader: str,
    source: Any,
    snapshot: Snapshot,
    suffix: str,
    formats: Collection[str] = (),
) -> None:
    """`suffix` is the extension for which that loader's reading of a file is checked."""
    # Programs read until the loader raises EOFError.
    if snapshot.tell() == snapshot.size:
        return
    given = shown(source)
    name, folder = "input" + suffix, None
    # A distributed checkpoint's classes are admitted under this name, and it names other files.
    if loader == "pickle.load" and os.path.basename(given) == ".metadata":
        name, folder = ".metadata", os.path.dirname(given)
        judge_links(policy, loader, Path(given))
    waived = policy.waived_for(given, snapshot.sha256)
    place = _native.remote(name, SnapshotTransport(snapshot, name, folder).answer, True)
    quick = folder is not None
    report = check([cast(Any, place)], quick=quick, values=policy.values, **policy.options)
    if policy.judge(loader, given, report, {name: waived}) and formats:
        require_format(policy, loader, given, report, formats)


def hand_over(policy: Policy, real: Function, call: Call, **changes: Any) -> Any:
    """The first change is the input. A guard that only logs leaves a call with a path alone."""
    source = call.arguments[next(iter(changes))] if changes else None
    if not policy.log_only or hasattr(source, "read"):
        call.arguments.update(changes)
    return real(*call.args, **call.kwargs)
