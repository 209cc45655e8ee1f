"""https:// and http://. A file's neighbours are looked for when a model names them.

A URL that ends in a slash is a folder, whose files are the links of its index pages.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from typing import Any
from urllib.parse import SplitResult, unquote, urljoin, urlsplit, urlunsplit

from tensorgate._remote import requests
from tensorgate._remote.places import public_name
from tensorgate._remote.transport import (
    AbsentError,
    ChangedError,
    Data,
    FetchError,
    File,
    Listing,
    Patience,
    Transport,
    is_plain,
)

# Each takes a request.
_MOST_FOLDERS = 1000
_MOST_FILES = 20_000
_LINKS = ("href", "src", "data")


class _Links(HTMLParser):
    def __init__(self, page: Data) -> None:
        super().__init__()
        self.targets: list[str] = []
        self.feed(page.decode(errors="surrogateescape"))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "base":
            raise FetchError("an index page has a <base>, so its links are not followed")
        self.targets += [value.strip() for name, value in attrs if name in _LINKS and value]


def _origin(url: SplitResult) -> tuple[str, str | None, int]:
    return url.scheme, url.hostname, url.port or (443 if url.scheme == "https" else 80)


def _version(reply: Any) -> str | None:
    version: str | None = reply.headers.get("ETag") or reply.headers.get("Last-Modified")
    return version


def _unquoted(text: str) -> str:
    return unquote(text, errors="surrogateescape")


class Web(Transport):
    def __init__(self, url: str, patience: Patience) -> None:
        self._url = url
        self._patience = patience
        self._parts = urlsplit(url)
        folder, _, self._step = self._parts.path.rpartition("/")
        self._folder = folder + "/"
        name = _unquoted(self._step)
        self._start = self._step if "/" in name else name
        # The size and the version that each file was first seen with.
        self._seen: dict[str, tuple[int, str | None]] = {}

    def _url_of(self, path: str, end: str = "") -> str:
        """The query goes along, since it may be the key to the whole folder."""
        step = self._step if path == self._start else requests.quote_path(path)
        return urlunsplit(self._parts._replace(path=self._folder + step + end, fragment=""))

    def listing(self) -> Listing:
        if self._start:
            try:
                file = self.find(self._start)
                return Listing(self._root(), self._start, "", False, [file])
            except _IsFolderError:
                self._folder, self._step, self._start = f"{self._parts.path}/", "", ""
        return Listing(self._root(), "", "", True, self._walk())

    def _root(self) -> str:
        return public_name(urlunsplit(self._parts._replace(path=_unquoted(self._folder))))

    def find(self, path: str) -> File:
        # A signed URL allows no HEAD.
        def attempt() -> tuple[int, str | None]:
            url = self._url_of(path)
            with requests.get(url, requests.range_header(0, 1), self._patience) as reply:
                if reply.url.path == _unquoted(urlsplit(url).path) + "/":
                    raise _IsFolderError("it is a folder")
                size = requests.size_of(reply)
                if reply.status_code == 206:
                    # A connection serves again only once its reply has been read.
                    requests.range_of(reply, 0, 1, size, self._patience)
                return size, _version(reply)

        try:
            seen = self._patience.retrying(attempt)
        except requests.StatusError as error:
            # Only an empty file has no first byte.
            if error.status != 416:
                raise requests.absent_if_missing(error) from error
            seen = (0, None)
        return File(path, self._seen.setdefault(path, seen)[0])

    def read(self, path: str, offset: int, length: int) -> Data:
        size, version = self._seen[path]

        def attempt() -> Data:
            headers = requests.range_header(offset, length)
            with requests.get(self._url_of(path), headers, self._patience) as reply:
                if reply.status_code == 206 and _version(reply) != version:
                    raise ChangedError("the server has another version of the file now")
                return requests.range_of(reply, offset, length, size, self._patience)

        return self._patience.retrying(attempt)

    def _walk(self) -> list[File]:
        """Every link beneath the root counts, from any page, as it does for `wget -r`."""
        folders, paths = [""], set()
        for folder in folders:
            for path in self._links_in(folder):
                if not path.endswith("/") or not is_plain(path[:-1]):
                    paths.add(path)
                elif path not in folders:
                    folders.append(path)
                if len(folders) > _MOST_FOLDERS or len(paths) > _MOST_FILES:
                    raise FetchError("the index pages list too many files or folders")

        def find(path: str) -> File:
            try:
                # The library reports the paths that would lead elsewhere.
                return self.find(path) if is_plain(path) else File(path, 0)
            except FetchError as error:
                raise FetchError(f"{path!r}: {error}") from error

        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(find, sorted(paths)))

    def _links_in(self, folder: str) -> list[str]:
        """From the root down. `folder` is empty or ends in a slash, as those to folders do."""
        url = self._url_of(folder[:-1], "/" if folder else "")

        def attempt() -> tuple[str, Data]:
            with requests.get(url, {}, self._patience) as reply:
                return str(reply.url), requests.page_of(reply, self._patience)

        final_url, page = self._patience.retrying(attempt)
        base = urlsplit(final_url)
        if not _unquoted(base.path).endswith("/" + folder):
            raise FetchError(f"the folder {folder or '/'!r} leads to a page that is no index")
        self._refuse_own_index(folder, len(page))
        root = _unquoted(base.path).removesuffix(folder)
        links = [urlsplit(urljoin(final_url, target)) for target in _Links(page).targets]
        paths = [_unquoted(link.path) for link in links if _origin(link) == _origin(base)]
        return [path[len(root) :] for path in paths if path.startswith(root) and path != root]

    def _refuse_own_index(self, folder: str, page_bytes: int) -> None:
        """Whoever can upload an index.html would decide which files we see."""
        for path in (folder + "index.html", folder + "index.htm"):
            try:
                size = self.find(path).size
            except AbsentError:
                continue
            except FetchError as error:
                if isinstance(error, requests.StatusError) and error.status == 403:
                    continue
                raise FetchError(f"{path!r}: {error}") from error
            if size == page_bytes:
                raise FetchError(f"the server may be showing {path!r} instead of a listing")


class _IsFolderError(AbsentError):
    """To a model that names it, a folder is a missing file."""
