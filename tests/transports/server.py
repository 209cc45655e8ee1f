"""A web server, a Hub and its CDN on loopback, which can be told to misbehave."""

import functools
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

COMMIT = "0123456789abcdef0123456789abcdef01234567"
LARGE = 1000


@functools.cache
def facts_of(path, _version):
    data = path.read_bytes()
    if len(data) < LARGE:
        hashes = {"oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}
    else:
        hashes = {"oid": "f" * 40, "lfs": {"oid": hashlib.sha256(data).hexdigest()}}
    return {"type": "file", "size": len(data), **hashes}


def tree_of(folder):
    entries = []
    for path in sorted(folder.rglob("*")):
        entry = {"type": "directory", "path": str(path.relative_to(folder)), "size": 0, "oid": ""}
        if path.is_file():
            entry |= facts_of(path.resolve(), path.stat().st_ctime_ns)
        entries.append(entry)
    return entries


class Handler(BaseHTTPRequestHandler):
    """/OWNER/NAME of the Hub and /files/OWNER/NAME/ of the web server are the same folder."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        with self.server.lock:
            self.server.bytes_sent += len(body)
        return True

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.route = unquote(urlsplit(self.path).path)
        if not self.server.interfere(self):
            self.answer()

    def answer(self):
        root = self.server.root
        if found := re.fullmatch("/api/models/([^/]+/[^/]+)/(revision|tree)/(.*)", self.route):
            if not (root / found[1]).is_dir():
                return self.reply(401)
            if found[3] not in ("main", "refs/pr/1", COMMIT):
                return self.reply(404, X_Error_Code="RevisionNotFound")
            if found[2] == "revision":
                return self.reply(200, json.dumps({"sha": COMMIT}).encode())
            return self.send_page(tree_of(root / found[1]))
        if found := re.fullmatch(f"(?s)/([^/]+/[^/]+)/resolve/{COMMIT}/(.*)", self.route):
            path = root / found[1] / found[2]
            if self.server.cdn and path.stat().st_size >= LARGE:
                target = f"{self.server.cdn.url}/files/{quote(f'{found[1]}/{found[2]}')}?key=1"
                return self.reply(302, Location=target)
            return self.send_file(path)
        path = root / self.route.removeprefix("/files/")
        if not path.is_dir():
            return self.send_file(path)
        if not self.route.endswith("/"):
            return self.reply(301, Location=quote(self.route) + "/")
        names = [
            "../",
            "?sort=name",
            *(quote(each.name) + "/" * each.is_dir() for each in path.iterdir()),
        ]
        return self.reply(200, "".join(f'<a href="{name}">x</a>' for name in names).encode())

    def send_page(self, entries):
        start = int(parse_qs(urlsplit(self.path).query).get("cursor", [0])[0])
        end = start + self.server.page_size
        link = f'<{self.server.url}{self.route}?cursor={end}>; rel="next"'
        headers = {"Link": link} if end < len(entries) else {}
        return self.reply(200, json.dumps(entries[start:end]).encode(), **headers)

    def send_file(self, path):
        if not path.is_file():
            return self.reply(404)
        size = path.stat().st_size
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not wanted:
            return self.reply(200, path.read_bytes())
        first, last = int(wanted[1]), min(int(wanted[2]), size - 1)
        if first >= size:
            return self.reply(416, Content_Range=f"bytes */{size}")
        with path.open("rb") as file:
            file.seek(first)
            data = file.read(last + 1 - first)
        version = f'"{path.stat().st_mtime_ns}"'
        return self.reply(206, data, Content_Range=f"bytes {first}-{last}/{size}", ETag=version)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.cdn = None
        self.reset(root)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self, root):
        self.root = Path(root)
        self.requests = []
        self.bytes_sent = 0
        self.page_size = 1000
        # Gets each handler first, and returns true if it has answered.
        self.interfere = lambda handler: False

    def handle_error(self, request, client_address):
        """Clients hang up on a server that misbehaves."""
