"""What every transport does, as include/tensorgate/transport.h defines it."""

from __future__ import annotations

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from tensorgate._errors import UsageError

Result = TypeVar("Result")
Data = bytes | bytearray

# The library takes no more either.
MOST_FILES = 500_000


class File(NamedTuple):
    path: str
    size: int
    sha256: str = ""
    git_hash: str = ""


class Listing(NamedTuple):
    root: str
    start: str
    revision: str
    is_complete: bool
    files: list[File]


class FetchError(Exception):
    """`code` is the status code of Abseil's that the library gets."""

    code = 14


class AbsentError(FetchError):
    """There is certainly no such file."""

    code = 5


class ChangedError(FetchError):
    code = 10


class NoRangesError(FetchError):
    code = 12


class TransientError(FetchError):
    """Another attempt may succeed, after `wait` seconds if the server has named a time."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def _timeout() -> float:
    text = os.environ.get("TENSORGATE_TIMEOUT") or "15"
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e6:
        raise UsageError(f"TENSORGATE_TIMEOUT is {text!r}, and not a number of seconds")
    return float(text)


@dataclass(frozen=True)
class Patience:
    """In seconds: how long a server may be silent, and the longest pause that it may ask for."""

    timeout: float = field(default_factory=_timeout)
    longest_pause: float = 60
    # By time.monotonic(). No request starts after it.
    deadline: float = float("inf")

    def check_deadline(self) -> None:
        if time.monotonic() > self.deadline:
            raise FetchError("the time for this source has run out")

    def retrying(self, attempt: Callable[[], Result]) -> Result:
        """Tries five times at most, and less often if the attempts themselves take long."""
        attempts, spent = 0, 0.0
        while True:
            self.check_deadline()
            started = time.monotonic()
            try:
                return attempt()
            except TransientError as error:
                attempts += 1
                spent += time.monotonic() - started
                pause = self.timeout / 120 * 2**attempts if error.wait is None else error.wait
                if error.wait is not None and pause > self.longest_pause:
                    raise FetchError(f"{error}; try again in {pause:.0f} s") from error
                if attempts == 5 or (attempts > 1 and spent >= 2 * self.timeout):
                    raise FetchError(f"{error}, in {attempts} attempts") from error
                time.sleep(pause)


def require_plain(path: str) -> str:
    """The library asks for no other paths, but in the command it is not trusted either."""
    if not is_plain(path):
        raise FetchError("the path would leave its folder")
    return path


def is_plain(path: str) -> bool:
    # Some servers take a backslash for a slash.
    goes_up = ".." in path.replace("\\", "/").split("/")
    return not goes_up and "\0" not in path and not {"", "."} & set(path.split("/"))


class Transport(ABC):
    """Many threads call one at once."""

    @abstractmethod
    def listing(self) -> Listing: ...

    def find(self, path: str) -> File:
        raise AbsentError("it is not listed")

    @abstractmethod
    def read(self, path: str, offset: int, length: int) -> Data: ...

    def answer(self, request: str, *arguments: Any) -> tuple[int, Any]:
        """Zero and the result, or a status code and a message."""
        try:
            if request == "list":
                listing = self.listing()
                return 0, listing._replace(files=list(map(_clipped, listing.files)))
            if request == "find":
                return 0, self.find(require_plain(*arguments))
            path, offset, length = arguments
            data = self.read(require_plain(path), offset, length)
            if len(data) != length:
                raise FetchError(f"got {len(data):,} bytes instead of {length:,}")
            return 0, data
        except FetchError as error:
            return error.code, _printable(str(error))
        # The libraries and the caller's file objects may raise anything.
        except Exception as error:
            return FetchError.code, _printable(f"{type(error).__name__}: {error}")


def _clipped(file: File) -> File:
    """Each field is then still too long for the library to accept."""
    return File(file.path[:4096], file.size, file.sha256[:128], file.git_hash[:128])


def _printable(message: str) -> str:
    return message[:2000].encode(errors="replace").decode()
