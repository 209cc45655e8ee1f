"""`verify --signature`, on bundles that are made here. tests/integrations has real ones."""

import base64
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gate import RUNS_CODE, Checked, flipped, index, npz, run, safetensors, sha256, write

MODEL = {"README.md": b"# Hello\n", "config.json": b"{}", "model.safetensors": safetensors()}
PAYLOAD_TYPE = "application/vnd.in-toto+json"


def openssl(*arguments, text=None):
    program = Path(sys.executable).with_name("openssl")
    return subprocess.run([program, *arguments], input=text, capture_output=True, check=True).stdout


def make_key(path, curve="P-256"):
    path.write_bytes(openssl("genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{curve}"))
    return openssl("pkey", "-in", path, "-pubout")


def statement(files, **serialization):
    digests = {name: sha256(data) for name, data in files.items()}
    root = hashlib.sha256(bytes.fromhex("".join(digests.values()))).hexdigest()
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": "m", "digest": {"sha256": root}}],
        "predicateType": "https://model_signing/signature/v1.0",
        "predicate": {
            "serialization": {"method": "files", "hash_type": "sha256", **serialization},
            "resources": [{"name": name, "digest": digest} for name, digest in digests.items()],
        },
    }


class Signed:
    """A folder, with a key and a signature beside it."""

    def __init__(self, root, files=MODEL, claims=None):
        self.folder = write(root / "repo", files)
        self.key = make_key(root / "private.pem")
        (root / "key.pem").write_bytes(self.key)
        payload = json.dumps(claims or statement(files)).encode()
        text = b"DSSEv1 28 %b %d %b" % (PAYLOAD_TYPE.encode(), len(payload), payload)
        signature = openssl("dgst", "-sha256", "-sign", root / "private.pem", text=text)
        self.bundle = {
            "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial": {"publicKey": {"hint": sha256(self.key)}, "tlogEntries": []},
            "dsseEnvelope": {
                "payload": base64.b64encode(payload).decode(),
                "payloadType": PAYLOAD_TYPE,
                "signatures": [{"sig": base64.b64encode(signature).decode(), "keyid": ""}],
            },
        }

    def arguments(self):
        (self.folder.parent / "model.sig").write_text(json.dumps(self.bundle))
        return ["--signature", "../model.sig", "--public-key", "../key.pem"]

    def verify(self, *flags, path="."):
        return Checked(self.folder, path, *self.arguments(), *flags, command="verify")

    def trouble(self):
        done = run("verify", ".", *self.arguments(), cwd=self.folder)
        assert done.returncode == 2
        return done.stderr


def test_differences_are_named(tmp_path):
    signed = Signed(tmp_path)
    assert signed.verify("--strict").exit == 0
    (signed.folder / "README.md").unlink()
    write(signed.folder, {"config.json": b"[]", "extra": b""})
    result = signed.verify()
    assert result.exit == 1
    assert {path: rules[0] for path, rules in result.faults.items()} == {
        "README.md": "file-removed",
        "config.json": "file-differs",
        "extra": "file-added",
    }


def damaged_npz():
    ones = np.ones(100_000, "f4")
    return npz(w=ones).replace(ones[:8].tobytes(), bytes(32), 1)


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [("bad.pt", RUNS_CODE, "pickle-dangerous-global"), ("m.npz", damaged_npz(), "bad-crc")],
    ids=["code", "damage"],
)
def test_a_good_signature_excuses_no_content(tmp_path, name, content, rule):
    result = Signed(tmp_path, MODEL | {name: content}).verify()
    assert (result.exit, result.faults) == (1, {name: [rule]})


def test_what_the_signer_left_out_is_checked_and_named_if_it_loads(tmp_path):
    signed = Signed(tmp_path, claims=statement(MODEL, ignore_paths=["logs", ""]))
    write(signed.folder, {"logs/a.txt": b"text", ".gitignore": b"*", ".github/a.yml": b"a: b"})
    write(signed.folder, {"logs/run/a.txt": b"text", "logs/latest": "run"})
    assert signed.verify("--strict").exit == 0
    write(signed.folder, {"logs/m.sft": safetensors()})
    result = signed.verify()
    assert (result.exit, result.faults) == (0, {"logs/m.sft": ["unsigned-file"]})
    assert signed.verify("--strict").exit == 1
    write(signed.folder, {"logs2": b""})
    assert signed.verify().faults["logs2"] == ["file-added"]


