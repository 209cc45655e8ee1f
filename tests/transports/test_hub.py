import json
import shutil

import numpy as np
import pytest
import tensorgate
from conftest import CDN, CORPUS, TOKEN, WEIGHTS, rules
from server import COMMIT, tree_of

URL = "hf://owner/name"
INDEX = "model.safetensors.index.json"


def test_a_full_check_streams_each_file_once_at_one_commit(hub):
    report = tensorgate.check(URL)
    assert report.ok
    assert [file.path for file in report.files] == [f"{URL}/{INDEX}"]
    assert "sha256-verified" in rules(report)
    size = sum(path.stat().st_size for path in hub.folder.iterdir())
    (remote,) = report.remotes
    assert (remote.revision, remote.bytes_listed, remote.bytes_fetched) == (COMMIT, size, size)
    assert size < hub.bytes_sent + CDN.bytes_sent < size + 2000
    assert all(COMMIT in path for path, _ in hub.requests[1:])


def test_a_quick_check_says_what_it_left_out(hub):
    report = tensorgate.check(URL, quick=True)
    assert report.ok
    assert "the listing's digest" in str(report)
    assert report.remotes[0].bytes_fetched < report.remotes[0].bytes_listed / 5


@pytest.mark.parametrize("name", ["model-00001-of-00002.safetensors", "config.json"])
def test_content_that_differs_from_the_listing_fails(hub, name):
    listing = json.dumps(tree_of(hub.folder)).encode()
    hub.interfere = lambda handler: "/tree/" in handler.route and handler.reply(200, listing)
    path = hub.folder / name
    path.write_bytes(path.read_bytes()[:-2] + b"[]")
    assert rules(tensorgate.check(URL)) & {"sha256-mismatch", "digest-mismatch"}


def test_a_missing_shard_and_a_hostile_pickle_show_without_a_download(hub):
    (hub.folder / "model-00002-of-00002.safetensors").unlink()
    assert "missing-file" in rules(tensorgate.check(URL, quick=True))
    (hub.folder / "sub dir").mkdir()
    (hub.folder / "sub dir/ä#?%41.bin").write_bytes(b"cos\ngetcwd\n)R.")
    assert tensorgate.check(URL, quick=True).verdict == "unsafe"


@pytest.mark.parametrize(
    "url", [f"{URL}/", f"{URL}@{COMMIT}", f"{URL}@refs/pr/1/sub", "HF://models/owner/name/sub/"]
)
def test_the_forms_of_a_url(hub, url):
    (hub.folder / "sub").mkdir()
    shutil.copy(CORPUS / "safetensors/ok.small.safetensors", hub.folder / "sub")
    assert len(tensorgate.check(url).files) == (1 if "sub" in url else 2)


def test_python_reads_converts_and_compares(hub, tmp_path):
    with tensorgate.open(f"{URL}/{INDEX}") as model:
        assert np.array_equal(model["w5"].numpy(), WEIGHTS["w5"])
        assert model.remote.revision == COMMIT
        assert model.remote.bytes_fetched < 4 * WEIGHTS["w5"].nbytes
    tensorgate.convert(f"{URL}/{INDEX}", tmp_path / "one.safetensors")
    assert tensorgate.diff(tmp_path / "one.safetensors", f"{URL}/{INDEX}").equal


def test_a_lock_of_the_repository_holds_a_download(hub, tmp_path):
    tensorgate.lock(URL, tmp_path / "lock")
    assert tensorgate.verify(hub.folder, lock=tmp_path / "lock")
    assert tensorgate.verify(URL, lock=tmp_path / "lock")
    (hub.folder / "config.json").write_text("{ }")
    assert not tensorgate.verify(hub.folder, lock=tmp_path / "lock")


def test_the_token_stays_with_the_hub(hub):
    assert tensorgate.check(URL).ok
    assert {headers.get("Authorization") for _, headers in hub.requests} == {f"Bearer {TOKEN}"}
    assert {headers.get("Authorization") for _, headers in CDN.requests} == {None}
    hub.requests.clear()
    assert tensorgate.check(hub.web).ok
    assert {headers.get("Authorization") for _, headers in hub.requests} == {None}


def test_a_signed_url_is_used_until_it_expires(hub):
    assert tensorgate.check(URL).ok
    assert sum("safetensors" in path for path, _ in hub.requests) == 3 < len(CDN.requests)
    CDN.requests.clear()
    CDN.interfere = lambda handler: len(CDN.requests) == 3 and handler.reply(403)
    assert tensorgate.check(URL, threads=1).ok


