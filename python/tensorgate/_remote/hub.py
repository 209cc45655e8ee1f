"""hf://[datasets/|spaces/]OWNER/NAME[@REVISION][/PATH], pinned to one commit.

huggingface_hub gives the endpoint, the token and the URLs. Its own listing is not used, because
it has no time limit, and follows any number of pages to any host with the token.
"""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import quote

from huggingface_hub import constants, hf_hub_url, parse_hf_uri
from huggingface_hub.utils import build_hf_headers

from tensorgate._remote import requests
from tensorgate._remote.transport import (
    MOST_FILES,
    Data,
    FetchError,
    File,
    Listing,
    Patience,
    Transport,
)

_MOST_PAGES = 2000
_LOG_IN = "log in with `hf auth login`, or set HF_TOKEN"
_EXPLANATIONS = {
    "GatedRepo": f"the repository is gated; accept its terms on the Hub, and {_LOG_IN}",
    "RepoNotFound": f"there is no such repository; if it is private, {_LOG_IN}",
    "RevisionNotFound": "the repository has no such revision",
    "EntryNotFound": "the repository has no such file",
}


def _explained(error: requests.StatusError) -> FetchError:
    code = error.headers.get("X-Error-Code", "RepoNotFound" if error.status == 401 else "")
    detail = _EXPLANATIONS.get(code) or error.headers.get("X-Error-Message")
    return FetchError(f"{error}: {detail}" if detail else str(error))


def _file(entry: Any) -> File:
    # The outer hash of a large file is that of its pointer.
    large = entry.get("lfs")
    file = File(
        entry["path"], entry["size"], *((large["oid"], "") if large else ("", entry["oid"]))
    )
    if list(map(type, file)) != [str, int, str, str] or not 0 <= file.size < 2**64:
        raise TypeError(f"the entry {file}")
    # JSON can spell half of a character.
    "".join([file.path, file.sha256, file.git_hash]).encode()
    return file


class Hub(Transport):
    def __init__(self, url: str, patience: Patience) -> None:
        self._url = url
        self._patience = patience
        self._headers: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._file_url = ""
        # Where each file was redirected to. Asking the Hub again would count against its limits.
        self._targets: dict[str, str] = {}

    def listing(self) -> Listing:
        if constants.is_offline_mode():
            raise FetchError("HF_HUB_OFFLINE forbids requests")
        # A final slash is natural for a folder, and the parser takes none.
        try:
            uri = parse_hf_uri("hf://" + self._url[len("hf://") :].rstrip("/"))
        except ValueError as error:
            raise FetchError("expected hf://OWNER/NAME[@REVISION][/PATH]") from error
        if uri.type not in ("model", "dataset", "space"):
            raise FetchError(f"a {uri.type} cannot be pinned to a commit")
        token = build_hf_headers().get("authorization")
        self._headers = {"Authorization": token} if token else {}
        api = f"{constants.ENDPOINT}/api/{uri.type}s/{uri.id}"
        try:
            revision = quote(uri.revision or constants.DEFAULT_REVISION, safe="")
            commit = self._page(f"{api}/revision/{revision}")[0]["sha"]
            if not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", commit):
                raise ValueError(f"the commit {commit!r}")
            files = self._files(f"{api}/tree/{commit}?recursive=true")
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise FetchError(f"the Hub's answer is malformed: {error!r}") from error
        self._sizes = {file.path: file.size for file in files}
        self._file_url = hf_hub_url(uri.id, "", repo_type=uri.type, revision=commit)
        kind = "" if uri.type == "model" else f"{uri.type}s/"
        root = f"hf://{kind}{uri.id}" + (f"@{uri.revision}" if uri.revision else "")
        return Listing(root, uri.path_in_repo, commit, True, files)

    def _page(self, url: str) -> tuple[Any, str | None]:
        """Its content, and the URL of the next."""

        def attempt() -> tuple[Any, str | None]:
            with requests.get(url, self._headers, self._patience) as reply:
                content = json.loads(requests.page_of(reply, self._patience))
                link = reply.links.get("next")
                return content, str(reply.url.join(link["url"])) if link else None

        try:
            return self._patience.retrying(attempt)
        except requests.StatusError as error:
            raise _explained(error) from error

    def _files(self, first_url: str) -> list[File]:
        files: list[File] = []
        url = first_url
        for _ in range(_MOST_PAGES):
            entries, following = self._page(url)
            if not isinstance(entries, list):
                raise TypeError("a page is no list")
            files += [_file(entry) for entry in entries if entry["type"] != "directory"]
            if following is None:
                return files
            if not following.startswith(constants.ENDPOINT + "/"):
                raise FetchError("the listing goes on at another server")
            if following == url or len(files) > MOST_FILES:
                break
            url = following
        raise FetchError("the listing does not end")

    def read(self, path: str, offset: int, length: int) -> Data:
        def attempt(url: str, headers: dict[str, str]) -> Data:
            headers = headers | requests.range_header(offset, length)
            with requests.get(url, headers, self._patience) as reply:
                data = requests.range_of(reply, offset, length, self._sizes[path], self._patience)
                if not str(reply.url).startswith(constants.ENDPOINT + "/"):
                    self._targets[path] = str(reply.url)
                return data

        if (target := self._targets.get(path)) is not None:
            try:
                return self._patience.retrying(lambda: attempt(target, {}))
            except requests.StatusError:
                # A signed URL expires.
                self._targets.pop(path, None)
        url = self._file_url + requests.quote_path(path)
        try:
            return self._patience.retrying(lambda: attempt(url, self._headers))
        except requests.StatusError as error:
            raise _explained(error) from error
