"""Whatever key leads transformers, peft, diffusers or sentence-transformers away is reported."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SEARCH = Path(__file__).with_name("configuration_search.py")
# A key of each kind that the search must find, to show that it works. The versions in SECURITY.md
# follow no single key in the kinds that have none here.
KNOWN_LEADS = {
    "model": None,
    "tokenizer": "model.vocab",
    "old tokenizer": ".vocab",
    "old BPE tokenizer": ".vocab",
    "processor": None,
    "adapter in transformers": None,
    "adapter in peft": ".base_model_name_or_path",
    "sentences": "model_args.gguf_file",
    "pipeline": None,
}


def complaints(tensorgate, folder):
    done = subprocess.run([tensorgate.binary, "check", "--json", folder], capture_output=True)
    return {
        (file["path"], finding["message"])
        for file in json.loads(done.stdout)["files"]
        for finding in file["findings"]
        if finding["rule"] in ("unsafe-path", "base-model", "remote-code")
    }


@pytest.mark.parametrize("kind", KNOWN_LEADS)
def test_every_key_that_leads_away_is_reported(tensorgate, tmp_path, kind):
    subprocess.run([sys.executable, SEARCH, kind, tmp_path], check=True, stdin=subprocess.DEVNULL)
    folder, leads = tmp_path / "model", json.loads((tmp_path / "leads.json").read_text())
    assert KNOWN_LEADS[kind] in {None, *(lead["key"] for lead in leads)}

    as_saved = complaints(tensorgate, folder)
    # An adapter names its base.
    assert len(as_saved) == kind.startswith("adapter")
    missed = []
    for lead in leads:
        path = folder / lead["file"]
        original = path.read_text()
        path.write_text(lead["text"])
        if complaints(tensorgate, folder) <= as_saved:
            missed.append((lead["file"], lead["key"], lead["value"]))
        path.write_text(original)
    assert missed == []
