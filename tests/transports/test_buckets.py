import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import fsspec
import numpy as np
import pytest
import tensorgate
from conftest import WEIGHTS, rules
from tensorgate._remote import buckets

INDEX = "model.safetensors.index.json"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """SeaweedFS on loopback, with the bucket "models"."""
    folder = tmp_path_factory.mktemp("seaweed")
    parts = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    flags = [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3",
        "-s3.port.iceberg=0",
        "-master.telemetry=false",
    ]
    flags += [
        f"-dir={folder}",
        "-master.volumeSizeLimitMB=64",
        "-master.raftHashicorp",
        "-volume.minFreeSpace=0",
    ]
    flags += [f"-{name}={port}" for name, port in ports.items()]
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
        patch.setenv("AWS_ACCESS_KEY_ID", "test")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "only-for-this-test")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        weed = subprocess.Popen(
            [Path(sys.prefix, "bin/weed"), "server", *flags], cwd=folder, stdout=log, stderr=log
        )
        try:
            wait_for(ports["s3.port"], weed, folder / "log")
            store = fsspec.filesystem("s3", skip_instance_cache=True)
            store.mkdir("models")
            yield store
        finally:
            weed.kill()
            weed.wait()


def wait_for(port, process, log):
    for _ in range(1200):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None, log.read_text()
        time.sleep(0.1)
    pytest.fail(log.read_text())


@pytest.fixture
def url(s3, hub, request):
    prefix = f"models/{request.node.name}"
    for path in hub.folder.iterdir():
        s3.pipe_file(f"{prefix}/{path.name}", path.read_bytes())
    s3.pipe_file(f"{prefix}-other/code.pkl", b"cos\ngetcwd\n)R.")
    return f"s3://{prefix}"


def test_a_prefix_and_an_object(url, command, hub):
    for each in (url, url + "/", f"{url}/{INDEX}"):
        report = tensorgate.check(each)
        assert (report.verdict, [file.path for file in report.files]) == ("ok", [f"{url}/{INDEX}"])
    assert tensorgate.check("s3://models", quick=True).verdict == "unsafe"
    command("diff", f"{url}/{INDEX}", hub.folder / INDEX)
    assert np.array_equal(tensorgate.open(f"{url}/{INDEX}")["w7"].numpy(), WEIGHTS["w7"])


def test_what_is_missing(url, s3):
    s3.rm_file(f"{url}/model-00002-of-00002.safetensors")
    assert "missing-file" in rules(tensorgate.check(f"{url}/{INDEX}"))
    for each in (url + "/absent", "s3://absent/key", "s3://"):
        report = tensorgate.check(each)
        assert (report.verdict, rules(report)) == ("unchecked", {"fetch-failed"})


def test_an_object_cannot_hide_the_prefix_of_its_name(url, hub, monkeypatch):
    # SeaweedFS keeps folders, so it cannot hold both.
    shard = "model-00001-of-00002.safetensors"
    monkeypatch.setitem(buckets._PAGES, "s3", lambda *_: ([("x/a.pkl", {"size": 1})], None))
    assert "add a slash" in str(tensorgate.check(f"{url}/{shard}"))


def test_a_listing_of_several_pages(s3):
    s3.pipe({f"models/pages/{number}.txt": b"" for number in range(1000)})
    s3.pipe_file("models/pages/z.pkl", b"cos\ngetcwd\n)R.")
    report = tensorgate.check("s3://models/pages")
    assert (report.verdict, len(report.skipped)) == ("unsafe", 1000)


def test_an_object_that_is_replaced_is_not_mixed_with_its_successor(url, s3):
    shard = f"{url}/model-00001-of-00002.safetensors"
    model = tensorgate.open(shard)
    s3.pipe_file(shard, s3.cat_file(shard)[:-4] + b"next")
    with pytest.raises(tensorgate.UncheckedError):
        model.numpy()


def test_wrong_credentials(url, command, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert command.json("check", url, status=2)["files"][0]["findings"][0]["rule"] == "fetch-failed"


def test_google_storage_through_its_emulator_setting(hub, command, monkeypatch):
    def item(name):
        return {
            "kind": "storage#object",
            "name": name,
            "size": str((hub.root / "owner" / name).stat().st_size),
            "generation": "1",
        }

    def storage(handler):
        name = handler.route.partition("/b/owner/o")[2].lstrip("/")
        if not name:
            prefix = parse_qs(urlsplit(handler.path).query).get("prefix", [""])[0]
            names = [f"name/{each}" for each in os.listdir(hub.folder)]
            page = {
                "kind": "storage#objects",
                "items": [item(each) for each in names if each.startswith(prefix)],
            }
            return handler.reply(200, json.dumps(page).encode())
        path = hub.root / "owner" / name
        if "alt=media" in handler.path or not path.is_file():
            return handler.send_file(path)
        return handler.reply(200, json.dumps(item(name)).encode())

    hub.interfere = storage
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", hub.url)
    assert (
        command.json("check", "gs://owner/name")["files"][0]["path"] == f"gs://owner/name/{INDEX}"
    )
    command("diff", f"gs://owner/name/{INDEX}", hub.folder / INDEX)
