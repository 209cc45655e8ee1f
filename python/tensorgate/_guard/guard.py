"""The guards that are active, and the table of the loaders that they stand before."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from tensorgate._options import OpenOptions, Path

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tensorgate._guard.patching import Function, Interceptor, Patches
    from tensorgate._guard.policy import Policy

# These load what the program itself has pickled, or a part of what was checked as a whole. None of
# them calls a function of the program's where it could be this loader.
_OWN_PICKLING = {
    "joblib.externals.loky.backend.popen_loky_posix",
    "joblib.numpy_pickle",
    "multiprocessing.forkserver",
    "multiprocessing.spawn",
    "torch.serialization",
}
_OWN_SAVES = {"torch.storage"}
_OWN_CACHES = {"joblib._store_backends"}
# These hand a loader one piece of a file at a time.
_OF_PIECES = {
    ("numpy.lib._format_impl", "_pickle"),
    ("numpy.lib.format", "_pickle"),
    ("torch.distributed.checkpoint.default_planner", "torch.serialization"),
    ("torch.distributed.checkpoint.filesystem", "torch.serialization"),
}

_lock = threading.Lock()
_policies: list[Policy] = []
_patches: Patches | None = None


def _interceptor(stand_in: Function, unguarded_callers: Collection[str] = ()) -> Interceptor:
    signature_of = functools.cache(inspect.signature)

    def intercept(
        real: Function, caller: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        for policy in _policies[-1:]:
            if caller not in unguarded_callers:
                is_piece = (caller, real.__module__) in _OF_PIECES
                return stand_in(
                    policy.without_lock() if is_piece else policy,
                    real,
                    signature_of(real).bind(*arguments, **keywords),
                )
        return real(*arguments, **keywords)

    return intercept


def _patch() -> Patches:
    from tensorgate._guard import keras_loader, loaders
    from tensorgate._guard.patching import Patches

    numpy = {"load": _interceptor(loaders.numpy_load)}
    keras = {name: _interceptor(keras_loader.load) for name in ("load_model", "load_weights")}
    return Patches(
        {
            "pickle": {
                name: _interceptor(loaders.pickle_load, _OWN_PICKLING) for name in ("load", "_load")
            },
            "torch.serialization": {"load": _interceptor(loaders.torch_load, _OWN_SAVES)},
            "torch.jit._serialization": {"load": _interceptor(loaders.jit_load)},
            "joblib.numpy_pickle": {"load": _interceptor(loaders.joblib_load, _OWN_CACHES)},
            "numpy.lib._npyio_impl": numpy,
            # NumPy 1.
            "numpy.lib.npyio": numpy,
            "keras.src.saving.saving_api": keras,
            "tf_keras.src.saving.saving_api": keras,
        }
    )


class Guard:
    """Is active on every thread from its making until close(). The newest one decides."""

    def __init__(self, policy: Policy) -> None:
        global _patches
        self._policy = policy
        with _lock:
            _patches = _patches or _patch()
            _policies.append(policy)

    def close(self) -> None:
        global _patches
        with _lock:
            if self._policy in _policies:
                _policies.remove(self._policy)
            if _patches is not None and not _policies:
                _patches.close()
                _patches = None

    def __enter__(self) -> Guard:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def guard(
    *,
    lock: Path | None = None,
    strict: bool = False,
    log_only: bool = False,
    **options: Unpack[OpenOptions],
) -> Guard:
    """Has torch.load, torch.jit.load, pickle.load, joblib.load, np.load and Keras check first.

    They raise a tensorgate.Error unless their input is `ok`, and read the very bytes that were
    checked. With `lock`, they take only the files in it, under its policy and its waivers. With
    `log_only`, they load anyway, and warn through the logger "tensorgate.guard".
    """
    from tensorgate._guard.policy import Policy

    return Guard(Policy(lock, strict, log_only, dict(options)))
