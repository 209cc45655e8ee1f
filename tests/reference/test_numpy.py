"""NumPy files against np.load, and ZIP archives as Info-ZIP writes them."""

import json
import random
import subprocess
import zipfile

import numpy as np
import pytest
import safetensors

DTYPES = {
    "b1": "BOOL",
    "i1": "I8",
    "u1": "U8",
    "i2": "I16",
    "u2": "U16",
    "i4": "I32",
    "u4": "U32",
    "i8": "I64",
    "u8": "U64",
    "f2": "F16",
    "f4": "F32",
    "f8": "F64",
    "c8": "C64",
    "c16": "C128",
}


def random_array(rng):
    dtype = np.dtype(rng.choice("<>") + rng.choice(list(DTYPES)))
    shape = [rng.choice([0, 1, 2, 2, 3, 3, 5, 17]) for _ in range(rng.randrange(5))]
    data = rng.randbytes(int(np.prod(shape)) * dtype.itemsize)
    array = np.frombuffer(data, dtype) if dtype.kind != "b" else np.frombuffer(data, "u1") > 127
    return array.reshape(shape, order=rng.choice("CF"))


def assert_same(tensorgate, path, arrays):
    listed = tensorgate.tensors(path)
    assert list(listed) == list(arrays)
    for name, array in arrays.items():
        assert listed[name]["dtype"] == DTYPES[array.dtype.str[1:]]
        assert listed[name]["shape"] == list(array.shape)
        native = array.byteswap() if array.dtype.byteorder == ">" else array
        assert tensorgate.run("extract", path, name) == native.tobytes(), (path, name)


def converted_metadata(tensorgate, path, destination):
    tensorgate.run("convert", path, destination)
    with safetensors.safe_open(destination, "np") as file:
        return file.metadata()


def test_random_npy_files(tensorgate, tmp_path):
    for seed in range(300):
        rng = random.Random(seed)
        path = tmp_path / f"{seed}.npy"
        with path.open("wb") as file:
            np.lib.format.write_array(file, random_array(rng), version=(rng.randint(1, 3), 0))
        assert_same(tensorgate, path, {"tensor": np.load(path)})


def test_random_npz_files(tensorgate, tmp_path):
    names = ["arr_0", "w", "W", "layer/kernel:0", "/root", "é层", "a b", "a.npy.x", "a\\b"]
    for seed in range(100):
        rng = random.Random(seed)
        path = tmp_path / f"{seed}.npz"
        arrays = {name: random_array(rng) for name in rng.sample(names, rng.randrange(5))}
        rng.choice([np.savez, np.savez_compressed])(path, **arrays)
        assert tensorgate.check(path)["findings"] == []
        with np.load(path) as loaded:
            assert_same(tensorgate, path, dict(loaded))


def test_large_fortran_array(tensorgate, tmp_path):
    array = np.arange(3_000_000, dtype=">i4").reshape((100, 300, 100), order="F")
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", tensor=array)
    for name in ("a.npy", "a.npz"):
        assert_same(tensorgate, tmp_path / name, {"tensor": array})


def test_more_members_than_a_classic_zip_counts(tensorgate, tmp_path):
    np.savez(tmp_path / "a.npz", *np.arange(66_000))
    assert tensorgate.check(tmp_path / "a.npz")["findings"] == []
    assert len(tensorgate.tensors(tmp_path / "a.npz")) == 66_000


@pytest.mark.parametrize("flags", ["-0", "-9", "-fz", "-fd", "-X -D"])
@pytest.mark.parametrize("piped", [False, True])
def test_info_zip(tensorgate, tmp_path, flags, piped):
    (tmp_path / "d").mkdir()
    np.save(tmp_path / "d/a.npy", np.arange(1000))
    np.save(tmp_path / "d/é.npy", np.zeros(0))
    path = tmp_path / "a.npz"
    command = ["zip", "-qr", *flags.split(), "-" if piped else path, "d"]
    done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True)
    if piped:
        path.write_bytes(done.stdout)
    try:
        with np.load(path) as loaded:
            # Python takes the UTF-8 names of Info-ZIP for code page 437.
            arrays = {name.replace("├⌐", "é"): loaded[name] for name in loaded if name != "d/"}
    except (zipfile.BadZipFile, OSError, ValueError):
        pytest.skip("NumPy cannot read what this zip writes")
    assert tensorgate.check(path)["findings"] == []
    assert_same(tensorgate, path, arrays)


def test_arrays_inside_objects(tensorgate, tmp_path):
    weight = np.arange(60_000, dtype="f4").reshape(200, 300)
    value = {"w": [weight], "names": ["a", b"b"], "step": np.int64(3)}
    np.save(tmp_path / "a.npy", value)
    np.savez(tmp_path / "a.npz", tensor=value)
    np.savez_compressed(tmp_path / "b.npz", tensor=value)
    for path in tmp_path.iterdir():
        assert tensorgate.check(path)["verdict"] == "ok"
        assert tensorgate.run("extract", path, "tensor.0.w.0") == weight.tobytes()
        metadata = converted_metadata(tensorgate, path, tmp_path.parent / "objects.safetensors")
        assert json.loads(metadata["tensor"]) == [{"names": ["a", "b"], "step": 3}]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_strings_become_metadata(tensorgate, tmp_path, save):
    grid = np.array([["a", "é层", ""], ["b\0c", "😀", "long enough"]])
    strings = {
        "grid": grid,
        "fortran": np.asfortranarray(grid).astype(">U11"),
        "vocabulary": np.arange(100_000).astype("U9"),
        "none": np.zeros((2, 0), "U1"),
    }
    path = tmp_path / "a.npz"
    save(path, w=np.ones(2), name=np.array("net"), raw=np.array([b"a", b"\xff"]), **strings)
    assert tensorgate.check(path)["findings"] == []
    assert list(tensorgate.tensors(path)) == ["w"]
    metadata = converted_metadata(tensorgate, path, tmp_path / "a.safetensors")
    assert (metadata["name"], json.loads(metadata["raw"])) == ("net", ["a", "\\xff"])
    for name, array in strings.items():
        assert json.loads(metadata[name]) == array.tolist(), name


def test_random_record_arrays(tensorgate, tmp_path):
    def random_dtype(rng, depth):
        if depth == 0 or (depth < 3 and rng.random() < 0.3):
            names = rng.sample(["a", "b", "é", ("title", "c")], rng.randint(1, 3))
            shapes = [(), (), (2,), (1, 3)]
            fields = [(name, random_dtype(rng, depth + 1), rng.choice(shapes)) for name in names]
            return np.dtype(fields, align=rng.random() < 0.5)
        return np.dtype(rng.choice("<>") + rng.choice(list(DTYPES)[1:]))

    def fields(name, array):
        if array.dtype.names is None:
            return {name: array}
        inner = (fields(f"{name}.{key}", array[key]) for key in array.dtype.names)
        return {key: value for each in inner for key, value in each.items()}

    for seed in range(60):
        rng = random.Random(seed)
        dtype, shape = random_dtype(rng, 0), rng.choice([(), (0,), (5,), (3, 4)])
        array = np.frombuffer(rng.randbytes(int(np.prod(shape)) * dtype.itemsize), dtype)
        path = tmp_path / f"{seed}.npz"
        rng.choice([np.savez, np.savez_compressed])(
            path, r=array.reshape(shape, order=rng.choice("CF"))
        )
        assert tensorgate.check(path)["findings"] == []
        with np.load(path) as loaded:
            assert_same(tensorgate, path, fields("r", loaded["r"]))
