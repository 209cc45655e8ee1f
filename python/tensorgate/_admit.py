"""Admits a whole folder, and later proves that it is what was admitted."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from tensorgate import _native
from tensorgate._check import Report, error_for, report_of
from tensorgate._errors import UncheckedError, UsageError
from tensorgate._options import (
    OpenOptions,
    Path,
    ProgressCallback,
    encode_path,
    forward_progress,
    native_options,
)
from tensorgate._remote.places import is_url, place_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Waiver(NamedTuple):
    """Accepts the findings of one rule in one file, as long as the file has these bytes."""

    path: Path
    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class Admission:
    """True only if the folder passed. A waived finding still counts in `report.verdict`."""

    passed: bool
    report: Report
    file_count: int
    strict: bool

    def raise_for_failure(self) -> None:
        """Unless the folder passed, raises the error for the first finding that failed it."""
        failing = ("error", "warning") if self.strict else ("error",)
        for file in self.report.files:
            for finding in file.findings:
                if finding.severity in failing and finding.waiver is None:
                    raise error_for(file, finding)
        if not self.passed:
            raise UncheckedError("no model was checked")

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return str(self.report)


def _admission(fields: tuple[Any, ...]) -> Admission:
    passed, report, file_count, strict = fields
    return Admission(passed, report_of(report), file_count, strict)


def _arguments(strict: bool, values: bool, progress: ProgressCallback | None) -> dict[str, Any]:
    return {"strict": bool(strict), "values": bool(values), "progress": forward_progress(progress)}


def lock(
    folder: Path,
    path: Path,
    *,
    waivers: Iterable[tuple[Path, str, str]] = (),
    strict: bool = False,
    values: bool = False,
    progress: ProgressCallback | None = None,
    **options: Unpack[OpenOptions],
) -> Admission:
    """Checks the folder and writes its lock to `path`. Raises if the folder does not pass."""
    wishes = [(encode_path(file), rule, reason) for file, rule, reason in waivers]
    arguments = _arguments(strict, values, progress)
    admission = _admission(
        _native.lock(
            place_of(folder), encode_path(path), wishes, native_options(options), arguments
        )
    )
    admission.raise_for_failure()
    return admission


def verify(
    folder: Path,
    *,
    lock: Path | None = None,
    signature: Path | None = None,
    public_key: Path | None = None,
    strict: bool = False,
    values: bool = False,
    progress: ProgressCallback | None = None,
    **options: Unpack[OpenOptions],
) -> Admission:
    """Holds the folder to a lock, or to a signature and its key. A difference is a finding."""
    arguments = native_options(options), _arguments(strict, values, progress)
    if lock is not None and signature is None and public_key is None:
        if values or options.keys() - {"roots", "threads"}:
            raise UsageError("the lock gives the policy; only strict, roots and threads apply")
        return _admission(_native.verify_lock(place_of(folder), encode_path(lock), *arguments))
    if lock is not None or signature is None or public_key is None:
        raise UsageError("give either lock, or signature and public_key")
    if is_url(folder):
        raise UsageError("a signature is verified on a download")
    paths = [encode_path(each) for each in (folder, signature, public_key)]
    return _admission(_native.verify_signature(paths, *arguments))
