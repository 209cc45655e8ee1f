"""How each loader is guarded. Each function here stands in for the one it is named after."""

from __future__ import annotations

import atexit
import functools
import hashlib
import inspect
import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any, cast

from tensorgate import _model, _native
from tensorgate._check import Report, check
from tensorgate._errors import Error, UncheckedError, UsageError
from tensorgate._guard.patching import Function
from tensorgate._guard.policy import Policy
from tensorgate._guard.snapshot import (
    Snapshot,
    SnapshotTransport,
    copy_one_pickle,
    copy_rest,
    position_of,
    snapshot_of,
)
from tensorgate._remote.file_object import name_of

Call = inspect.BoundArguments

# With these, torch.load gives what our own loader does.
_HARMLESS_NOTES = {"byte-order-assumed", "no-checksums"}


def _shown(source: Any) -> str:
    name = source
    if hasattr(source, "read"):
        name = getattr(source, "name", None) or getattr(source, "path", None)
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else name_of(source)


def _require_format(
    policy: Policy, loader: str, name: str, report: Report, formats: Collection[str]
) -> None:
    """For a loader that `ok` speaks for only when it is handed its own formats."""
    if not any(file.format in formats for file in report.files):
        message = f"not passed to {loader}: its format is {report.files[0].format}"
        policy.refuse(UncheckedError(f"{_native.escape(name)}: {message}"))


def _admit(
    policy: Policy,
    loader: str,
    source: Any,
    snapshot: Snapshot,
    suffix: str,
    formats: Collection[str] = (),
) -> None:
    """`suffix` is the extension for which that loader's reading of a file is checked."""
    shown = _shown(source)
    name, folder = "input" + suffix, None
    # A distributed checkpoint's classes are admitted under this name, and it names other files.
    if loader == "pickle.load" and os.path.basename(shown) == ".metadata":
        name, folder = ".metadata", os.path.dirname(shown)
    waived = policy.waived_for(shown, snapshot.sha256)
    place = _native.remote(name, SnapshotTransport(snapshot, name, folder).answer, True)
    report = check(
        [cast(Any, place)], quick=folder is not None, values=policy.values, **policy.options
    )
    if policy.judge(loader, shown, report, waived) and formats:
        _require_format(policy, loader, shown, report, formats)


def _call(real: Function, call: Call, **changes: Any) -> Any:
    call.arguments.update(changes)
    return real(*call.args, **call.kwargs)


def pickle_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["file"]
    if not hasattr(source, "read"):
        return _call(real, call)
    # Reading on would wait for ever on a pipe, and take quadratic time in a loop over one file.
    with snapshot_of(
        source, copy_rest if position_of(source) == 0 else copy_one_pickle
    ) as snapshot:
        # Programs read until EOFError.
        if snapshot.size > 0:
            _admit(policy, "pickle.load", source, snapshot, ".pkl")
        return _call(real, call, file=snapshot)


def _rebuilt(policy: Policy, call: Call) -> list[Any]:
    """What torch.load would give, if our own loader can make that without a copy of the file."""
    from tensorgate.torch import _saved_object

    given = call.arguments
    target = given.get("map_location")
    if (
        hasattr(given["f"], "read")
        or policy.locked is not None
        or (target is not None and str(target) != "cpu")
        or given.get("pickle_module") is not None
        or given.get("pickle_load_args")
    ):
        return []
    try:
        # As a Path, it is never taken for a URL.
        with _model.open(Path(os.fsdecode(given["f"])), **policy.options) as model:
            is_plain = (
                model.format == "pytorch"
                and not model.report.parts
                and all(finding.rule in _HARMLESS_NOTES for finding in model.report.findings)
                and _native.rebuilds_exactly(model._native, target is not None)
            )
            return [_saved_object(model, policy.options)] if is_plain else []
    # The check that follows says what is wrong.
    except Error:
        return []


def torch_load(policy: Policy, real: Function, call: Call) -> Any:
    for saved in _rebuilt(policy, call):
        return saved
    source = call.arguments["f"]
    with snapshot_of(source) as snapshot:
        _admit(policy, "torch.load", source, snapshot, ".pt")
        if not hasattr(source, "read") and _shown(source).endswith(".safetensors"):
            return _load_by_name(real, call, snapshot)
        # Only a path can be mapped.
        unmapped = {"mmap": False} if "mmap" in call.signature.parameters else {}
        return _call(real, call, f=snapshot, **unmapped)


