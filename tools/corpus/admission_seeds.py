"""Writes corpus/lock and corpus/signature."""

import base64
import hashlib
import json
from typing import Any

from seeds import write_seeds

HEX = hashlib.sha256(b"").hexdigest()

FILE = {"path": "a", "size": 0, "sha256": HEX, "verdict": "ok"}
WAIVER = {"path": "a", "rule": "gap", "sha256": HEX, "reason": "read it"}
POLICY = {
    "strict": False,
    "values": True,
    "profiles": True,
    "allow_globals": ["b.B", "a.A"],
    "allow_hard_links": False,
    "ignore_trailing_bytes": False,
    "limits": {"max_rank": 2**64 - 1},
}
LOCK = {"schema": 1, "tensorgate": "0.1.0", "policy": POLICY, "waivers": [WAIVER], "files": [FILE]}
LOCKS: dict[str, Any] = {
    "usual": {},
    "odd_names": {
        "files": [
            FILE | {"path": "\\xff", "path_hex": "ff"},
            {"path": "\u202e\n", "same_as": "\\xfe", "same_as_hex": "fe"},
        ]
    },
    "later_schema": {"schema": 2},
    "quoted_schema": {"schema": "1"},
    "no_schema": {"schema": None},
    "unknown_key": {"waiver": []},
    "twice": {"files": [FILE, FILE]},
    "other_path": {"files": [FILE | {"path_hex": "ff"}, FILE]},
    "empty_path": {"files": [FILE | {"path": ""}]},
    "odd_hex": {"files": [FILE | {"path_hex": "f"}]},
    "short_digest": {"files": [FILE | {"sha256": "ab"}]},
    "upper_case": {"files": [FILE | {"sha256": HEX.upper()}]},
    "negative_size": {"files": [FILE | {"size": -1}]},
    "no_reason": {"waivers": [WAIVER | {"reason": " "}, WAIVER]},
    "not_a_file": {"files": [5]},
    "global_type": {"policy": POLICY | {"allow_globals": [5]}},
    "flag_type": {"policy": POLICY | {"strict": 1}},
}

# Its private half was thrown away after it had signed the payload "{}".
KEY = b"""-----BEGIN PUBLIC KEY-----
MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEP/igRvIgjNiyU0H9X3xhNqfNQ+4l
PZ/N7io51BPRMxgeONZxpcFsrd5us7Q5drMHLZR8QK0xbid5dI6/siLbpg==
-----END PUBLIC KEY-----
"""
SIGNATURE = (
    "MEYCIQCKDQ/v4N2IXFnaikBVnfNkzlciSqScF8znshvhjXZW"
    "3wIhAKnT1k66mVrzXsDp+ErJVP94D4pzGt3tGeix4aHcKiSg"
)
OTHER_CURVE = b"""-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEAMjnnW7S2eJFsemzltDyudspzEFslP/Vzz2tKpE6KlcI=
-----END PUBLIC KEY-----
"""


def bundle(material: Any = None, signature: Any = None, **envelope: Any) -> dict[str, Any]:
    usual = {"publicKey": {"hint": hashlib.sha256(KEY).hexdigest()}, "tlogEntries": []}
    return {
        "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
        "verificationMaterial": usual | (material or {}),
        "dsseEnvelope": {
            "payload": "e30=",
            "payloadType": "application/vnd.in-toto+json",
            "signatures": [{"sig": SIGNATURE, "keyid": ""} | (signature or {})],
            **envelope,
        },
    }


def older(key: bytes, details: str) -> dict[str, Any]:
    text = base64.b64encode(key).decode()
    return bundle({"publicKey": {"rawBytes": text, "keyDetails": details}, "tlogEntries": None})


def statement(names: str = "a b/c", digest: str = HEX, **serialization: Any) -> dict[str, Any]:
    root = hashlib.sha256(bytes.fromhex(digest) * len(names.split())).hexdigest()
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": "m", "digest": {"sha256": root}}],
        "predicateType": "https://model_signing/signature/v1.0",
        "predicate": {
            "serialization": {"method": "files", "hash_type": "sha256", **serialization},
            "resources": [{"name": name, "digest": digest} for name in names.split()],
        },
    }


def shards(names: str, size: float = 4.0) -> dict[str, Any]:
    return statement(names, method="shards", shard_size=size)


SIGNATURES: dict[str, Any] = {
    "signed": bundle(),
    "older": older(KEY, "PKIX_ECDSA_P256_SHA_256"),
    "older_other_key": older(OTHER_CURVE, "PKIX_ECDSA_P256_SHA_256"),
    "older_other_curve": older(KEY, "PKIX_ECDSA_P384_SHA_384"),
    "other_payload": bundle(payload=base64.b64encode(json.dumps(statement()).encode()).decode()),
    "other_hint": bundle({"publicKey": {"hint": HEX}}),
    "other_key_id": bundle(signature={"keyid": "a"}),
    "no_hint": bundle({"publicKey": {}}),
    "sigstore": bundle({"certificate": {}}),
    "certificate": bundle({"x509CertificateChain": {}}),
    "logged": bundle({"tlogEntries": [{}]}),
    "loose_base64": bundle(payload="e30"),
    "no_base64": bundle(payload="!"),
    "payload_type": bundle(payloadType="text/plain"),
    "unsigned": bundle(signatures=[]),
    "files": statement(ignore_paths=[".git"]),
    "blake2b": statement(digest=HEX * 2, hash_type="blake2b"),
    "blake3": statement(hash_type="blake3"),
    "digest_length": statement(digest="ab"),
    "twice": statement("a a"),
    "method": statement(method="tree"),
    "root": statement() | {"subject": [{"digest": {"sha256": HEX}}]},
    "no_subject": statement() | {"subject": []},
    "older_statement": statement() | {"predicateType": "https://model_signing/Digests/v0.1"},
    "no_resource": statement() | {"predicate": {"resources": [5]}},
    "no_predicate": statement() | {"predicate": None},
    "shards": shards("a:4:6 a:0:4 b:0:1"),
    "shard_size": shards("a:0:1", 0),
    **{
        f"shard_{fault}": shards(names)
        for fault, names in {
            "gap": "a:4:8",
            "short": "a:0:2 a:2:4",
            "empty": "a:0:0",
            "long": "a:0:5",
            "name": "a",
            "start": "a:x:4",
            "end": "a:0:x",
        }.items()
    },
}

if __name__ == "__main__":
    locks = {f"raw.{name}.json": json.dumps(LOCK | lock).encode() for name, lock in LOCKS.items()}
    write_seeds("lock", locks | {"raw.cut_short.json": b'\xef\xbb\xbf{"schema": 1,'})
    seeds = {f"raw.{name}.json": json.dumps(value).encode() for name, value in SIGNATURES.items()}
    write_seeds("signature", seeds | {"raw.key.pem": KEY, "raw.other_curve.pem": OTHER_CURVE})
