"""Ollama's store and OCI image layouts."""

import gzip
import hashlib
import io
import json
import tarfile

import pytest
from gate import (
    ONES,
    ONES_AS_BYTES,
    RUNS_CODE,
    Checked,
    flipped,
    gguf,
    index,
    onnx,
    safetensors,
    sha256,
    write,
)

GGUF = gguf()
MODEL = safetensors()
TEMPLATE = b"{{ .Prompt }}"
MANIFEST = "manifests/registry.ollama.ai/library/tiny/1b"
WEIGHTS = f"blobs/sha256-{sha256(GGUF)}"
SOUND = ["sha256-verified", "stored-model"]
OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
OCI_INDEX = "application/vnd.oci.image.index.v1+json"


def encoded(**fields):
    return json.dumps({"schemaVersion": 2} | fields).encode()


def descriptor(media_type, data, **fields):
    return {"mediaType": media_type, "digest": f"sha256:{sha256(data)}", "size": len(data)} | fields


def messages(result, path):
    return "\n".join(finding["message"] for finding in result.files[path]["findings"])


def ollama(folder, weights=GGUF, manifest=MANIFEST, **fields):
    layers = [
        descriptor("application/vnd.ollama.image.model", weights, **fields),
        descriptor("application/vnd.ollama.image.template", TEMPLATE),
    ]
    config = descriptor("application/vnd.docker.container.image.v1+json", b"{}")
    blobs = {f"blobs/sha256-{sha256(data)}": data for data in (weights, TEMPLATE, b"{}")}
    return write(folder, blobs | {manifest: encoded(config=config, layers=layers)})


def test_a_blob_is_reported_with_each_of_its_models(tmp_path):
    ollama(tmp_path)
    ollama(tmp_path, manifest="manifests/hf.co/owner/name/Q4_K_M")
    write(tmp_path, {f"{MANIFEST}~": b"old", "manifests/hf.co/owner/name/.DS_Store": b"\0\1"})
    result = Checked(tmp_path, ".", "--strict")
    assert (result.rules, result.exit) == ({WEIGHTS: [*SOUND, "stored-model"]}, 0)
    assert 'the "model" layer of "tiny:1b"' in messages(result, WEIGHTS)
    assert '"hf.co/owner/name:Q4_K_M"' in messages(result, WEIGHTS)


@pytest.mark.parametrize("argument", [".", "blobs", WEIGHTS, "link.gguf"])
def test_a_corrupted_blob_fails_however_it_is_reached(tmp_path, argument):
    write(ollama(tmp_path), {"link.gguf": WEIGHTS})
    assert Checked(tmp_path, argument).exit == 0
    write(tmp_path, {WEIGHTS: GGUF.replace(ONES_AS_BYTES, flipped(ONES_AS_BYTES))})
    result = Checked(tmp_path, argument)
    assert all("sha256-mismatch" in rules for rules in result.rules.values())
    assert (result.exit, Checked(tmp_path, argument, "--quick").exit) == (1, 0)


@pytest.mark.parametrize("flags", [[], ["--quick"]])
@pytest.mark.parametrize("data", [TEMPLATE[:-1], TEMPLATE + b" ", b""])
def test_a_blob_of_another_size_fails_by_name(tmp_path, flags, data):
    blob = f"blobs/sha256-{sha256(TEMPLATE)}"
    result = Checked(write(ollama(tmp_path), {blob: data}), ".", *flags)
    assert (result.verdicts[blob], result.exit) == ("invalid", 1)
    assert "size-mismatch" in result.rules[blob]
    assert "tiny:1b" in messages(result, blob)


@pytest.mark.parametrize("stand_in", ["nothing", "folder", "link"])
def test_a_missing_blob_fails_by_name(tmp_path, stand_in):
    blob = f"blobs/sha256-{sha256(TEMPLATE)}"
    (ollama(tmp_path) / blob).unlink()
    write(tmp_path, {"nothing": {}, "folder": {f"{blob}/a": b""}, "link": {blob: "gone"}}[stand_in])
    for flags in [[], ["--quick"]]:
        result = Checked(tmp_path, ".", *flags)
        path = blob if stand_in == "link" else MANIFEST
        assert (result.rules[path], result.exit) == (["missing-file", "stored-model"], 1)
        assert "tiny:1b" in messages(result, path)
    assert Checked(tmp_path, ".", "--exclude", blob).exit == 0


