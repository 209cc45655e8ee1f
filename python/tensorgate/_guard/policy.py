"""What a guard lets through, and what it says when it does not."""

from __future__ import annotations

import copy
import json
import logging
import pickle
from collections.abc import Callable, Mapping
from typing import Any

from tensorgate import _native
from tensorgate._check import FileReport, Finding, Report
from tensorgate._errors import Error, InvalidError, UncheckedError, UsageError, from_status
from tensorgate._options import Path, native_options

log = logging.getLogger("tensorgate.guard")


class DamagedInputError(InvalidError, pickle.UnpicklingError, EOFError):
    """Is also what the loaders raise, for programs that then make a cache anew."""


def _advice(findings: list[Finding]) -> str:
    if any(finding.rule == "pickle-dangerous-global" for finding in findings):
        return "It names a function that is known to run code or to reach files; do not load it."
    if names := sorted({name for finding in findings for name in finding.globals}):
        shown = ", ".join(map(ascii, names[:20]))
        return (
            f"If you trust these names, admit them: guard(allow_globals=[{shown}]), "
            "or --allow-global for `tensorgate run`."
        )
    return "If you trust the file, waive the finding with `tensorgate lock`, and pass that lock."


class Policy:
    def __init__(
        self, lock: Path | None, strict: bool, log_only: bool, options: dict[str, Any]
    ) -> None:
        self.log_only = log_only
        self.strict = strict
        self.values = False
        self.options = native_options(options)
        # For each SHA-256 in the lock, the rules that are waived.
        self.locked: dict[str, set[str]] | None = None
        if "key" in self.options:
            raise UsageError("a guard checks whole files, and takes no key")
        if lock is not None:
            self._take_lock(lock)

    def _take_lock(self, path: Path) -> None:
        if self.options.keys() - {"roots", "threads"}:
            raise UsageError("the lock gives the policy; only strict, roots and threads apply")
        with open(path, "rb") as file:
            text = file.read()
        try:
            lock = json.loads(text)
            if lock["schema"] != 1:
                raise ValueError(f"its schema is {lock['schema']!r}")
            policy = dict(lock["policy"])
            self.strict |= policy.pop("strict")
            self.values = policy.pop("values")
            limits = policy.pop("limits")
            self.options |= native_options(policy | limits)
            self.locked = {each["sha256"]: set() for each in lock["files"] if "sha256" in each}
            for waiver in lock["waivers"]:
                self.locked.get(waiver["sha256"], set()).add(waiver["rule"])
        except (ValueError, TypeError, LookupError) as error:
            raise InvalidError(f"{file.name}: is not a lock that can be read: {error!r}") from error

    def without_lock(self) -> Policy:
        """For a piece of a file, which no lock lists."""
        policy = copy.copy(self)
        policy.locked = None
        return policy

    def refuse(self, error: Error) -> None:
        """Returns only if the guard merely logs."""
        if not self.log_only:
            raise error
        log.warning("would refuse: %s", error)

    def waived_for(self, name: str, sha256: Callable[[], str]) -> set[str]:
        """Refuses a file that is not in the lock."""
        if self.locked is None:
            return set()
        waived = self.locked.get(sha256())
        if waived is None:
            advice = "Lock its folder again if you trust it."
            message = f"{_native.escape(name)}: no file in the lock has its SHA-256. {advice}"
            self.refuse(from_status("", message, "file-added", "invalid"))
        return waived or set()

    def judge(self, loader: str, name: str, report: Report, waived: Mapping[str, set[str]]) -> bool:
        """Refuses unless the report passes. `waived` has rules by the report's paths."""
        failing = ("error", "warning") if self.strict else ("error",)
        failures = [
            (file, finding)
            for file in report.files
            for finding in file.findings
            if finding.severity in failing and finding.rule not in waived.get(file.path, ())
        ]
        if failures:
            self.refuse(_refusal(loader, name, failures, len(report.files) > 1))
        elif not report.files:
            self.refuse(UncheckedError(f"{_native.escape(name)}: holds no model for {loader}"))
        return bool(report.files) and not failures


def _refusal(
    loader: str, name: str, failures: list[tuple[FileReport, Finding]], is_folder: bool
) -> Error:
    order = ["ok", "unchecked", "invalid", "unsafe"]
    file, worst = max(failures, key=lambda each: order.index(each[1]._verdict))
    place = f"{_native.escape(file.path.rpartition('/')[2])}: " if is_folder else ""
    is_damaged = worst._verdict == "invalid"
    error = DamagedInputError() if is_damaged else from_status("", "", worst.rule, worst._verdict)
    error.rule = worst.rule
    advice = _advice([finding for _, finding in failures])
    error.args = (
        f"{_native.escape(name)}: not passed to {loader}: {place}{worst._line}. {advice}",
    )
    return error
