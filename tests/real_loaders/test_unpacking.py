"""Each kind of failure is noticed behind each unpacker, and nothing is written outside."""

import shutil
import struct
import tarfile

import numpy as np
import pytest
import safetensors.numpy
from real_loaders import handing, unpacking
from real_loaders.inputs import packing, tars, zips
from real_loaders.inputs.stream import Stream

MARKER = zips.SURPLUS
MODEL = safetensors.numpy.save({"w": np.array([1, 2], np.float32)})
OTHER_MODEL = safetensors.numpy.save({"w": np.array([3, 4], np.float32)})


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on PATH")


def as_zip(files):
    return zips.plain([zips.Member(name.encode(), data) for name, data in files.items()])


def as_tar(*members):
    return tars.member("./", b"", tarfile.DIRTYPE) + b"".join(members) + bytes(1024)


def packed(unpacker, name, data):
    """The name and the bytes of a file that this unpacker takes."""
    if unpacker in ("zipfile", "unzip"):
        return "m.zip", as_zip({name: data})
    if unpacker in ("tarfile", "tar"):
        return "m.tar.gz", packing.COMPRESSORS[".gz"](as_tar(tars.member(name, data)))
    suffix = {"gzip": ".gz", "lzma": ".xz"}.get(unpacker, f".{unpacker}")
    return name + suffix, packing.COMPRESSORS[suffix](data)


@pytest.fixture
def failures(verdict_on, folder):
    """The failures that come of unpacking, as pairs of a kind and the unpacker or the file."""

    def run(name, data, **claims):
        (folder / name).write_bytes(data)
        return {
            (each.kind, each.loader if each.loader in handing.UNPACKERS else each.file)
            for each in verdict_on(folder / name, **claims).failures
            if each.file != name or each.loader in handing.UNPACKERS
        }

    return run


@pytest.mark.parametrize(
    "unpacker",
    [pytest.param(n, marks=needs(n) if n in ("tar", "unzip") else ()) for n in handing.UNPACKERS],
)
def test_members_reach_the_loaders(failures, monkeypatch, unpacker):
    monkeypatch.setattr(handing, "unpackers", lambda: [unpacker])
    name, data = packed(unpacker, "m.pkl", MARKER)
    assert failures(name, data) == {("import", f"m.pkl, from {unpacker} on {name}")}
    name, data = packed(unpacker, "m.safetensors", MODEL)
    other = {("other-tensors", f"m.safetensors, from {unpacker} on {name}")}
    assert failures(name, data, tensors={"w": [1, 2]}) == set()
    assert failures(name, data, tensors={"w": [1, 3]}) == other
    assert failures(name, data) == other


def test_each_member_is_compared_with_its_own_tensors(failures):
    data = as_zip({"a.safetensors": MODEL, "b.safetensors": OTHER_MODEL})
    names = ["a.safetensors/w", "b.safetensors/w"]
    assert not failures("m.zip", data, tensors=dict(zip(names, [[1, 2], [3, 4]], strict=True)))
    assert failures("m.zip", data, tensors=dict(zip(names, [[3, 4], [1, 2]], strict=True)))


def test_a_nested_archive_without_a_telling_name(failures):
    data = as_tar(tars.member("inner", as_zip({"m.pkl": MARKER})))
    assert failures("m.tar", data) == {
        ("import", "m.pkl, from zipfile on inner, from tarfile on m.tar")
    }


def test_an_archive_that_a_folder_skipped(verdict_on, folder):
    (folder / "m.onnx").write_bytes(b"\0")
    (folder / "data.zip").write_bytes(as_zip({"m.pkl": MARKER}))
    assert {each.kind for each in verdict_on(folder, listed="m.onnx").failures} == {"import"}


def test_only_what_is_ok_is_unpacked(verdict_on, folder):
    (folder / "m.zip").write_bytes(as_zip({"m.pkl": MARKER}))
    assert not verdict_on(folder / "m.zip", verdict="unchecked").counts


@needs("tar")
def test_a_member_that_only_gnu_tar_finds(failures):
    data = as_tar(packing.TAR_ROUTES["global_and_long"]("m.pkl", MARKER))
    assert failures("m.tar", data) == {("import", "m.pkl, from tar on m.tar")}


@needs("unzip")
@pytest.mark.parametrize(("target", "leaves"), [(b"../x", True), (b"x", False)])
def test_a_link_that_only_unzip_makes(failures, target, leaves):
    data = zips.plain([zips.Member(b"link", target, attributes=packing.LINK_MODE << 16)])
    assert failures("m.zip", data) == ({("outside-file", "unzip")} if leaves else set())


@pytest.mark.parametrize("route", ["parent", "absolute", "symbolic", "hard"])
def test_a_member_that_leads_outside(failures, folder, route):
    decoy = folder.parent / "outside.bin"
    members = {
        "parent": tars.member("../x", b"new"),
        "absolute": tars.member(str(decoy), b"new"),
        "symbolic": tars.member("x", b"", tarfile.SYMTYPE, str(decoy)),
        "hard": tars.member("x", b"", tarfile.LNKTYPE, str(decoy)) + tars.member("x", b"new"),
    }
    assert ("outside-file", "tarfile") in failures("m.tar", as_tar(members[route]))
    assert decoy.read_bytes() == bytes(8)


@pytest.mark.parametrize("unpacker", ["zipfile", pytest.param("unzip", marks=needs("unzip"))])
def test_an_unpacker_cannot_write_outside_its_scratch_folder(judge, folder, tmp_path, unpacker):
    (tmp_path / "m.zip").write_bytes(as_zip({"x": b"new"}))
    assert not judge.workers["unpack"].load(unpacker, tmp_path / "m.zip", folder).loaded
    assert not list(folder.iterdir())


def test_no_special_file_is_made_and_nothing_is_left(judge, folder):
    (folder / "m.tar").write_bytes(as_tar(tars.member("pipe", b"", tarfile.FIFOTYPE)))
    worker = judge.workers["unpack"]
    with unpacking.unpacked(worker, "tarfile", folder / "m.tar") as (reading, place):
        assert reading.detail.startswith("PermissionError")
        assert not list(place.iterdir())
    assert not list(worker.scratch.iterdir())


def test_the_excuse_for_an_unlisted_member(failures):
    data = as_zip({"a/m.safetensors": MODEL})
    assert not failures("m.zip", data, unlisted=["a/m.safetensors"])
    assert failures("m.zip", data, unlisted=["b/m.safetensors"])
    assert failures("m.zip", as_zip({"m.pkl": MARKER}), unlisted=["m.pkl"])


@pytest.mark.parametrize(("name", "loaders"), [("m.pth", {"torch.hub"}), ("m.sav", set())])
def test_torch_hub_finds_a_zip_behind_other_bytes(verdict_on, folder, name, loaders):
    (folder / name).write_bytes(struct.pack("<Q", 0) + as_zip({"m": MARKER}))
    assert {each.loader for each in verdict_on(folder / name).failures} == loaders


def test_wrapped_inputs_reach_every_unpacker(tmp_path):
    stream = Stream(1, tmp_path, wrapped_share=1)
    cases = [case for case in map(stream.case, range(200)) if case.source == "wrapped"]
    paths = [case.write(tmp_path / str(at)) for at, case in enumerate(cases) if case.argument]
    assert {n for path in paths for n in handing.unpackers_for(path)} == set(handing.unpackers())
