"""Runs in the loaders' environment, with the package on PYTHONPATH."""

import sys
import types

import pytest


@pytest.fixture
def marker(monkeypatch):
    """The module `marker`, whose function records that it was called."""
    module = types.ModuleType("marker")
    module.calls = []
    module.mark = lambda *arguments: module.calls.append(arguments)
    module.Config = type("Config", (), {"__module__": "marker"})
    monkeypatch.setitem(sys.modules, "marker", module)
    return module
