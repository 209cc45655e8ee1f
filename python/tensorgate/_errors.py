"""The exceptions, and which one a failed status becomes."""

import errno
import re
import sys
import warnings
from types import FrameType

from tensorgate import _native


class Error(Exception):
    """The base of every error. `rule` is the id of the rule that was broken, if any."""

    rule: str | None = None


class InvalidError(Error):
    """The file is damaged, contradicts itself, or is a failed download."""


class UnsafeError(Error):
    """The file reaches outside its folder, or hides code."""


class UncheckedError(Error):
    """The format, version or type is not understood, or the model is over a limit."""


class UsageError(Error, ValueError):
    """An argument is wrong, or the model is closed."""


class FileError(Error, OSError):
    """The operating system failed. Where one fits, this is also its OSError subclass."""


class MissingFileError(FileError, FileNotFoundError):
    errno = errno.ENOENT


class ExistingFileError(FileError, FileExistsError):
    errno = errno.EEXIST


class ForbiddenFileError(FileError, PermissionError):
    errno = errno.EACCES


class ModelWarning(UserWarning):
    """A load succeeded, but the file is unsafe or a value had to be replaced."""


_BY_SYSTEM_CODE: dict[str, type[Error]] = {
    "NOT_FOUND": MissingFileError,
    "ALREADY_EXISTS": ExistingFileError,
    "PERMISSION_DENIED": ForbiddenFileError,
}
_BY_VERDICT: dict[str, type[Error]] = {"invalid": InvalidError, "unsafe": UnsafeError}
_KEYWORDS = {flag: name for name, flag in _native.LIMITS} | {
    "--allow-global": "allow_globals",
    "--allow-hard-links": "allow_hard_links",
    "--dtype": "dtype",
    "--ignore-trailing-bytes": "ignore_trailing_bytes",
    "--key": "key",
    "--root": "roots",
    "--skip-unreadable": "skip_unreadable",
    "--to": "to",
}


def _with_keywords(message: str) -> str:
    """The library's advice names flags of the command line."""
    flags = dict.fromkeys(re.findall(r"--[a-z-]+", message))
    pairs = [f"{flag} is {_KEYWORDS[flag]}=" for flag in flags if flag in _KEYWORDS]
    return f"{message} (in Python, {', '.join(pairs)})" if pairs else message


def from_status(code: str, message: str, rule: str, verdict: str) -> Error:
    kind: type[Error]
    if rule == "io-error" or code == "ALREADY_EXISTS":
        kind = _BY_SYSTEM_CODE.get(code, FileError)
    elif rule:
        kind = _BY_VERDICT.get(verdict, UncheckedError)
    else:
        kind = UsageError
    error = kind(_with_keywords(message))
    error.rule = rule or None
    return error


def warn(message: str) -> None:
    """A ModelWarning that points at the first caller outside this package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(_with_keywords(message), ModelWarning, stacklevel=level)
