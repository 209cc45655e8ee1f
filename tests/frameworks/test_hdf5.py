"""HDF5 files from h5py and Keras are `ok`, and convert to the values that h5py reads."""

import json
import random
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import h5py
import ml_dtypes
import numpy as np
import pytest

CORPUS = Path(__file__).parents[2] / "corpus" / "hdf5"
RANDOM = np.random.default_rng(0)


def numbers(shape, dtype="f4"):
    return np.asarray(RANDOM.integers(0, 100, shape)).astype(dtype)


def datasets(group, prefix=""):
    """Unlike visititems(), this gives an object under each of its names."""
    found = {}
    for name, item in group.items():
        if isinstance(item, h5py.Group):
            found |= datasets(item, f"{prefix}{name}/")
        elif isinstance(item, h5py.Dataset):
            array = np.asarray(item[()])
            found[prefix + name] = array.view(ml_dtypes.bfloat16) if array.dtype == "V2" else array
    return found


def assert_same(tensorgate, path, *sources):
    assert tensorgate.check(path, "--strict") == ("ok", set())
    want = {}
    for source in sources or [path]:
        with h5py.File(source) as file:
            want |= datasets(file)
    got = tensorgate.arrays(path)
    assert got.keys() == want.keys()
    for name, array in want.items():
        native = array.astype(array.dtype.newbyteorder("="))
        assert (got[name].dtype, got[name].shape) == (native.dtype, native.shape), name
        assert got[name].tobytes() == native.tobytes(), name


def write_types(file):
    for code in ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "?"]:
        for order in "<>":
            file[order + code] = numbers((2, 3), order + code)
    file["complex"] = np.array([1 + 2j, 3 - 4j], ">c8")
    file["scalar"] = 1.5
    file["empty"] = np.zeros((0, 3))
    file["enum"] = numbers(3, h5py.enum_dtype({"A": 0, "B": 1}, "i2"))
    file["type"] = np.dtype("f4")


def write_attributes(file):
    group = file.create_group("group")
    group["w"] = numbers(3)
    for item in (file, group, group["w"]):
        item.attrs.update(text="é", data=b"x", empty="", names=["a", "bc"], none=[], flag=True)
        item.attrs.update(fixed=np.array([b"a", b"bc"]), blank=np.bytes_(""), z=1j, long="x" * 9999)
        item.attrs.update({f"n{number}": np.arange(number) for number in range(40)})
        item.attrs.update({"null": h5py.Empty("f4"), "größe": 1, "text": "replaced"})
        del item.attrs["n7"]


def write_links(file):
    file["a/w"] = numbers(3)
    file["same"], file["b"] = file["a/w"], file["a"]
    file["c/größe"] = numbers(2)
    file["é"] = numbers(2)


def write_edited_group(file):
    chance = random.Random(0)
    names = [f"w{number}" for number in range(2000)]
    chance.shuffle(names)
    for name in names:
        file[name] = numbers(1)
    for name in {*names[:900], *sorted(names)[300:900], *sorted(names)[-50:]}:
        del file[name]
    for name in names[:100]:
        file[name] = numbers(2)
    file["emptied/w"] = 1
    del file["emptied/w"]


def write_filters(file):
    for number in range(8):
        options = {"compression": "gzip" if number & 1 else None}
        options |= {"shuffle": bool(number & 2), "fletcher32": bool(number & 4)}
        for code in ("u1", ">i2", "f8"):
            data = numbers((7, 5, 9), code)
            file.create_dataset(f"{number}{code}", data=data, chunks=(3, 3, 5), **options)
    # h5py 2 put the checksum first.
    plist = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    plist.set_chunk((5,))
    plist.set_fletcher32()
    plist.set_shuffle()
    plist.set_deflate(4)
    space = h5py.h5s.create_simple((12,))
    h5py.h5d.create(file.id, b"old", h5py.h5t.IEEE_F64LE, space, plist)
    file["old"][:] = numbers(12)