def test_every_page_is_read(hub):
    hub.page_size = 1
    (hub.folder / "z.pkl").write_bytes(b"cos\ngetcwd\n)R.")
    assert tensorgate.check(URL, quick=True).verdict == "unsafe"


def refusal(report):
    assert report.verdict == "unchecked"
    return str(report)


def test_a_missing_repository_revision_or_file(hub):
    assert "no such repository" in refusal(tensorgate.check("hf://owner/absent"))
    assert "no such revision" in refusal(tensorgate.check(f"{URL}@absent"))
    assert "No such file" in refusal(tensorgate.check(f"{URL}/absent.pt"))
    assert "hf://" in refusal(tensorgate.check("hf://"))
    with pytest.raises(tensorgate.UncheckedError, match="no such repository"):
        tensorgate.open("hf://owner/absent/model.pt")


def test_a_gated_repository_is_listed_but_cannot_pass(hub):
    hub.interfere = lambda handler: (
        "/resolve/" in handler.route and handler.reply(403, X_Error_Code="GatedRepo")
    )
    assert "gated" in refusal(tensorgate.check(URL, quick=True))


@pytest.mark.parametrize("headers", [{"Retry_After": 1}, {"RateLimit": '"api";r=0;t=1'}, {}])
def test_a_rate_limit_is_waited_out(hub, headers):
    hub.interfere = lambda handler: len(hub.requests) in (1, 4) and handler.reply(429, **headers)
    assert tensorgate.check(URL).ok


@pytest.mark.parametrize(
    ("headers", "words", "requests"),
    [
        ({"RateLimit": '"api";r=0;t=86400'}, "try again in 86400 s", 1),
        ({"Retry_After": 0}, "in 5 attempts", 5),
    ],
)
def test_a_rate_limit_that_lasts_is_reported(hub, headers, words, requests):
    hub.interfere = lambda handler: handler.reply(429, **headers)
    assert words in refusal(tensorgate.check(URL))
    assert len(hub.requests) == requests


@pytest.mark.parametrize(
    "path", ["../../x", "/etc/x", "a/../../x", "a\\..\\..\\x", "a\0", "", "config.json"]
)
def test_a_hostile_path_is_not_fetched(hub, path):
    entries = [*tree_of(hub.folder), {"type": "file", "path": path, "size": 1, "oid": "0" * 40}]
    hub.interfere = lambda h: "/tree/" in h.route and h.reply(200, json.dumps(entries).encode())
    assert "bad-listing" in refusal(tensorgate.check(URL))
    assert all(
        "/api/" in route or "/model" in route or "/config" in route for route, _ in hub.requests
    )


ENTRY = {"type": "file", "path": "a", "size": 1, "oid": "0" * 40}
BAD_ENTRIES = [
    {"size": -1},
    {"size": "1"},
    {"size": 2**70},
    {"path": 1},
    {"path": "\ud800"},
    {"lfs": 1},
]


@pytest.mark.parametrize(
    "page",
    ["<html>", "{}", "[1]", "[" * 100_000, *(json.dumps([ENTRY | each]) for each in BAD_ENTRIES)],
    ids=lambda page: page[:70],
)
def test_a_malformed_listing(hub, page):
    hub.interfere = lambda handler: "/tree/" in handler.route and handler.reply(200, page.encode())
    assert "malformed" in refusal(tensorgate.check(URL))


def test_a_listing_that_goes_on_elsewhere_or_for_ever(hub):
    def link_to(url):
        hub.interfere = lambda h: (
            "/tree/" in h.route and h.reply(200, b"[]", Link=f'<{url(h)}>; rel="next"')
        )

    link_to(lambda handler: CDN.url + handler.path)
    assert "another server" in refusal(tensorgate.check(URL))
    assert not CDN.requests
    link_to(lambda handler: f"{hub.url}{handler.route}?cursor={len(hub.requests)}")
    assert "does not end" in refusal(tensorgate.check(URL))


def test_a_page_that_fails_does_not_shorten_the_listing(hub):
    hub.page_size = 3
    hub.interfere = lambda handler: "cursor" in handler.path and handler.reply(404)
    assert "404" in refusal(tensorgate.check(URL))
