"""The stand-ins for the loaders that take file objects, and so can be given a snapshot."""

from __future__ import annotations

import io
import mmap
import os
import tempfile
from pathlib import Path
from typing import Any

from tensorgate import _model, _native
from tensorgate._check import check
from tensorgate._errors import Error, InvalidError, UncheckedError, UsageError
from tensorgate._guard.admission import Call, admit, hand_over, require_existing, shown
from tensorgate._guard.patching import Function
from tensorgate._guard.policy import Policy
from tensorgate._guard.snapshot import (
    Snapshot,
    copy_from_start,
    copy_one_array,
    copy_one_pickle,
    copy_rest,
    position_of,
    sha256_of,
    snapshot_of,
)

# With these, torch.load gives what our own loader does.
_HARMLESS_NOTES = {"byte-order-assumed", "no-checksums"}
# A decompressor claims that it can seek even if it reads from a pipe.
_CHEAP_TO_SEEK = (io.BytesIO, io.FileIO, io.BufferedReader, io.BufferedRandom)


def _is_at_start(source: Any) -> bool:
    """Otherwise, reading on would wait for ever on a pipe, or take quadratic time in a loop."""
    return isinstance(source, _CHEAP_TO_SEEK) and position_of(source) == 0


def _refuse_lost_writes(policy: Policy, loader: str, source: Any) -> None:
    message = f"{loader} gets a copy under the guard, so writes to a mapping would be lost"
    policy.refuse(UsageError(f"{_native.escape(shown(source))}: {message}"))


def pickle_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["file"]
    # NumPy unpickles the objects of an array from the snapshot that it was given.
    if not hasattr(source, "read") or isinstance(source, Snapshot):
        return hand_over(policy, real, call)
    copy = copy_rest if _is_at_start(source) else copy_one_pickle
    # A lock lists whole files. An unpickler never looks back at what precedes its pickle.
    if policy.locked is not None and position_of(source) is not None:
        copy = copy_from_start
    with snapshot_of(source, copy) as snapshot:
        try:
            admit(policy, "pickle.load", source, snapshot, ".pkl")
        except (InvalidError, UncheckedError):
            if copy is not copy_rest or shown(source).endswith(".metadata"):
                raise
        else:
            return hand_over(policy, real, call, file=snapshot)
    # The fault may lie beyond the first pickle, as in a log whose last record is torn.
    with snapshot_of(source, copy_one_pickle) as snapshot:
        admit(policy, "pickle.load", source, snapshot, ".pkl")
        return hand_over(policy, real, call, file=snapshot)


def _rebuilt(policy: Policy, call: Call) -> list[Any]:
    """What torch.load would give, if our own loader can make that without a copy of the file."""
    import torch

    from tensorgate.torch import _saved_object

    given = call.arguments
    target = given.get("map_location")
    if (
        hasattr(given["f"], "read")
        or policy.locked is not None
        or policy.log_only
        or (target is not None and str(target) != "cpu")
        or given.get("pickle_module") is not None
        or given.get("pickle_load_args")
        # Such as FakeTensorMode.
        or torch._C._len_torch_dispatch_stack() > 0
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
    import torch

    source = call.arguments["f"]
    flags = getattr(torch.serialization, "get_default_mmap_options", lambda: None)()
    if call.arguments.get("mmap") and flags == mmap.MAP_SHARED:
        _refuse_lost_writes(policy, "torch.load", source)
    for saved in _rebuilt(policy, call):
        return saved
    with snapshot_of(source) as snapshot:
        admit(policy, "torch.load", source, snapshot, ".pt")
        if not hasattr(source, "read") and shown(source).endswith(".safetensors"):
            # From version 2.13 on, torch.load hands a path of this name to safetensors.
            with tempfile.TemporaryDirectory(prefix="tensorgate-") as folder:
                link = os.path.join(folder, "input.safetensors")
                os.symlink(f"/proc/self/fd/{snapshot.fileno()}", link)
                return hand_over(policy, real, call, f=link)
        # Only a path can be mapped.
        unmapped = {"mmap": False} if "mmap" in call.signature.parameters else {}
        return hand_over(policy, real, call, f=snapshot, **unmapped)


def jit_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["f"]
    require_existing(source)
    with snapshot_of(source) as snapshot:
        admit(policy, "torch.jit.load", source, snapshot, ".pt", ("pytorch", "torchscript"))
        return hand_over(policy, real, call, f=snapshot)


def joblib_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["filename"]
    if call.arguments.get("mmap_mode") in ("r+", "w+"):
        _refuse_lost_writes(policy, "joblib.load", source)
    with snapshot_of(source) as snapshot:
        admit(policy, "joblib.load", source, snapshot, ".joblib")
        return hand_over(policy, real, call, filename=snapshot, mmap_mode=None)


def numpy_load(policy: Policy, real: Function, call: Call) -> Any:
    source = call.arguments["file"]
    if call.arguments.get("mmap_mode") and not hasattr(source, "read"):
        path = Path(os.fsdecode(source))
        report = check(path, quick=True, values=policy.values, **policy.options)
        if [file.format for file in report.files] == ["npy"]:
            # The program wants the file itself. Without pickles, no later bytes can run anything.
            waived = policy.waived_for(str(path), lambda: sha256_of(path))
            policy.judge("np.load", str(path), report, {str(path): waived})
            return hand_over(policy, real, call, file=source, allow_pickle=False)
    is_whole = not hasattr(source, "read") or _is_at_start(source)
    with snapshot_of(source, copy_rest if is_whole else copy_one_array) as snapshot:
        admit(
            policy, "np.load", source, snapshot, ".npz" if snapshot.peek(2)[:2] == b"PK" else ".npy"
        )
        return hand_over(policy, real, call, file=snapshot)