def test_a_partial_download_is_told_apart(tmp_path):
    (ollama(tmp_path) / WEIGHTS).rename(tmp_path / f"{WEIGHTS}-partial")
    write(tmp_path, {f"{WEIGHTS}-partial-0": b'{"N":0,"Offset":0,"Size":9,"Completed":0}\n'})
    result = Checked(tmp_path)
    assert result.verdicts == {f"{WEIGHTS}-partial": "unchecked", MANIFEST: "invalid"}
    assert result.rules[f"{WEIGHTS}-partial"] == ["partial-download"]
    assert "is only partly downloaded" in messages(result, MANIFEST)
    write(tmp_path, {f"{WEIGHTS}-partial": RUNS_CODE})
    assert Checked(tmp_path).verdicts[f"{WEIGHTS}-partial"] == "unsafe"


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"digest": "../../outside"}, "unsafe-path"),
        ({"digest": f"sha256:{sha256(GGUF)}/../../a"}, "unsafe-path"),
        ({"digest": "sha256:..\\a"}, "unsafe-path"),
        ({"digest": "sha256:abc"}, "bad-digest"),
        ({"digest": "md5:abc"}, "bad-digest"),
        ({"DIGEST": "../a"}, "json-schema"),
    ],
)
def test_a_digest_that_names_no_blob(tmp_path, fields, rule):
    result = Checked(ollama(tmp_path, **fields))
    assert (result.rules[MANIFEST], result.exit) == ([rule, "stored-model"], 1)


@pytest.mark.parametrize("name", [f"sha256-{sha256(GGUF).upper()}", f"sha256:{sha256(GGUF)}"])
def test_other_spellings_of_a_blob(tmp_path, name):
    (ollama(tmp_path, digest=name) / WEIGHTS).rename(tmp_path / "blobs" / name)
    assert Checked(tmp_path).rules == {f"blobs/{name}": SOUND}


def test_blobs_on_another_disk(tmp_path):
    (ollama(tmp_path / "store") / "blobs").rename(tmp_path / "disk")
    write(tmp_path, {"store/blobs": "../disk"})
    assert Checked(tmp_path, "store", "--root", "disk").rules == {f"store/{WEIGHTS}": SOUND}
    assert Checked(tmp_path, "store").rules["store/blobs"] == ["link-escapes"]


def test_weights_are_never_skipped(tmp_path):
    page = b"<!DOCTYPE html><html></html>"
    result = Checked(ollama(tmp_path, page))
    assert "html-page" in result.rules[f"blobs/sha256-{sha256(page)}"]


def test_a_manifest_hides_nothing(tmp_path):
    ollama(tmp_path, RUNS_CODE, mediaType="application/vnd.ollama.image.license")
    assert Checked(tmp_path).verdicts[f"blobs/sha256-{sha256(RUNS_CODE)}"] == "unsafe"
    write(tmp_path, {MANIFEST: RUNS_CODE})
    assert Checked(tmp_path).verdicts[MANIFEST] == "unsafe"


def test_a_broken_manifest_fails_only_in_a_store(tmp_path):
    write(tmp_path, {"a": MODEL, MANIFEST: b'{"layers": [', "index.json": b"["})
    assert Checked(tmp_path).rules == {"a": []}
    write(tmp_path, {WEIGHTS: GGUF})
    assert Checked(tmp_path).verdicts[MANIFEST] == "invalid"


def blob_of(data):
    return f"blobs/sha256/{sha256(data)}"


def layout(folder, manifests, blobs):
    marker = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}
    files = {blob_of(data): data for data in blobs}
    return write(folder, marker | files | {"index.json": encoded(manifests=manifests)})


def modelpack(folder, files, form="raw", depth=0):
    layers = [
        descriptor(
            f"application/vnd.cncf.model.weight.v1.{form}",
            data,
            annotations={"org.cncf.model.filepath": name},
        )
        for name, data in files.items()
    ]
    blobs = [*files.values(), encoded(layers=layers)]
    top = descriptor(OCI_MANIFEST, blobs[-1])
    for _ in range(depth):
        blobs.append(encoded(manifests=[top, top]))
        top = descriptor(OCI_INDEX, blobs[-1])
    name = {"annotations": {"org.opencontainers.image.ref.name": "tiny:v1"}}
    return layout(folder, [top | name], blobs)


