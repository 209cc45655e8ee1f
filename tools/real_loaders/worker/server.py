"""Answers requests to load or to unpack a file: one line of JSON in, and one out.

Importing the loaders takes seconds, so this process does it once and forks a child that serves.
When a loader crashes or hangs the child, this process answers for it and forks another.
"""

import dataclasses
import gc
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from real_loaders.records import Reading
from real_loaders.worker import sandbox
from real_loaders.worker.guard import Guard

BYTES_PER_WORKER = 1 << 30
Reader = Callable[[dict[str, Any]], Reading]


def prepare(scratch: Path, role: str) -> tuple[Guard, Callable[[str, str], Reading]]:
    # The libraries start threads, so they are imported only once the process is confined.
    if role not in ("load", "use"):
        from real_loaders.worker import frameworks

        return frameworks.prepare(scratch, role)
    from real_loaders.worker import torch_guard, unpicklers

    unpicklers.prepare()
    watcher = torch_guard.TorchGuard(scratch)
    if role == "use":
        from real_loaders.worker import libraries

        return watcher, libraries.Libraries(watcher).load
    from real_loaders.worker import loaders

    loaders.prepare()
    return watcher, loaders.load


def make_reader(scratch: Path, role: str) -> Reader:
    if role == "unpack":
        from real_loaders.worker import unpackers

        return unpackers.read
    watcher, load = prepare(scratch, role)

    def read(request: dict[str, Any]) -> Reading:
        with watcher.watching(Path(request["folder"]), request["admitted"]):
            try:
                reading = load(request["loader"], request["path"])
            except BaseException as error:  # Rust's panics are no Exception either.
                reading = Reading(detail=f"{type(error).__name__}: {error}"[:200])
        if watcher.violation:
            reading.violation, reading.detail = watcher.violation
        return reading

    return read


def reply(replies: TextIO, reading: Reading) -> None:
    print(json.dumps(dataclasses.asdict(reading)), file=replies, flush=True)


def serve(read: Reader, replies: TextIO) -> None:
    sandbox.limit_growth(BYTES_PER_WORKER)
    while line := sys.stdin.readline():
        request = json.loads(line)
        signal.alarm(request["seconds"])  # It has no handler, so it ends native code too.
        reading = read(request)
        signal.alarm(0)
        reply(replies, reading)


def main(scratch: Path, role: str) -> None:
    # Libraries print, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    warnings.simplefilter("ignore")
    sandbox.confine(scratch, may_start_programs=role == "unpack")
    read = make_reader(scratch, role)
    os.dup2(null, 2)
    gc.freeze()
    reply(replies, Reading())
    while True:
        if os.fork() == 0:
            serve(read, replies)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        if status == 0:
            os._exit(0)
        reply(replies, Reading(crashed=True, signal=max(0, -status), detail=f"status {status}"))


if __name__ == "__main__":
    main(Path.cwd(), sys.argv[1])
