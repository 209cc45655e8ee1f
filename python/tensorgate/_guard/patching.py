"""Puts a function of ours before a library's, whenever that library is imported."""

from __future__ import annotations

import contextlib
import functools
import importlib.abc
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec
from typing import Any

Function = Callable[..., Any]
# Takes the real function, the name of the calling module, and the call's arguments and keywords.
Interceptor = Callable[[Function, str, tuple[Any, ...], dict[str, Any]], Any]


def _trampoline(*arguments: Any, _tensorgate_call: Function, **keywords: Any) -> Any:
    return _tensorgate_call(arguments, keywords)


def _intercepted(real: Function, interceptor: Interceptor) -> Function:
    def call(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        caller = sys._getframe(1).f_back
        name = caller.f_globals.get("__name__", "") if caller else ""
        return interceptor(real, name, arguments, keywords)

    return call


@contextlib.contextmanager
def _with_other_code(function: types.FunctionType, interceptor: Interceptor) -> Iterator[None]:
    """The function stays the same object, so references that were taken earlier lead here too."""
    real = types.FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    real.__kwdefaults__ = function.__kwdefaults__
    functools.update_wrapper(real, function)
    del vars(real)["__wrapped__"]
    keywords = {"_tensorgate_call": _intercepted(real, interceptor)}
    # In this order, a call on another thread finds the defaults for either code.
    function.__kwdefaults__ = (real.__kwdefaults__ or {}) | keywords
    function.__code__ = _trampoline.__code__
    # Libraries ask for the signature, to learn which keywords there are.
    vars(function)["__wrapped__"] = real
    try:
        yield
    finally:
        del vars(function)["__wrapped__"]
        function.__code__ = real.__code__
        function.__kwdefaults__ = real.__kwdefaults__


def _rebind(old: object, new: object) -> None:
    for module in list(sys.modules.values()):
        if type(module) is types.ModuleType:
            names = vars(module)
            names.update({name: new for name, value in list(names.items()) if value is old})


@contextlib.contextmanager
def _with_other_names(function: Function, interceptor: Interceptor) -> Iterator[None]:
    """For a built-in or a closure, whose code cannot be replaced."""
    call = _intercepted(function, interceptor)

    @functools.wraps(function)
    def stand_in(*arguments: Any, **keywords: Any) -> Any:
        return call(arguments, keywords)

    _rebind(function, stand_in)
    try:
        yield
    finally:
        _rebind(stand_in, function)


class _PatchingLoader(importlib.abc.Loader):
    def __init__(self, inner: Any, patch: Callable[[types.ModuleType], None]) -> None:
        self._inner = inner
        self._patch = patch

    def create_module(self, spec: ModuleSpec) -> types.ModuleType | None:
        module: types.ModuleType | None = self._inner.create_module(spec)
        return module

    def exec_module(self, module: types.ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._inner
        self._inner.exec_module(module)
        self._patch(module)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._inner, name)


class Patches(importlib.abc.MetaPathFinder):
    """`targets` has the interceptors by module and function. They stay until close()."""

    def __init__(self, targets: Mapping[str, Mapping[str, Interceptor]]) -> None:
        self._targets = targets
        self._undo = contextlib.ExitStack()
        self._patched: set[Function] = set()
        sys.meta_path.insert(0, self)
        self._undo.callback(sys.meta_path.remove, self)
        for name in targets:
            if name in sys.modules:
                # This waits if another thread is still importing it.
                self._patch(importlib.import_module(name))

    def close(self) -> None:
        self._undo.close()

    def _patch(self, module: types.ModuleType) -> None:
        for name, interceptor in self._targets[module.__name__].items():
            function = vars(module).get(name)
            if function is None or function in self._patched:
                continue
            if isinstance(function, types.FunctionType) and function.__closure__ is None:
                self._undo.enter_context(_with_other_code(function, interceptor))
            else:
                self._undo.enter_context(_with_other_names(function, interceptor))
            self._patched.add(vars(module)[name])

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self._targets:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(fullname, path, target)
            if spec is not None:
                spec.loader = _PatchingLoader(spec.loader, self._patch)
                return spec
        return None
