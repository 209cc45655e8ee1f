"""A pytest plugin that records what each test case notices, or runs only the chosen cases."""

import json
import os
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest


def pytest_collection_modifyitems(items: list[Any]) -> None:
    if "MUTANT" in os.environ:
        by_name = {item.nodeid: item for item in items}
        chosen = json.loads(Path(os.environ["MUTANT_CASES"]).read_text())
        # With no cases pytest would fail, which would pass for a kill.
        items[:] = [by_name[name] for name in chosen if name in by_name] or items


def record_case(item: Any) -> Generator[None, Any, Any]:
    started = time.monotonic()
    result = yield
    if "MUTANT_RECORD" in os.environ:
        # The file is cleared in place, because this process may have it mapped.
        with open(os.environ["MUTANT_RECORD"], "r+b") as record:
            marks = record.read()
            record.seek(0)
            record.write(bytes(len(marks)))
        noticed = [number for number, mark in enumerate(marks) if mark]
        with open(os.environ["MUTANT_CASES"], "a") as cases:
            print(json.dumps([item.nodeid, time.monotonic() - started, noticed]), file=cases)
    return result


pytest_runtest_protocol = pytest.hookimpl(wrapper=True)(record_case)