@pytest.mark.parametrize("depth", [0, 1, 300])
def test_a_layout_is_followed_to_its_layers(tmp_path, depth):
    modelpack(tmp_path, {"model.safetensors": MODEL, ".gitattributes": b"* text\n"}, depth=depth)
    result = Checked(tmp_path, ".", "--strict")
    assert (result.rules, result.exit) == ({blob_of(MODEL): SOUND}, 0)
    assert 'the layer "model.safetensors" of "tiny:v1"' in messages(result, blob_of(MODEL))
    write(tmp_path, {blob_of(MODEL): flipped(MODEL)})
    assert Checked(tmp_path).rules == {blob_of(MODEL): ["sha256-mismatch", "stored-model"]}


def test_a_cycle_of_indexes_ends(tmp_path):
    loop = {"mediaType": OCI_INDEX, "digest": f"sha256:{sha256(b'')}"}
    write(layout(tmp_path, [loop], [MODEL]), {blob_of(b""): encoded(manifests=[loop])})
    assert "sha256-mismatch" in Checked(tmp_path).rules[blob_of(b"")]
    assert Checked(tmp_path, ".", "--quick").exit == 0


def test_a_layout_may_lack_blobs(tmp_path):
    (modelpack(tmp_path, {"a.gguf": GGUF, "b.safetensors": MODEL}) / blob_of(GGUF)).unlink()
    result = Checked(tmp_path)
    assert sorted(result.rules.values()) == [["absent-blob", "stored-model"], SOUND]
    assert (result.exit, Checked(tmp_path, ".", "--strict").exit) == (0, 1)


@pytest.mark.parametrize("name", ["../a", "/etc/a", "a/../../b", "..\\a", "C:\\a"])
def test_a_layer_may_not_be_unpacked_elsewhere(tmp_path, name):
    (modelpack(tmp_path, {name: MODEL}) / "oci-layout").unlink()
    result = Checked(tmp_path)
    assert ["unsafe-path", "stored-model"] in result.rules.values()
    assert result.exit == 1


def test_other_algorithms(tmp_path):
    long = hashlib.sha512(MODEL).hexdigest()
    manifest = encoded(layers=[{"digest": f"sha512:{long}"}, {"digest": "blake3:ab"}])
    layout(tmp_path, [descriptor(OCI_MANIFEST, manifest)], [manifest])
    write(tmp_path, {f"blobs/sha512/{long}": MODEL, "blobs/blake3/ab": GGUF})
    assert Checked(tmp_path).rules == {
        "blobs/blake3/ab": ["stored-model"],
        blob_of(manifest): ["unknown-digest", "stored-model"],
        f"blobs/sha512/{long}": ["digest-verified", "stored-model"],
    }
    write(tmp_path, {f"blobs/sha512/{long}": flipped(MODEL)})
    assert "digest-mismatch" in Checked(tmp_path).rules[f"blobs/sha512/{long}"]


def test_a_layer_is_judged_under_every_name_that_it_gets(tmp_path):
    config = b'{"auto_map": {"AutoModel": "a.B"}}'
    files = {"a.txt": config, "config.json": config, "b.txt": b"<html>", "b.safetensors": b"<html>"}
    rules = Checked(modelpack(tmp_path, files)).rules
    assert "remote-code" in rules[blob_of(config)]
    assert "html-page" in rules[blob_of(b"<html>")]


@pytest.mark.parametrize(
    "files",
    [
        {"sub/m.safetensors.index.json": index(w="a.safetensors"), "sub/a.safetensors": MODEL},
        {"m.onnx": onnx("m.data"), "m.data": ONES_AS_BYTES},
    ],
)
def test_a_model_finds_its_parts_among_the_layers(tmp_path, files):
    owner, part = map(blob_of, files.values())
    result = Checked(modelpack(tmp_path, files))
    assert result.rules == {owner: SOUND}
    assert [path.removeprefix("./") for path in result.files[owner]["parts"]] == [part]
    write(tmp_path, {part: flipped((tmp_path / part).read_bytes())})
    assert "sha256-mismatch" in Checked(tmp_path).rules[owner]


def test_a_split_gguf_is_reported_once(tmp_path):
    files = {f"m-0000{i + 1}-of-00002.gguf": gguf(name=f"w{i}", split=(i, 2)) for i in range(2)}
    assert list(Checked(modelpack(tmp_path, files)).rules.values()) == [SOUND]


def tar(name, data):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


