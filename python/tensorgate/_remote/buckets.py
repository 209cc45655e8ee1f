"""s3:// and gs://, through fsspec, which finds the credentials and retries by itself."""

from __future__ import annotations

import threading
from typing import Any

import fsspec

from tensorgate._remote.transport import (
    AbsentError,
    ChangedError,
    Data,
    FetchError,
    File,
    Listing,
    Patience,
    Transport,
)


def _version(details: dict[str, Any]) -> tuple[Any, ...]:
    return details["size"], details.get("ETag"), details.get("generation")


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
        if folder and name:
            self._folder = folder
            try:
                return Listing(f"{self._scheme}://{folder}", name, "", False, [self.find(name)])
            except AbsentError:
                pass
        self._folder = self._key.rstrip("/")
        files = [
            self._note(key[len(self._folder) + 1 :], details)
            for key, details in self._store.find(self._folder + "/", detail=True).items()
            # Consoles mark a folder with an empty object.
            if key.startswith(self._folder + "/") and (details["size"] or not key.endswith("/"))
        ]
        if not files:
            raise FetchError("there is no such object, and none lies beneath it")
        return Listing(f"{self._scheme}://{self._folder}", "", "", True, files)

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
