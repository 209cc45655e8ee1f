import functools
import gzip
import http.server
import json
import os
import shutil
import threading
import time

import pytest
import tensorgate
from conftest import rules

SHARD = "model-00001-of-00002.safetensors"
INDEX = "model.safetensors.index.json"


def is_payload(handler):
    return handler.route.endswith(SHARD) and not handler.headers["Range"].startswith("bytes=0-")


def test_a_file_finds_its_parts_and_reports_no_secret(hub):
    url = hub.web.replace("://", "://user:secret@") + INDEX + "?key=secret"
    report = tensorgate.check(url)
    assert report.ok
    assert report.files[0].parts[0] == hub.web + SHARD
    assert "secret" not in repr(report)
    assert all(path.endswith("?key=secret") for path, _ in hub.requests)


@pytest.mark.parametrize("end", ["", "/"])
def test_a_folder_is_listed_by_its_index_pages(hub, end):
    (hub.folder / "a b/ü").mkdir(parents=True)
    (hub.folder / "a b/empty").touch()
    assert tensorgate.check(hub.web[:-1] + end).ok
    (hub.folder / "a b/ü/%41?.pkl").write_bytes(b"cos\ngetcwd\n)R.")
    report = tensorgate.check(hub.web[:-1] + end)
    assert (report.verdict, report.files[0].path) == ("unsafe", hub.web + "a b/ü/%41?.pkl")


@pytest.mark.parametrize(
    "name", ["../other", "/files/owner/other", "%2e%2e/other", "//127.0.0.1:1/x", "a?b", "a#b"]
)
def test_nothing_is_fetched_from_outside_the_folder(hub, name):
    shutil.copy(hub.folder / SHARD, hub.folder / "../other")
    (hub.folder / INDEX).write_text(json.dumps({"weight_map": {"w0": name}}))
    assert rules(tensorgate.check(hub.web + INDEX)) & {"unsafe-path", "missing-file"}
    for path, _ in hub.requests:
        assert path.startswith("/files/owner/name/")
        assert not {"..", "?", "#", "%2e"} & {*path.split("/"), *path}


@pytest.mark.parametrize(
    "link",
    [
        '<a href="sub/a.pkl">',
        '<link href=" sub/a.pkl">',
        '<img src="{web}sub/a.pkl">',
        '<base href="sub/">',
        '<a href="sub/">',
    ],
)
def test_no_form_of_link_hides_a_file(hub, link):
    (hub.folder / "sub").mkdir()
    (hub.folder / "sub/a.pkl").write_bytes(b"cos\ngetcwd\n)R.")
    page = f'<a href="{SHARD}">{link.format(web=hub.web)}'.encode()
    pages = {
        "name/": lambda h: h.reply(200, page),
        "sub/": lambda h: h.reply(302, Location="../config.json"),
    }
    hub.interfere = lambda h: any(h.route.endswith(end) and send(h) for end, send in pages.items())
    report = tensorgate.check(hub.web.replace("://", "://user:password@"))
    assert report.verdict == ("unsafe" if "a.pkl" in link else "unchecked")


def test_a_link_that_hides_a_parent_step(hub):
    page = f'<a href="%2e%2e%2fother">x</a><a href="{SHARD}">x</a>'.encode()
    hub.interfere = lambda handler: handler.route.endswith("/") and handler.reply(200, page)
    report = tensorgate.check(hub.web)
    assert (report.verdict, "bad-listing" in rules(report)) == ("unchecked", True)
    assert not any("other" in path for path, _ in hub.requests)


def test_pythons_own_server_which_ignores_ranges(hub):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=hub.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        assert tensorgate.check(url, quick=True).ok
        assert tensorgate.diff(url + INDEX, hub.folder / INDEX).equal
        (hub.folder / "index.html").write_text(f'<a href="{SHARD}">')
        assert "instead of a listing" in str(tensorgate.check(url))
        os.truncate(hub.folder / SHARD, 100 << 20)
        assert "ignores ranges" in str(tensorgate.check(url + SHARD))
        server.shutdown()


def cut(handler):
    first, last = map(int, handler.headers["Range"][6:].split("-"))
    handler.close_connection = True
    whole = f"bytes {first}-{last}/*"
    version = f'"{(handler.server.folder / SHARD).stat().st_mtime_ns}"'
    return lambda body, **more: handler.reply(
        206, body, **{"Content_Range": whole, "ETag": version} | more
    )


def trickle(handler):
    cut(handler)(b"", Content_Length=10**6)
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.1)


def procrastinate(handler):
    for _ in range(600):
        handler.wfile.write(b"HTTP/1.1 102 Processing\r\n\r\n")
        time.sleep(0.1)


MISDEEDS = {
    "in 5 attempts": lambda handler: handler.reply(503),
    "connection failed": lambda handler: cut(handler)(b"short", Content_Length=10**6),
    "ended after 5 of": lambda handler: cut(handler)(b"short"),
    "longer than": lambda handler: cut(handler)(bytes(5 << 20)),
    "bytes from 1 on": lambda handler: cut(handler)(b"x", Content_Range="bytes 1-1/*"),
    "which range": lambda handler: cut(handler)(b"x", Content_Range=""),
    "compresses": lambda handler: cut(handler)(gzip.compress(b""), Content_Encoding="gzip"),
    "was listed with": lambda handler: cut(handler)(b"x", Content_Range="bytes 0-0/7"),
    "another version": lambda handler: cut(handler)(b"x", ETag='"new"'),
    "redirects too often": lambda handler: handler.reply(302, Location=handler.path),
    "was silent": lambda handler: time.sleep(2),
    "has stalled": trickle,
    "reply has stalled": procrastinate,
    "404": lambda handler: handler.reply(404),
}


@pytest.mark.parametrize("words", MISDEEDS)
def test_a_server_that_misbehaves_gives_unchecked(hub, words, monkeypatch):
    monkeypatch.setenv(
        "TENSORGATE_TIMEOUT", "0.5" if words.endswith(("silent", "stalled")) else "5"
    )
    hub.interfere = lambda handler: is_payload(handler) and (MISDEEDS[words](handler) or True)
    report = tensorgate.check(hub.web + SHARD)
    assert report.verdict == "unchecked"
    assert words in str(report)
    assert len(hub.requests) < 15


@pytest.mark.parametrize(
    "words", ["in 5 attempts", "connection failed", "ended after 5 of", "was silent"]
)
def test_one_bad_reply_is_retried(hub, words, monkeypatch):
    monkeypatch.setenv("TENSORGATE_TIMEOUT", "1")
    left = [MISDEEDS[words]]
    hub.interfere = lambda handler: is_payload(handler) and left and (left.pop()(handler) or True)
    assert tensorgate.check(hub.web + SHARD).ok
    assert not left


def test_a_part_that_cannot_be_looked_for_is_not_called_missing(hub):
    hub.interfere = lambda handler: handler.route.endswith(SHARD) and handler.reply(403)
    report = tensorgate.check(hub.web + INDEX)
    assert (report.verdict, rules(report)) == ("unchecked", {"fetch-failed"})