@pytest.mark.parametrize(("form", "pack"), [("tar", bytes), ("tar+gzip", gzip.compress)])
def test_packed_layers(tmp_path, form, pack):
    files = {"a.safetensors": MODEL, "config.json": b"{}", "README.md": b"# a"}
    packed = {name: pack(tar(name, data)) for name, data in files.items()}
    assert Checked(modelpack(tmp_path, packed, form), ".", "--strict").exit == 0
    climbing = pack(tar("../a.safetensors", MODEL))
    modelpack(tmp_path, {"a.safetensors": climbing}, form)
    assert Checked(tmp_path).verdicts[blob_of(climbing)] == "unsafe"


def test_one_file_in_each_packed_layer(tmp_path):
    files = {"m.index.json": index(w="a.safetensors"), "a.safetensors": MODEL, "a.py": b"pass\n"}
    packed = {name: tar(name, data) for name, data in files.items()}
    result = Checked(modelpack(tmp_path, packed, "tar"))
    listing, _, code = map(blob_of, packed.values())
    assert (result.rules[listing], result.exit) == (["parts-in-other-layers", *SOUND], 2)
    assert result.rules[code] == ["remote-code", "stored-model"]
    modelpack(tmp_path, {"m.index.json": packed["m.index.json"]}, "tar")
    assert Checked(tmp_path).verdicts[listing] == "invalid"


def with_layers(folder, *models, media_type="application/vnd.cncf.model.weight.v1.raw"):
    """A layout with a manifest for each list of (path, content)."""
    title = "org.opencontainers.image.title"
    manifests = [
        encoded(layers=[descriptor(media_type, data, annotations={title: at}) for at, data in each])
        for each in models
    ]
    contents = [*manifests, *(data for each in models for _, data in each)]
    top = encoded(manifests=[descriptor(OCI_MANIFEST, each) for each in manifests])
    blobs = {f"blobs/sha256/{sha256(data)}": data for data in contents}
    result = Checked(write(folder, blobs | {"oci-layout": b"{}", "index.json": top}))
    return result.exit, {rule for rules in result.rules.values() for rule in rules}


SHARD = ("a.safetensors", MODEL)
SHARD_INDEX = ("model.safetensors.index.json", index(w="a.safetensors"))
CLIMBING = b'{"fast_tokenizer_files": ["../../a/tokenizer.1.0.json"]}'
ORAS_TYPE = "application/vnd.oci.image.layer.v1.tar"


@pytest.mark.parametrize(
    ("models", "rule"),
    [
        ([[SHARD_INDEX, SHARD], [SHARD_INDEX]], "missing-file"),
        ([[SHARD_INDEX, SHARD, (f"b/{SHARD_INDEX[0]}", SHARD_INDEX[1])]], "missing-file"),
        ([[SHARD, ("./a.safetensors", safetensors(other=ONES))]], "duplicate-name"),
        ([[SHARD, ("tokenizer_config.json/.", CLIMBING)]], "unsafe-path"),
    ],
)
def test_a_blob_is_judged_in_each_of_its_places(tmp_path, models, rule):
    code, rules = with_layers(tmp_path, *models)
    assert code == 1
    assert rule in rules


def test_data_that_is_also_named_as_a_model_is_not_covered(tmp_path):
    layers = [("m.onnx", onnx("d.bin")), ("d.bin", ONES_AS_BYTES)]
    assert with_layers(tmp_path / "a", layers)[0] == 0
    assert with_layers(tmp_path / "b", [*layers, ("model.safetensors", ONES_AS_BYTES)])[0] != 0


@pytest.mark.parametrize("media_type", [ORAS_TYPE, f"{ORAS_TYPE}+gzip"])
def test_a_media_type_hides_no_configuration(tmp_path, media_type):
    layers = [SHARD, ("tokenizer_config.json", CLIMBING)]
    assert "unsafe-path" in with_layers(tmp_path, layers, media_type=media_type)[1]


def test_shards_as_oras_pushes_them_pass_in_two_models(tmp_path):
    layers = [SHARD_INDEX, SHARD]
    assert with_layers(tmp_path, layers, layers[::-1], media_type=ORAS_TYPE)[0] == 0


def test_a_blob_has_a_bounded_number_of_names(tmp_path):
    layers = [SHARD, *((f"{number}/config.json", b"{}") for number in range(1100))]
    assert with_layers(tmp_path / "a", layers[:900])[0] == 0
    assert with_layers(tmp_path / "b", layers)[0] == 2


def test_an_index_of_something_else_is_skipped(tmp_path):
    write(tmp_path, {f"blobs/sha256/{sha256(MODEL)}": MODEL, "index.json": b"[1]"})
    assert Checked(tmp_path).exit == 0
    assert Checked(write(tmp_path, {"oci-layout": b"{}"})).exit == 1
