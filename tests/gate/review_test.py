"""What a reviewer gets: the page, and the facts in JSON and SARIF."""

import json
import os
from html.parser import HTMLParser

import pytest
from gate import (
    ONES,
    RUNS_CODE,
    Checked,
    cached,
    gguf,
    git_hash,
    index,
    run,
    safetensors,
    sha256,
    write,
)

MARKUP = "<img src=x onerror=alert(1)>&amp;\"'<!--"
OUR_TAGS = "html head meta title style body h1 h2 h3 p br span table tr th td code pre mark"


class Page(HTMLParser):
    def __init__(self, folder, *arguments):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.exit = run(
            *(arguments or ["check", "."]), "--html", "../p.html", cwd=folder
        ).returncode
        self.feed((folder.parent / "p.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "repo"


def test_the_page_has_its_sections_in_order(folder):
    layers = {f"layers.{i}.up": ONES for i in (0, 1, 2, 10)}
    template = "{% for m in messages %}\n\t{{ m + '\\n' }}\n{% endfor %}" + "é" * 5000
    files = {
        "a.safetensors": safetensors(**layers),
        "m.gguf": gguf(template="in {{ gguf }}"),
        "tokenizer_config.json": json.dumps({"chat_template": template}).encode(),
        "z.pt": RUNS_CODE,
    }
    page = Page(write(folder, files))
    assert page.exit == 1
    text = page.text
    for piece in [
        *["failed", "Verdicts", "unsafe./z.pt", "ok./a.safetensors", "Findings"],
        *["[pickle-dangerous-global]", "Globals", "os.getcwd", "Chat templates", "in {{ gguf }}"],
        *[template, "Structure", "layers.[0-2,10].upF32[4]464 B", "Policy"],
    ]:
        assert piece in text
        text = text.partition(piece)[2]


def test_text_from_files_stays_text(folder):
    files = {
        MARKUP + ".safetensors": safetensors(**{MARKUP: ONES}),
        os.fsdecode(b"\xff\x1b") + "\u202e" + MARKUP: b"text",
        "chat_template.jinja": f"</pre>{MARKUP}\u202e\r!".encode(),
        "bad.pkl": f"\x80\x02cos\n{MARKUP}\n)R.".encode("latin-1"),
    }
    page = Page(write(folder, files))
    assert page.tags <= set(OUR_TAGS.split())
    assert page.attributes <= {"class", "lang", "charset", "http-equiv", "content", "name"}
    assert f"</pre>{MARKUP}\\u{{202e}}\\r!" in page.text
    assert f"\\xff\\x1b\\u{{202e}}{MARKUP}" in page.text
    assert f"os.{MARKUP}" in page.text
    assert not set(page.text) & set("\x1b\u202e")


def test_a_template_that_is_left_out_is_said_to_be(folder):
    write(folder, {"m.sft": safetensors(), "chat_template.jinja": b"x" * (2**20 + 1)})
    assert "Not shown" in Page(folder).text


def test_verify_shows_waivers_and_differences(folder):
    write(folder, {"bad.pt": RUNS_CODE})
    waive = ["--waive", "bad.pt:pickle-dangerous-global", "--reason", MARKUP]
    assert run("lock", ".", "-o", "../lock", *waive, cwd=folder).returncode == 0
    page = Page(write(folder, {"new": b""}), "verify", ".", "--lock", "../lock")
    assert (page.exit, "img" in page.tags) == (1, False)
    assert f"Reason: {MARKUP}" in page.text
    assert "Not verified: 1 file added" in page.text
    inside = run("verify", ".", "--lock", "../lock", "--html", "p.html", cwd=folder)
    assert (inside.returncode, (folder / "p.html").exists()) == (2, False)


def test_the_page_replaces_no_model_and_a_failure_to_write_it_shows(folder):
    write(folder, {"a.sft": safetensors(), "b.sft": safetensors()})
    for page in ("a.sft", "absent/p.html"):
        done = run("check", "--html", page, "b.sft", cwd=folder)
        assert (done.returncode, page in done.stderr) == (2, True)
    assert (folder / "a.sft").read_bytes() == safetensors()


def test_json_and_sarif_have_sizes_digests_version_and_policy(folder):
    files = {"m.safetensors.index.json": index(w="a.sft"), "a.sft": safetensors(), "a.md": b"text"}
    snapshot = write(folder, cached("models--a--b", "r1", files)) / "models--a--b/snapshots/r1"
    flags = [".", "--strict", "--allow-global", "a.B", "--exclude", "*.log"]
    report = Checked(snapshot, *flags).report
    (entry,) = report["files"]
    assert entry["size"] == len(files["m.safetensors.index.json"])
    assert entry["digests"]["git"] == git_hash(files["m.safetensors.index.json"])
    text, shard = report["other_files"]
    assert (text["path"], text["digests"]["git"]) == ("./a.md", git_hash(b"text"))
    digests = {"sha256": sha256(safetensors())}
    assert shard == {"path": "./a.sft", "size": len(safetensors()), "digests": digests}
    assert run("--version").stdout == f"tensorgate {report['version']}\n"
    policy = report["policy"]
    assert (policy["strict"], policy["allow_globals"], policy["exclude"]) == (
        True,
        ["a.B"],
        ["*.log"],
    )

    (sarif,) = json.loads(run("check", "--sarif", *flags, cwd=snapshot).stdout)["runs"]
    assert sarif["properties"] == {"policy": policy, "other_files": report["other_files"]}
    (sarif,) = json.loads(run("check", "--sarif", "a.sft", cwd=snapshot).stdout)["runs"]
    (artifact,) = sarif["artifacts"]
    assert (artifact["length"], artifact["hashes"]) == (
        shard["size"],
        {"sha-256": digests["sha256"]},
    )


def test_nothing_is_hashed_for_the_reports_sake(folder):
    (entry,) = Checked(write(folder, {"a.sft": safetensors()})).report["files"]
    assert (entry["size"], "digests" in entry) == (len(safetensors()), False)
    assert "size" not in Checked(folder, "absent.pt").files["absent.pt"]