def write_partly(file):
    file.create_dataset("unwritten", (3, 2), "f4")
    file.create_dataset("filled", (3, 2), ">i4", fillvalue=7)
    file.create_dataset("no_chunks", (5,), "i2", chunks=(2,), fillvalue=-1)
    file.create_dataset("no_rows", (0, 4), "i2", maxshape=(None, 4))
    plist = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    plist.set_layout(h5py.h5d.COMPACT)
    file.create_dataset("compact", data=numbers((2, 2)), dcpl=plist)
    chance = random.Random(1)
    for shape in [(900,), (40, 50), (12, 13, 14)]:
        rank = len(shape)
        options = {"chunks": (2,) * rank, "maxshape": (None,) * rank, "fillvalue": 3}
        dataset = file.create_dataset(f"rank{rank}", shape, "i4", **options)
        for _ in range(3):
            for value in range(400):
                dataset[tuple(map(chance.randrange, dataset.shape))] = value
            file.flush()
            dataset.resize([chance.randrange(extent // 2, extent + 5) for extent in shape])


def write_large_chunks(file):
    data = numbers((2100, 2100))
    packed = {"compression": 1, "shuffle": True, "fletcher32": True}
    file.create_dataset("whole", data=data, chunks=data.shape, **packed)
    file.create_dataset("columns", data=data, chunks=(2100, 100), **packed)
    file.create_dataset("wide", data=data.reshape(1, -1), chunks=True)


@pytest.mark.parametrize(
    "write",
    [
        write_types,
        write_attributes,
        write_links,
        write_edited_group,
        write_filters,
        write_partly,
        write_large_chunks,
    ],
)
def test_h5py(tensorgate, tmp_path, write):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        write(file)
    assert_same(tensorgate, tmp_path / "a.h5")


def test_user_block_and_archives(tensorgate, tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w", userblock_size=512) as file:
        write_filters(file)
    assert_same(tensorgate, path)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "a.h5")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(path, "a.h5")
    assert_same(tensorgate, tmp_path / "a.zip", path)
    assert_same(tensorgate, tmp_path / "a.tar.gz", path)
    with path.open("r+b") as file:
        file.write(b"cos\ngetcwd\n(tR.")
    assert tensorgate.check(path)[0] == "unsafe"


def test_matlab(tensorgate, tmp_path):
    """The layout is that of hdf5storage, which writes what MATLAB does."""
    path = tmp_path / "a.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("net/w", data=numbers((3, 4), "f8"), compression="gzip")
        file["net/w"].attrs["MATLAB_class"] = np.bytes_("double")
        file["net"].attrs["MATLAB_class"] = np.bytes_("struct")
        fields = np.empty(1, h5py.vlen_dtype(np.dtype("S1")))
        fields[0] = np.array([b"w"])
        file["net"].attrs["MATLAB_fields"] = fields
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file, HDF5 schema 1.00 .".ljust(116) + bytes(8) + b"\0\2IM")
    assert_same(tensorgate, path)
    assert tensorgate.check(tmp_path) == ("ok", set())
    with h5py.File(path, "r+") as file:
        file["net"].attrs["MATLAB_class"] = np.bytes_("inline")
    assert tensorgate.check(path) == ("unchecked", {"other-reading"})


def octave(folder, code):
    if shutil.which("octave") is None:
        pytest.skip("needs GNU Octave")
    command = ["octave", "--no-gui", "--norc", "--eval", code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ["a.h5", "a.mat"])
def test_octaves_plain_data(tensorgate, tmp_path, name):
    values = """
        m = rand(3, 4); a = 1.5; f = single(m); g = single(2); b = true; bm = m > 0.5;
        s = 'hi'; d = "hi"; e = []; es = ''; i = int8(1); u = uint64(m); st.x.y = 1; sa(2).x = 1;
        c = {1, 'a', {2}, [], ""}; sp = sparse(m); spb = sparse(bm); di = eye(3); fi = find(bm);
    """
    octave(tmp_path, f"{values} save -hdf5 {name}")
    assert tensorgate.check(tmp_path / name) == ("ok", {"unreadable-tensor"})


@pytest.mark.parametrize("name", ["a.h5", "a.mat", "a"])
def test_octave_evaluates_a_handle(tensorgate, tmp_path, name):
    octave(tmp_path, f"c = {{1, @(x) x}}; save -hdf5 {name}")
    with h5py.File(tmp_path / name, "r+") as file:
        handle = file["c/value/_1/value"]
        del handle["fcn"]
        handle["fcn"] = np.array(b'{fputs(stdout, "evaluated"), @(x) x}{2}', "S60")
    assert octave(tmp_path, f"load {name}") == "evaluated"
    assert tensorgate.check(tmp_path / name)[0] == "unchecked"


@pytest.mark.parametrize("name", ["a.h5", "a.mat"])
@pytest.mark.parametrize("mark", [b"# ", b"%", b"#\t%-"])
def test_octave_finds_its_text_in_an_array(tensorgate, tmp_path, name, mark):
    def save(payload):
        with (tmp_path / name).open("wb") as file:
            np.save(file, np.frombuffer(payload, "u1"))

    handle = b'function handle\n@<anonymous>\n{fputs(stdout, "evaluated"), @(x) x}{2}\n\n'
    save(b"\n%sname: f\n%stype: %s" % (mark, mark, handle))
    assert octave(tmp_path, f"load {name}") == "evaluated"
    assert tensorgate.check(tmp_path / name)[0] == "unchecked"
    save(handle)
    assert tensorgate.check(tmp_path / name)[0] == "ok"


def test_shards_of_transformers(tensorgate, tmp_path):
    """The index has each variable's whole name, and the shard lacks its first step."""
    shards = {f"tf_bert/bert/{n}/kernel:0": f"tf_model-0000{n}-of-00002.h5" for n in (1, 2)}
    for name, shard in shards.items():
        with h5py.File(tmp_path / shard, "w") as file:
            file[name.partition("/")[2]] = numbers(3)
            file.attrs["layer_names"] = [name.partition("/")[2].encode()]
    index = tmp_path / "tf_model.h5.index.json"
    index.write_text(json.dumps({"metadata": {"total_size": 24}, "weight_map": shards}))
    assert_same(tensorgate, index, *(tmp_path / shard for shard in shards.values()))
    assert tensorgate.check(tmp_path, "--strict") == ("ok", set())


@pytest.mark.parametrize("package", ["keras", "tf_keras"])
def test_keras(tensorgate, tmp_path, package):
    keras = pytest.importorskip(package)
    layers = keras.layers
    model = keras.Sequential([keras.Input((3,)), layers.Dense(2), layers.BatchNormalization()])
    model.compile("adam", "mse")
    model.train_on_batch(numbers((2, 3)), numbers((2, 2)))
    model.save(tmp_path / "whole.h5")
    model.save_weights(str(tmp_path / "a.weights.h5"))
    assert_same(tensorgate, tmp_path / "whole.h5")
    assert_same(tensorgate, tmp_path / "a.weights.h5")
    if package == "keras":
        model = keras.Sequential([keras.Input((3,)), layers.Dense(2, dtype="bfloat16")])
        model.save_weights(tmp_path / "bf16.weights.h5")
        assert_same(tensorgate, tmp_path / "bf16.weights.h5")
    keras.Sequential([keras.Input((3,)), layers.Lambda(lambda x: x)]).save(tmp_path / "lambda.h5")
    assert tensorgate.check(tmp_path / "lambda.h5")[0] == "unsafe"


def virtual(file):
    layout = h5py.VirtualLayout((2,), "f4")
    layout[:] = h5py.VirtualSource("other.h5", "w", (2,))
    file.create_virtual_dataset("w", layout)


def with_options(**options):
    return lambda file: file.create_dataset("w", (4,), **({"dtype": "f4"} | options))


@pytest.mark.parametrize(
    ("write", "verdict", "rule"),
    [
        (lambda f: f.update(w=h5py.ExternalLink("other.h5", "w")), "unsafe", "hdf5-other-file"),
        (with_options(external="notes.txt"), "unsafe", "hdf5-other-file"),
        (virtual, "unsafe", "hdf5-other-file"),
        (with_options(compression=32001, allow_unknown_filter=True), "unsafe", "hdf5-plugin"),
        (lambda f: f.update({"a/b": f["/"]}), "invalid", "hdf5-cycle"),
        (with_options(compression="lzf"), "unchecked", "hdf5-feature"),
        (lambda f: f.create_group("g", track_order=True), "unchecked", "hdf5-feature"),
        (lambda f: f.attrs.update(r=f.ref), "unchecked", "hdf5-feature"),
        (lambda f: f.attrs.update(model_config=["{}"]), "unchecked", "hdf5-feature"),
        (with_options(dtype="f4,i4"), "unchecked", "unsupported-dtype"),
        (lambda f: f.update(s=h5py.SoftLink("/w")), "ok", "hdf5-soft-link"),
        (lambda f: f.update(s=["a", "bc"]), "ok", "unreadable-tensor"),
        (with_options(dtype=h5py.string_dtype(), chunks=(3,)), "ok", "unreadable-tensor"),
    ],
)
def test_findings(tensorgate, tmp_path, write, verdict, rule):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        write(file)
    assert tensorgate.check(tmp_path / "a.h5") == (verdict, {rule})


@pytest.mark.parametrize(
    "name", sorted(path.name for path in CORPUS.glob("ok.*.h5") if "types" not in path.name)
)
def test_seeds_read_as_in_h5py(tensorgate, name):
    assert_same(tensorgate, CORPUS / name)


def test_keras_2_takes_a_file_of_any_name(tensorgate, tmp_path):
    """The signature is at byte 512, within the one tensor of a safetensors file."""
    keras = pytest.importorskip("tf_keras")
    keras.Sequential([keras.Input((3,)), keras.layers.Lambda(lambda x: x)]).save(tmp_path / "a.h5")
    payload = b"\xff" * 400 + (tmp_path / "a.h5").read_bytes()
    entry = {"dtype": "U8", "shape": [len(payload)], "data_offsets": [0, len(payload)]}
    header = json.dumps({"w": entry}).encode().ljust(104)
    (tmp_path / "a.model").write_bytes(len(header).to_bytes(8, "little") + header + payload)
    assert isinstance(keras.models.load_model(tmp_path / "a.model").layers[0], keras.layers.Lambda)
    assert tensorgate.check(tmp_path / "a.model")[0] == "unsafe"


def test_first_member_of_a_tar_archive(tensorgate, tmp_path):
    """Its signature is at byte 512 too."""
    with tarfile.open(tmp_path / "a.tar", "w", format=tarfile.USTAR_FORMAT) as archive:
        archive.add(CORPUS / "ok.plain.h5", "a.h5")
    assert_same(tensorgate, tmp_path / "a.tar", CORPUS / "ok.plain.h5")
