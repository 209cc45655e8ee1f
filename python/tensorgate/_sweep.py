"""Checks many repositories on a Dask cluster, with a line of JSON for each.

Only the calling process writes, and a source's line is the only record that it is done. So a
worker's death can neither lose nor repeat one, and a later call goes on from the lines.
"""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import fcntl
import hashlib
import itertools
import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import IO, Any, cast

from tensorgate._check import Finding, check
from tensorgate._errors import UsageError
from tensorgate._options import Path, native_options, one_or_many
from tensorgate._remote.places import NEEDS_EXTRA, is_url, place_of, public_name
from tensorgate._remote.transport import Patience

Line = dict[str, Any]

_LINE_START = b'{"source": '
# The Hub counts requests in windows of five minutes.
_LONGEST_PAUSE = 330
_THREADS_PER_WORKER = 4
_OF_CHECK = ("quick", "values", "include", "exclude")


def _finding(finding: Finding) -> Line:
    fields = ("rule", "severity", "message", "offset", "tensor", "file", "member", "globals")
    values = {name: getattr(finding, name) for name in fields}
    return {name: value for name, value in values.items() if value not in (None, ())}


def _identity(source: str) -> Line:
    """A URL's password or query stays out of the output, and a digest stands in for it."""
    name = public_name(source) if is_url(source) else source
    if name == source:
        return {"source": source}
    return {"source": name, "key": hashlib.sha256(ascii(source).encode()).hexdigest()}


def _key(line: Line) -> str:
    key: str = line.get("key") or line["source"]
    return key


def _unchecked(source: str, error: str) -> Line:
    return _identity(source) | {"verdict": "unchecked", "error": error, "files": []}


def check_source(source: str, timeout: float | None, options: dict[str, Any]) -> Line:
    """Runs on a worker."""
    deadline = float("inf") if timeout is None else time.monotonic() + timeout
    try:
        place = place_of(source, Patience(longest_pause=_LONGEST_PAUSE, deadline=deadline))
        report = check([cast(Any, place)], **options)
    # One odd source must not end the sweep, and then every later one.
    except Exception as error:
        return _unchecked(source, f"{type(error).__name__}: {error}")
    line = _identity(source) | {"verdict": report.verdict}
    for remote in report.remotes:
        line |= {
            name: value for name, value in dataclasses.asdict(remote).items() if name != "path"
        }
    line["files"] = [
        {
            "path": file.path,
            "format": file.format,
            "verdict": file.verdict,
            "findings": list(map(_finding, file.findings)),
        }
        for file in report.files
    ]
    return line


def _read_lines(output: IO[bytes], name: str, options: Line) -> dict[str, str]:
    """The verdict of each source that is done. Removes what a kill has left of a last line."""
    verdicts = {}
    output.seek(0)
    text, theirs = b"\n", options
    for number, text in enumerate(output, start=1):
        try:
            if text.strip():
                line = json.loads(text)
                verdicts[_key(line)] = line["verdict"]
                theirs = line.get("options", {})
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            is_ours = _LINE_START.startswith(text[: len(_LINE_START)])
            if text.endswith(b"\n") or not is_ours:
                raise UsageError(f"{name}: line {number} was not written by a sweep") from error
            output.truncate(output.tell() - len(text))
            return verdicts
        if theirs != options:
            raise UsageError(f"{name}: line {number} was checked with other options: {theirs}")
    if not text.endswith(b"\n"):
        output.write(b"\n")
    return verdicts


def _results(client: Any, sources: Iterator[str], *arguments: Any) -> Iterator[Line]:
    """In the order in which they finish. Only a few tasks for each thread exist at a time."""
    from distributed import KilledWorker, as_completed

    running = as_completed(loop=client.loop)
    source_of: dict[str, str] = {}
    suspects = []

    def submit(source: str) -> Any:
        return client.submit(check_source, source, *arguments, pure=False)

    window, next_look = 0, 0.0
    while True:
        # A cluster may grow meanwhile.
        if time.monotonic() >= next_look:
            window = max(16, 4 * sum(client.nthreads().values()))
            next_look = time.monotonic() + 10
        for source in itertools.islice(sources, max(0, window - len(source_of))):
            future = submit(source)
            source_of[future.key] = source
            running.add(future)
        if not source_of:
            break
        future = next(running)
        source = source_of.pop(future.key)
        try:
            yield future.result()
        except KilledWorker:
            suspects.append(source)
    # Dask blames all the tasks of a worker that keeps dying, so each gets a turn alone.
    for source in suspects:
        try:
            yield submit(source).result()
        except KilledWorker:
            yield _unchecked(source, "every worker that checked it has died")


def _local_client() -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError(f"a sweep {NEEDS_EXTRA}") from error
    return Client(
        n_workers=len(os.sched_getaffinity(0)),
        threads_per_worker=_THREADS_PER_WORKER,
        host="127.0.0.1",
        dashboard_address=None,
        set_as_default=False,
    )


def sweep(
    sources: Iterable[Path],
    output: Path,
    client: Any = None,
    *,
    timeout: float | None = None,
    **options: Any,
) -> dict[str, int]:
    """Checks each URL or path that `output` has no line for, and appends its line.

    `client` is a Dask client; without one, local processes do the work. `timeout` limits the
    seconds spent on fetching one source. The options are quick, values, include, exclude and those
    of open(). Returns how many of the file's lines have each verdict.
    """
    settled = native_options({key: options[key] for key in options.keys() - _OF_CHECK})
    for key in options.keys() & _OF_CHECK:
        settled[key] = one_or_many(options[key]) if key.endswith("clude") else options[key]
    name = os.fsdecode(output)
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(output, "a+b"))
        try:
            # Unlike flock(), this lock is not inherited by workers that outlive a kill.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            raise UsageError(f"{name}: another sweep is writing to it") from error
        # A quick line must not pass for a full one.
        recorded = {key: value for key, value in settled.items() if key != "threads"}
        recorded = json.loads(json.dumps(recorded, default=os.fsdecode))
        verdicts = _read_lines(file, name, recorded)
        counts = collections.Counter(verdicts.values())
        seen = set(verdicts)

        def pending() -> Iterator[str]:
            for source in map(
                os.fsdecode, [sources] if isinstance(sources, str | os.PathLike) else sources
            ):
                if (key := _key(_identity(source))) not in seen:
                    seen.add(key)
                    yield source

        if client is None:
            client = stack.enter_context(_local_client())
        for line in _results(client, pending(), timeout, settled):
            file.write(
                json.dumps(line | ({"options": recorded} if recorded else {})).encode() + b"\n"
            )
            file.flush()
            counts[line["verdict"]] += 1
    return dict(counts)
