"""s3:// and gs://, through fsspec, which finds the credentials and retries by itself."""

from __future__ import annotations

import contextlib
import itertools
import threading
from collections.abc import Iterator
from typing import Any

import fsspec

from tensorgate._remote.transport import (
    MOST_FILES,
    AbsentError,
    ChangedError,
    Data,
    FetchError,
    File,
    Listing,
    Patience,
    Transport,
)

# Keys with their details, and the token for the next page.
Page = tuple[list[tuple[str, dict[str, Any]]], str | None]


def _version(details: dict[str, Any]) -> tuple[Any, ...]:
    return details["size"], details.get("ETag"), details.get("generation")


def _s3_page(store: Any, bucket: str, prefix: str, token: str | None) -> Page:
    more = {"ContinuationToken": token} if token else {}
    page = store.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, **more, **store.req_kw)
    if page.get("IsTruncated") and not page.get("NextContinuationToken"):
        raise FetchError("the listing breaks off")
    found = [(each["Key"], each | {"size": each["Size"]}) for each in page.get("Contents", [])]
    return found, page.get("NextContinuationToken")


def _gs_page(store: Any, bucket: str, prefix: str, token: str | None) -> Page:
    page = store.call("GET", "b/{}/o", bucket, prefix=prefix, pageToken=token, json_out=True)
    found = [(each["name"], each | {"size": int(each["size"])}) for each in page.get("items", [])]
    return found, page.get("nextPageToken")


_PAGES = {"s3": _s3_page, "gs": _gs_page}


class Bucket(Transport):
    def __init__(self, url: str, patience: Patience) -> None:
        scheme, _, self._key = url.partition("://")
        self._scheme = scheme.lower()
        self._patience = patience
        self._store: Any = None
        self._folder = ""
        self._versions: dict[str, tuple[Any, ...]] = {}
        self._lock = threading.Lock()
        # An open file holds the server to the version that it began with, and opening one takes
        # a request.
        self._idle: dict[str, list[Any]] = {}

    def listing(self) -> Listing:
        # s3fs has a time limit by default, and gcsfs has none.
        limit = {"requests_timeout": 20 * self._patience.timeout} if self._scheme == "gs" else {}
        self._store = fsspec.filesystem(self._scheme, use_listings_cache=False, **limit)
        folder, _, name = self._key.rpartition("/")
        beneath = self._objects(self._key.rstrip("/"))
        try:
            first = next(beneath, None)
        except PermissionError:
            # Whoever may only read objects cannot download a prefix either.
            if not (folder and name):
                raise
            first = None
        file = None
        if folder and name:
            self._folder = folder
            with contextlib.suppress(AbsentError):
                file = self.find(name)
        if file and not first:
            return Listing(f"{self._scheme}://{folder}", name, "", False, [file])
        # Tools differ on which of the two they take. An empty object only marks the folder.
        if file and file.size > 0:
            raise FetchError("it is an object and a prefix too; add a slash to check the prefix")
        if not first:
            raise FetchError("there is no such object, and none lies beneath it")
        self._folder, self._versions = self._key.rstrip("/"), {}
        objects = list(itertools.islice(itertools.chain([first], beneath), MOST_FILES + 1))
        if len(objects) > MOST_FILES:
            raise FetchError(f"more than {MOST_FILES:,} objects lie beneath it")
        files = [
            self._note(path, details)
            for path, details in objects
            # Consoles mark a folder with an empty object too.
            if details["size"] or (path and not path.endswith("/"))
        ]
        return Listing(f"{self._scheme}://{self._folder}", "", "", True, files)

    def _objects(self, folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """With their paths from the folder down. fsspec's find() would gather any number first."""
        bucket, _, prefix = (folder + "/").partition("/")
        token = None
        while True:
            self._patience.check_deadline()
            page, token = _PAGES[self._scheme](self._store, bucket, prefix, token)
            yield from ((key.removeprefix(prefix), details) for key, details in page)
            if not token:
                return

    def _note(self, path: str, details: dict[str, Any]) -> File:
        return File(path, self._versions.setdefault(path, _version(details))[0])

    def find(self, path: str) -> File:
        self._patience.check_deadline()
        try:
            details = self._store.info(f"{self._folder}/{path}")
        except FileNotFoundError as error:
            raise AbsentError("there is no such object") from error
        if details["type"] != "file":
            raise AbsentError("it is a folder")
        return self._note(path, details)

    def read(self, path: str, offset: int, length: int) -> Data:
        self._patience.check_deadline()
        version = self._versions[path]
        with self._lock:
            idle = self._idle.setdefault(path, [])
            file = idle.pop() if idle else None
        if file is None:
            file = self._store.open(f"{self._folder}/{path}", "rb", cache_type="none")
            if _version(file.details) != version:
                raise ChangedError("the object has been replaced")
        file.seek(offset)
        data: bytes = file.read(length)
        idle.append(file)
        return data
