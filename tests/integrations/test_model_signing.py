"""Bundles from the reference signer."""

import subprocess

import model_signing
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

FILES = {"a/b": b"1", "a-b": b"22", "a.b": b"3" * 128, "caf\u00e9 x": b"4" * 300_000, "empty": b""}


class Signer:
    def __init__(self, folder, binary, curve=ec.SECP256R1):
        self.folder, self.binary = folder, binary
        self.signature = folder / "model.sig"
        self.private, self.public = folder.parent / "private.pem", folder.parent / "public.pem"
        key, pem = ec.generate_private_key(curve()), serialization.Encoding.PEM
        self.private.write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        )
        self.public.write_bytes(
            key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        )

    def sign(self, hashing):
        config = model_signing.signing.Config().use_elliptic_key_signer(private_key=self.private)
        config.set_hashing_config(hashing).sign(self.folder, self.signature)

    def verify(self):
        flags = ["--signature", self.signature, "--public-key", self.public]
        command = [self.binary, "verify", self.folder, *flags]
        return subprocess.run(command, capture_output=True, text=True)


def files(**options):
    return model_signing.hashing.Config().use_file_serialization(**options)


def shards(**options):
    return model_signing.hashing.Config().use_shard_serialization(**options)


@pytest.mark.parametrize(
    ("curve", "hashing"),
    [
        (ec.SECP256R1, files()),
        (ec.SECP384R1, files(hashing_algorithm="blake2")),
        (ec.SECP521R1, shards()),
        (ec.SECP256R1, shards(shard_size=128)),
        (ec.SECP256R1, shards(shard_size=100_001, hashing_algorithm="blake2")),
    ],
)
def test_a_bundle_verifies_until_a_file_changes(project, binary, curve, hashing):
    (project / "a").mkdir()
    for name, data in (FILES | {".gitattributes": b"* -text"}).items():
        (project / name).write_bytes(data)
    signer = Signer(project, binary, curve)
    signer.sign(hashing)
    assert signer.verify().returncode == 0
    for name, data in FILES.items():
        for changed in {data + b"\0", data[:-1] + b"!", data[:-1]} - {data}:
            (project / name).write_bytes(changed)
            done = signer.verify()
            assert (done.returncode, f"/{name}\n" in done.stdout) == (1, True), done
        (project / name).write_bytes(data)
    (project / "a/b").rename(project / "a/c")
    assert "1 file added, 1 file removed" in signer.verify().stdout


def test_no_byte_of_a_bundle_can_change(project, binary):
    signer = Signer(project, binary)
    signer.sign(files())
    bundle = signer.signature.read_bytes()
    for at, byte in enumerate(bundle):
        signer.signature.write_bytes(bundle[:at] + bytes([byte ^ 1]) + bundle[at + 1 :])
        assert signer.verify().returncode == 1, bundle[at - 20 : at + 1]


def test_blake3_is_refused_by_name(project, binary):
    signer = Signer(project, binary)
    signer.sign(files(hashing_algorithm="blake3"))
    done = signer.verify()
    assert (done.returncode, '"blake3"' in done.stderr) == (2, True)