def _load_by_name(real: Function, call: Call, snapshot: Snapshot) -> Any:
    """From version 2.13 on, torch.load hands a path of this name to safetensors."""
    with tempfile.TemporaryDirectory(prefix="tensorgate-") as folder:
        link = os.path.join(folder, "input.safetensors")
        os.symlink(f"/proc/self/fd/{snapshot.fileno()}", link)
        return _call(real, call, f=link)


def jit_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["f"]
    with snapshot_of(source) as snapshot:
        _admit(policy, "torch.jit.load", source, snapshot, ".pt", ("pytorch", "torchscript"))
        return _call(real, call, f=snapshot)


def joblib_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["filename"]
    if call.arguments.get("mmap_mode") in ("r+", "w+"):
        message = "joblib.load gets a copy under the guard, so writes to its arrays would be lost"
        policy.refuse(UsageError(f"{_native.escape(_shown(source))}: {message}"))
        return _call(real, call)
    with snapshot_of(source) as snapshot:
        _admit(policy, "joblib.load", source, snapshot, ".joblib")
        return _call(real, call, filename=snapshot, mmap_mode=None)


def _sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            digest.update(piece)
    return digest.hexdigest()


def numpy_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["file"]
    if call.arguments.get("mmap_mode") and not hasattr(source, "read"):
        path = Path(os.fsdecode(source))
        report = check(path, quick=True, **policy.options)
        if [file.format for file in report.files] == ["npy"]:
            # The program wants the file itself. Without pickles, no later bytes can run anything.
            waived = policy.waived_for(str(path), lambda: _sha256_of(path))
            policy.judge("np.load", str(path), report, waived)
            return _call(real, call, allow_pickle=False)
    with snapshot_of(source) as snapshot:
        if snapshot.size > 0:
            suffix = ".npz" if snapshot.peek(2)[:2] == b"PK" else ".npy"
            _admit(policy, "np.load", source, snapshot, suffix)
        return _call(real, call, file=snapshot)


def _private_copy(path: Path, parts: Collection[str], folder: str) -> Path:
    copy = Path(folder, path.name)
    if path.is_dir():
        return Path(shutil.copytree(path, copy, ignore=shutil.ignore_patterns(".git", ".cache")))
    for each in [path, *map(Path, parts)]:
        target = Path(folder, each.relative_to(path.parent))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(each, target)
    return copy


def keras_load(policy: Policy, real: Function, call: Call) -> Any:
    """Keras takes only paths, and goes by their names, so its copy is in a private folder."""
    source = call.arguments["filepath"]
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):
        name = _native.escape(_shown(source) if hasattr(source, "read") else str(source))
        if (
            "://" not in name
            and isinstance(source, str | os.PathLike)
            and not os.path.exists(f"{source}.index")
        ):
            raise FileNotFoundError(2, "No such file or directory", os.fspath(source))
        policy.refuse(UncheckedError(f"{name}: Keras is guarded only on a file or folder on disk"))
        return _call(real, call)
    path = Path(os.path.abspath(source))
    # Copying follows links, so they are judged first.
    before = check(path, quick=True, **policy.options)
    if any(finding.rule in ("link-escapes", "not-regular-file") for finding in before.findings):
        policy.judge("Keras", _shown(source), before, ())
        return _call(real, call)
    folder = tempfile.mkdtemp(prefix="tensorgate-")
    try:
        copy = _private_copy(path, [part for file in before.files for part in file.parts], folder)
        waived: set[str] = set()
        for each in filter(Path.is_file, Path(folder).rglob("*")):
            name = str(path.parent / each.relative_to(folder))
            waived |= policy.waived_for(name, functools.partial(_sha256_of, each))
        report = check(copy, values=policy.values, **policy.options)
        if policy.judge("Keras", _shown(source), report, waived):
            _require_format(
                policy,
                "Keras",
                _shown(source),
                report,
                ("keras", "keras-shards", "hdf5", "tensorflow"),
            )
        return _call(real, call, filepath=str(copy))
    finally:
        # A SavedModel reads its assets when it runs.
        if path.is_dir():
            atexit.register(_remove_if_owner, folder, os.getpid())
        else:
            shutil.rmtree(folder)


def _remove_if_owner(folder: str, process: int) -> None:
    if os.getpid() == process:
        shutil.rmtree(folder, ignore_errors=True)
