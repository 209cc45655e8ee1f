"""Writes corpus/download_record and corpus/store_manifest."""

import hashlib
import json

from seeds import write_seeds

HEX = hashlib.sha256(b"").hexdigest()
COMMIT = "c" * 40
FILEPATH = "org.cncf.model.filepath"

RECORDS = {
    "large_file": f"{COMMIT}\n{HEX}\n1712656091.123\n",
    "windows": f"{COMMIT}\r\n {HEX[:40]} \r\n1712656091\r\nmore\r\n",
    "no_hash": f'{COMMIT}\rW/"5"\r1e9',
    "no_time": f"{COMMIT}\n{HEX}\n",
    "infinite_time": f"{COMMIT}\n{HEX}\ninf\n",
}


def blob(**fields: object) -> dict[str, object]:
    usual = {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{HEX}"}
    return {**usual, "size": 0, **fields}


def layers(*items: object) -> dict[str, object]:
    return {"layers": items}


def with_digests(*digests: str) -> dict[str, object]:
    return layers(*({"digest": digest} for digest in digests))


MANIFESTS: dict[str, object] = {
    "ollama": {"schemaVersion": 2, "config": blob(), "layers": [blob(digest=f"sha256-{HEX}")]},
    "no_configuration": {"config": {"mediaType": "", "digest": "", "size": 0}, "layers": None},
    "index": {
        "manifests": [
            blob(annotations={"org.opencontainers.image.ref.name": "v1"}),
            blob(annotations={"io.containerd.image.name": "example.org/a:v1"}),
        ]
    },
    "modelpack": layers(
        blob(annotations={FILEPATH: "a/.b", "org.opencontainers.image.title": "b"}),
        blob(annotations={FILEPATH: 5}),
    ),
    "escaping_paths": layers(*(blob(annotations={FILEPATH: p}) for p in ["../a", "/a", "C:\\a"])),
    "escaping_digests": with_digests("../../a", "sha256:a\\b", "..:..", "/a"),
    "other_digests": with_digests(f"sha512:{HEX * 2}", "multihash+base58:Qm=_-"),
    "bad_digests": with_digests("", "sha256", f"sha256:{HEX[1:]}", "sha256:" + "g" * 64, "a b:c"),
    "bare_descriptor": layers({}),
    "folded_keys": {"LAYER\u017f": [{"Digest": f"sha256:{HEX}", "\u017fize": 1}]},
    "two_spellings": layers(blob(DIGEST="../a")),
    "negative_size": layers(blob(size=-1)),
    "not_an_object": [],
    "not_a_manifest": {"kind": "Pod"},
    "layer_type": layers(5),
    "manifest_type": {"manifests": [5]},
    "config_digest_type": {"config": blob(digest=5)},
    **{f"{key}_field_type": {key: 5} for key in ["config", "layers", "manifests"]},
    **{
        f"{key.lower()}_field_type": layers(blob(**{key: 0.5}))
        for key in ["mediaType", "size", "annotations"]
    },
}

if __name__ == "__main__":
    write_seeds("download_record", {f"raw.{k}.txt": v.encode() for k, v in RECORDS.items()})
    seeds = {f"raw.{name}.json": json.dumps(value).encode() for name, value in MANIFESTS.items()}
    write_seeds("store_manifest", seeds | {"raw.cut_short.json": b'{"layers": [{"dig'})