def test_an_empty_file_cannot_be_added_to_shards_if_a_loader_reads_it(tmp_path):
    claims = statement(
        {f"m.sft:0:{len(safetensors())}": safetensors()}, method="shards", shard_size=999
    )
    signed = Signed(tmp_path, {"m.sft": safetensors(), "empty": b"", "__init__.py": b""}, claims)
    done = run("verify", ".", *signed.arguments(), cwd=signed.folder)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Verified 1 file as signed")
    write(signed.folder, {"chat_template.jinja": b""})
    assert signed.verify().faults["chat_template.jinja"] == ["file-added"]


def test_gits_files_count_once_the_signer_lists_one(tmp_path):
    signed = Signed(tmp_path, MODEL | {".gitignore": b"a"})
    write(signed.folder, {".gitignore": b"b", ".gitattributes": b""})
    assert signed.verify().faults == {
        ".gitattributes": ["file-added"],
        ".gitignore": ["file-differs"],
    }


def test_the_signature_of_one_file_does_not_cover_its_parts(tmp_path):
    files = {"m.safetensors.index.json": index(w="a.safetensors"), "a.safetensors": safetensors()}
    signed = Signed(tmp_path, files, statement({".": files["m.safetensors.index.json"]}))
    result = signed.verify(path="m.safetensors.index.json")
    assert (result.exit, result.faults) == (0, {"m.safetensors.index.json": ["unsigned-file"]})
    assert signed.verify(path="a.safetensors").faults == {"a.safetensors": ["file-differs"]}
    assert "is the signature of one file" in signed.trouble()


@pytest.mark.parametrize(
    "claims",
    [
        statement(MODEL) | {"subject": [{"digest": {"sha256": sha256(b"")}}]},
        statement(MODEL) | {"_type": "other"},
        statement({"a:0:2": b"", "a:3:4": b""}, method="shards", shard_size=2),
    ],
)
def test_a_signed_statement_must_agree_with_itself(tmp_path, claims):
    result = Signed(tmp_path, claims=claims).verify()
    assert (result.exit, result.faults) == (1, {"../model.sig": ["bad-signature"]})


def test_another_key_fails_even_if_the_bundle_names_it(tmp_path):
    signed = Signed(tmp_path)
    other = make_key(tmp_path / "other.pem")
    (tmp_path / "key.pem").write_bytes(other)
    for hint, message in [(signed.key, "names another key"), (other, "does not match")]:
        signed.bundle["verificationMaterial"]["publicKey"]["hint"] = sha256(hint)
        result = signed.verify()
        (finding,) = result.files["../model.sig"]["findings"]
        assert (result.exit, message in finding["message"]) == (1, True)


def test_older_bundles_hold_the_key_itself(tmp_path):
    signed = Signed(tmp_path)
    del signed.bundle["dsseEnvelope"]["signatures"][0]["keyid"]
    for key, exit_code in [(signed.key, 0), (flipped(signed.key), 1)]:
        text = base64.b64encode(key).decode()
        material = {"rawBytes": text, "keyDetails": "PKIX_ECDSA_P256_SHA_256"}
        signed.bundle["verificationMaterial"] = {"publicKey": material}
        assert signed.verify().exit == exit_code


def test_a_key_may_be_saved_in_other_ways(tmp_path):
    signed = Signed(tmp_path)
    compressed = openssl("ec", "-pubin", "-pubout", "-conv_form", "compressed", text=signed.key)
    for key in (compressed, b"\xef\xbb\xbf" + signed.key.replace(b"\n", b"\r\n")):
        (tmp_path / "key.pem").write_bytes(key)
        assert signed.verify().exit == 0


def test_a_wrong_kind_of_key_is_trouble(tmp_path):
    signed = Signed(tmp_path)
    for key in (
        b"",
        (tmp_path / "private.pem").read_bytes(),
        make_key(tmp_path / "k", "secp256k1"),
    ):
        (tmp_path / "key.pem").write_bytes(key)
        assert "[bad-public-key]" in signed.trouble()


@pytest.mark.parametrize(
    ("key", "mode"),
    [("certificate", "Sigstore mode"), ("x509CertificateChain", "certificate mode")],
)
def test_other_modes_are_refused_by_name(tmp_path, key, mode):
    signed = Signed(tmp_path)
    signed.bundle["verificationMaterial"] = {key: {}}
    assert mode in signed.trouble()
