"""Bounded GET requests, through the HTTP client that huggingface_hub brings.

fsspec's own reads any reply to its end and does not look at its status, so a server that ignores
a range would fill the memory, or pass off the file's start as its middle.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from huggingface_hub.utils import httpx

from tensorgate import _native
from tensorgate._remote.transport import (
    AbsentError,
    ChangedError,
    FetchError,
    NoRangesError,
    Patience,
    TransientError,
    require_plain,
)

_MOST_REDIRECTS = 10
_RETRIED = {408, 429, 500, 502, 503, 504}
# A reply that trickles in more slowly counts as stalled.
_FEWEST_BYTES_PER_SECOND = 16 << 10
_LONGEST_PAGE = 64 << 20


class StatusError(FetchError):
    def __init__(self, reply: Any) -> None:
        super().__init__(f"the server answered {reply.status_code} {reply.reason_phrase}")
        self.status: int = reply.status_code
        self.headers: Mapping[str, str] = reply.headers


def quote_path(path: str) -> str:
    return quote(require_plain(path), errors="surrogateescape")


@functools.cache
def _client(_process: int) -> Any:
    """A forked child must not share its parent's connections."""
    agent = f"tensorgate/{_native.VERSION}"
    return httpx.Client(headers={"User-Agent": agent, "Accept-Encoding": "identity"})


def _pause(headers: Mapping[str, str]) -> float | None:
    found = re.fullmatch(r"\s*(\d{1,12})\s*", headers.get("Retry-After", "")) or re.search(
        r"\br=0\s*;\s*t=(\d{1,12})", headers.get("RateLimit", "")
    )
    return float(found[1]) if found else None


def _send(request: Any, patience: Patience) -> Any:
    """Waits for the headers. The client's own time limit starts anew with each byte of them."""
    client = _client(os.getpid())

    def give_up() -> None:
        # The other requests on it are then tried again.
        _client.cache_clear()
        client.close()

    watchdog = threading.Timer(3 * patience.timeout, give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        return client.send(request, stream=True)
    except Exception as error:
        if client.is_closed:
            raise TransientError("the reply has stalled") from error
        raise
    finally:
        watchdog.cancel()


@contextlib.contextmanager
def get(url: str, headers: Mapping[str, str], patience: Patience) -> Iterator[Any]:
    """One attempt, with its body unread. The client drops the token when it leaves the origin."""
    client = _client(os.getpid())
    request = client.build_request("GET", url, headers=headers, timeout=patience.timeout)
    try:
        # The client would read each redirect's body, however long.
        for _ in range(_MOST_REDIRECTS + 1):
            with contextlib.closing(_send(request, patience)) as reply:
                if reply.status_code in _RETRIED:
                    raise TransientError(str(StatusError(reply)), _pause(reply.headers))
                if reply.next_request is None:
                    if reply.status_code not in (200, 206):
                        raise StatusError(reply)
                    yield reply
                    return
            if request.url.scheme == "https" != reply.next_request.url.scheme:
                raise FetchError("the server redirects from HTTPS to a connection without TLS")
            request = reply.next_request
    except httpx.TimeoutException as error:
        raise TransientError(f"the server was silent for {patience.timeout:g} s") from error
    except httpx.TransportError as error:
        raise TransientError(f"the connection failed ({error})") from error
    raise FetchError("the server redirects too often")


def _body(reply: Any, most_bytes: int, patience: Patience) -> bytearray:
    if reply.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise FetchError("the server compresses its reply, though it was asked not to")
    data, started = bytearray(), time.monotonic()
    for piece in reply.iter_raw():
        data += piece
        if len(data) > most_bytes:
            raise FetchError(f"the reply is longer than {most_bytes:,} bytes")
        if time.monotonic() - started > patience.timeout + len(data) / _FEWEST_BYTES_PER_SECOND:
            raise TransientError("the reply has stalled")
    return data


def page_of(reply: Any, patience: Patience) -> bytearray:
    if reply.status_code != 200:
        raise StatusError(reply)
    return _body(reply, _LONGEST_PAGE, patience)


def range_header(offset: int, length: int) -> dict[str, str]:
    return {"Range": f"bytes={offset}-{offset + length - 1}"}


def _content_range(reply: Any) -> tuple[int, int | None]:
    """Where the reply starts, and the size of the whole file if the server gives it."""
    if reply.status_code == 200:
        length = reply.headers.get("Content-Length")
        return 0, None if length is None else int(length)
    found = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", reply.headers.get("Content-Range", ""))
    if not found:
        raise FetchError("the server does not say which range it has sent")
    return int(found[1]), None if found[2] == "*" else int(found[2])


def size_of(reply: Any) -> int:
    size = _content_range(reply)[1]
    if size is None or size >= 2**62:
        raise FetchError("the server does not give the file's size")
    return size


def range_of(reply: Any, offset: int, length: int, size: int, patience: Patience) -> bytearray:
    """The body, if it is exactly that range of a file of that size."""
    if reply.status_code == 200 and length < size:
        raise NoRangesError("the server ignores ranges")
    start, total = _content_range(reply)
    if total not in (None, size):
        raise ChangedError(f"it has {total:,} bytes now, and was listed with {size:,}")
    if start != offset:
        raise FetchError(f"the server has sent the bytes from {start:,} on")
    data = _body(reply, length, patience)
    if len(data) < length:
        raise TransientError(f"the reply ended after {len(data):,} of {length:,} bytes")
    return data


def absent_if_missing(error: StatusError) -> FetchError:
    return AbsentError(str(error)) if error.status in (404, 410) else error
