"""Verdicts. Reports are plain frozen values, so they pickle, compare and hash."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from tensorgate import _native
from tensorgate._errors import Error, UncheckedError, UsageError, from_status
from tensorgate._options import (
    OpenOptions,
    Path,
    ProgressCallback,
    Source,
    encode_path,
    forward_progress,
    native_options,
    one_or_many,
)
from tensorgate._remote.places import place_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Verdict: TypeAlias = Literal["ok", "unchecked", "invalid", "unsafe"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One broken rule. `message` and str() are safe to print; `tensor` is as stored."""

    rule: str
    severity: Literal["note", "warning", "error"]
    # The verdict that an error under this rule gives.
    _verdict: Verdict = field(repr=False)
    message: str
    offset: int | None
    tensor: str | None
    # The shard or data file that `offset` counts in, unless that is the model's own.
    file: str | None
    count: int
    _line: str = field(repr=False)
    # The archive's member that it is about, as stored.
    member: str | None = None
    # The globals that it is about, as "module.name" and as stored.
    globals: tuple[str, ...] = ()
    # The reason, if a lock waives it.
    waiver: str | None = None

    def __str__(self) -> str:
        return f"{self.severity if self.waiver is None else 'waived'}: {self._line}"


@dataclass(frozen=True, slots=True)
class FileReport:
    """The verdict on one model, whose shards and data files are its `parts`."""

    path: str
    format: str
    verdict: Verdict
    findings: tuple[Finding, ...]
    parts: tuple[str, ...]
    tensor_count: int

    @property
    def ok(self) -> bool:
        return self.verdict == "ok"

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        head = f"{_native.escape(self.path)}: {self.verdict} ({self.format})"
        return "\n  ".join([head, *map(str, self.findings)])


@dataclass(frozen=True, slots=True)
class RemoteReport:
    """What has been fetched from a URL or a file object, and the commit that it is pinned to."""

    path: str
    revision: str | None
    bytes_listed: int
    bytes_fetched: int
    requests: int


@dataclass(frozen=True, slots=True)
class Report:
    """`verdict` is the worst of `files`, or "unchecked" without any. True only when "ok"."""

    verdict: Verdict
    files: tuple[FileReport, ...]
    # Files in a folder that are not models.
    skipped: tuple[str, ...]
    remotes: tuple[RemoteReport, ...] = ()

    @property
    def ok(self) -> bool:
        return self.verdict == "ok"

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for file in self.files for finding in file.findings)

    def raise_for_verdict(self) -> None:
        """Unless the verdict is "ok", raises the error for a finding that decided it."""
        for file in self.files:
            if error := first_error(file, self.verdict):
                raise error
        if not self.ok:
            raise UncheckedError("no model was checked")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(map(str, self.files)) or "no model was checked"


def file_report(fields: tuple[Any, ...]) -> FileReport:
    path, format_name, verdict, findings, parts, tensor_count = fields
    findings = tuple(Finding(*finding) for finding in findings)
    return FileReport(path, format_name, verdict, findings, tuple(parts), tensor_count)


def report_of(fields: tuple[Any, ...]) -> Report:
    verdict, files, skipped, remotes = fields
    remotes = tuple(RemoteReport(*remote) for remote in remotes)
    return Report(verdict, tuple(map(file_report, files)), tuple(skipped), remotes)


def error_for(report: FileReport, finding: Finding) -> Error:
    message = f"{_native.escape(report.path)}: {finding._line}"
    return from_status("", message, finding.rule, finding._verdict)


def first_error(report: FileReport, verdict: Verdict) -> Error | None:
    for finding in report.findings:
        if finding.severity == "error" and finding._verdict == verdict:
            return error_for(report, finding)
    return None


def check(
    path: Source | Iterable[Source],
    *,
    quick: bool = False,
    values: bool = False,
    sha256: str | None = None,
    checksums: Path | Iterable[Path] = (),
    include: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    progress: ProgressCallback | None = None,
    **options: Unpack[OpenOptions],
) -> Report:
    """Checks models, and every model beneath a folder. A bad file is a finding, not an error.

    `quick` skips the checksums that take reading payloads, and `values` looks for NaN, infinity
    and zeroed tails. `sha256` and `checksums` (files as sha256sum writes them) pin the content.
    `include` and `exclude` are globs for the files in a folder.
    """
    if sha256 == "":
        raise UsageError("sha256 is empty")
    arguments = {
        "quick": bool(quick),
        "values": bool(values),
        "sha256": sha256 or "",
        "checksums": [encode_path(file) for file in one_or_many(checksums)],
        "include": one_or_many(include),
        "exclude": one_or_many(exclude),
        "progress": forward_progress(progress),
    }
    places = [place_of(each) for each in one_or_many(path)]
    return report_of(_native.check(places, native_options(options), arguments))


def explain(rule: str) -> str:
    """What a rule means, and what to do about it."""
    explanation = _native.explain(rule)
    if explanation is None:
        raise UsageError(f"there is no rule {rule!r}")
    return explanation
