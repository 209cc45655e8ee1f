"""Runs the command on URLs. This process fetches, and the program that parses asks it by pipes.

That program is sandboxed and may have been subverted by a model. So it gets no socket, no
credentials and no query, and is served only from the URLs on the command line. cli/channels.cc
describes the requests.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import signal
import struct
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import IO, Any, NoReturn

from tensorgate._errors import UsageError
from tensorgate._remote.places import is_url, public_name, transport_for
from tensorgate._remote.transport import Patience, Transport

_CHANNELS = 8
_LENGTH = struct.Struct("<Q")
_LONGEST_FIELD = 64 << 10
_LONGEST_READ = 64 << 20
_PASSED_ON = ("TERM", "NO_COLOR", "TMPDIR", "LD_LIBRARY_PATH")


def url_positions(arguments: list[str]) -> list[int]:
    """The reason for a waiver may well be a link."""
    before = ["", *arguments]
    return [at for at, each in enumerate(arguments) if is_url(each) and before[at] != "--reason"]


def _receive(requests: IO[bytes]) -> str:
    head = requests.read(_LENGTH.size)
    if len(head) < _LENGTH.size or (length := _LENGTH.unpack(head)[0]) > _LONGEST_FIELD:
        raise EOFError
    return requests.read(length).decode(errors="surrogateescape")


def _fields(value: Any) -> Iterator[bytes | bytearray]:
    if isinstance(value, bytes | bytearray):
        yield value
    elif isinstance(value, str):
        yield value.encode(errors="surrogateescape")
    elif isinstance(value, int):
        yield b"%d" % value
    else:
        if isinstance(value, list):
            yield from _fields(len(value))
        for item in value:
            yield from _fields(item)


def _serve(requests: IO[bytes], replies: IO[bytes], transports: dict[str, Transport]) -> None:
    """Any request that is out of order ends the channel."""
    with contextlib.suppress(EOFError, OSError, LookupError, ValueError), requests, replies:
        while True:
            request, transport = _receive(requests), transports[_receive(requests)]
            count = {"list": 0, "find": 1, "read": 3}[request]
            arguments: list[Any] = [_receive(requests) for _ in range(count)]
            arguments[1:] = map(int, arguments[1:])
            if request == "read" and (arguments[1] < 0 or not 0 < arguments[2] <= _LONGEST_READ):
                return
            for field in _fields(transport.answer(request, *arguments)):
                replies.write(_LENGTH.pack(len(field)))
                replies.write(field)
            replies.flush()


def _name_transports(arguments: list[str]) -> dict[str, Transport]:
    """Replaces each URL among the arguments with the name of its transport."""
    names: dict[str, str] = {}
    transports: dict[str, Transport] = {}
    for at in url_positions(arguments):
        url = arguments[at]
        if url not in names:
            name = public_name(url)
            names[url] = name if name not in transports else f"{name}#{len(transports) + 1}"
            transports[names[url]] = transport_for(url, Patience())
        arguments[at] = names[url]
    return transports


def _forward_signals(child: subprocess.Popen[bytes], replies: Iterable[IO[bytes]]) -> None:
    def forward(number: int, _frame: object) -> None:
        child.send_signal(number)
        # Ends the pipes, so that the program need not wait for a server before it cleans up.
        with open(os.devnull, "wb") as nowhere:
            for each in replies:
                with contextlib.suppress(ValueError):
                    os.dup2(nowhere.fileno(), each.fileno())

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, forward)


def run(program: str, arguments: list[str]) -> NoReturn:
    try:
        transports = _name_transports(arguments)
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    ours, theirs = [], []
    for _ in range(_CHANNELS):
        (our_requests, their_requests), (their_replies, our_replies) = os.pipe(), os.pipe()
        with contextlib.suppress(OSError):
            fcntl.fcntl(our_replies, fcntl.F_SETPIPE_SZ, 1 << 20)
        ours.append((os.fdopen(our_requests, "rb"), os.fdopen(our_replies, "wb")))
        theirs.append((their_requests, their_replies))
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    environment["TENSORGATE_CHANNELS"] = ",".join(f"{first}:{second}" for first, second in theirs)
    ends = [end for pair in theirs for end in pair]
    # A shell's <(...) names a descriptor.
    named = [int(each[8:]) for each in arguments if each[:8] == "/dev/fd/" and each[8:].isdecimal()]
    child = subprocess.Popen(
        ["tensorgate", *arguments], executable=program, env=environment, pass_fds=ends + named
    )
    _forward_signals(child, [replies for _, replies in ours])
    for end in ends:
        os.close(end)
    for pipes in ours:
        threading.Thread(target=_serve, args=(*pipes, transports), daemon=True).start()
    status = child.wait()
    if status < 0:
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    # A thread may still be waiting for a server.
    os._exit(status)
