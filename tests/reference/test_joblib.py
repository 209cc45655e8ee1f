"""joblib and skops files give the arrays that their own loaders give."""

import numpy as np
import pytest
from safetensors.numpy import load_file

joblib = pytest.importorskip("joblib")

GRID = np.arange(24, dtype=np.float32).reshape(4, 6)
RECORDS = np.array([(1, [2, 3]), (4, [5, 6])], [("a", "<i8"), ("b", ">f4", (2,))])
SAVED = {
    "plain": GRID,
    "fortran": GRID.T,
    "strided": GRID[::2, 1::3],
    "big_endian": GRID.astype(">i2"),
    "scalar": np.array(3.5),
    "empty": np.zeros((0, 3)),
    "long": np.arange(100_000),
    "records": RECORDS,
    "names": np.array(["cat", "dog"]),
    "objects": np.array([GRID, "text"], object),
}


def assert_converts(tensorgate, path, loaded):
    tensorgate.run("check", "--strict", path)
    tensorgate.run("convert", path, path.with_suffix(".safetensors"))
    expected = {name: array for name, array in loaded.items() if array.dtype.kind in "if"}
    expected |= {f"records.{field}": loaded["records"][field] for field in "ab"}
    expected["objects.0"] = loaded["objects"][0]
    converted = load_file(path.with_suffix(".safetensors"))
    assert converted.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(
            converted[name], array.astype(converted[name].dtype), strict=True
        )
        assert converted[name].dtype == array.dtype.newbyteorder("=")


@pytest.mark.parametrize("protocol", range(6))
@pytest.mark.parametrize("codec", [0, "zlib", "gzip", "bz2", "lzma", "xz", "lz4"])
def test_joblib(tensorgate, tmp_path, codec, protocol):
    path = tmp_path / "model.joblib"
    joblib.dump(SAVED, path, codec, protocol)
    assert_converts(tensorgate, path, joblib.load(path))


@pytest.mark.parametrize("compression", [0, 8])
def test_skops(tensorgate, tmp_path, compression):
    skops = pytest.importorskip("skops.io")
    path = tmp_path / "model.skops"
    skops.dump(SAVED, path, compression=compression)
    assert_converts(tensorgate, path, skops.load(path))
