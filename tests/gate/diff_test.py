import json

import numpy as np
import pytest
from gate import ONES, flipped, gguf, npz, run, safetensors, write


def diff(folder, a, b, *flags):
    return run("diff", "a", "b", *flags, cwd=write(folder, {"a": a, "b": b}))


def test_equal_across_formats_and_layouts(tmp_path):
    matrix = np.arange(300_000, dtype="f4").reshape(600, 500)
    stored = npz(np.savez_compressed, v=ONES.astype(">f4"), m=np.asfortranarray(matrix))
    done = diff(tmp_path, stored, safetensors(m=matrix, v=ONES))
    assert (done.returncode, done.stdout) == (0, "Equal: 2 of 2 tensors identical\n")
    assert run("convert", "a", "c.safetensors", cwd=tmp_path).returncode == 0
    assert run("diff", "a", "c.safetensors", cwd=tmp_path).returncode == 0


def test_every_kind_of_difference_is_named(tmp_path):
    a = safetensors(same=ONES, gone=ONES, dtype=ONES, shape=ONES, values=ONES)
    b = safetensors(
        same=ONES,
        new=ONES,
        dtype=ONES.astype("f2"),
        shape=ONES.reshape(2, 2),
        values=np.array([1, 1.5, 1, 0.75], "f4"),
    )
    done = diff(tmp_path, a, b)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "only in A  gone: F32 [4]",
        "differs    dtype: dtype F32 -> F16, equal values",
        "differs    shape: shape [4] -> [2, 2]",
        "differs    values: 2 of 4 elements, by up to 0.5",
        "only in B  new: F32 [4]",
        "Different: 1 of 6 tensors identical; largest absolute difference 0.5",
    ]
    assert diff(tmp_path, a, b, "--atol", "9").returncode == 1
    assert diff(tmp_path, a, b, "--quiet").stdout == ""


@pytest.mark.parametrize(
    ("a", "b", "largest"),
    [
        (np.array([1, 2], "f4"), np.array([1, 2.25], "f2"), 0.25),
        (np.array([0.0, np.nan, np.inf], "f4"), np.array([-0.0, -np.nan, np.inf], "f4"), 0),
        (np.array([2**62], "i8"), np.array([2**62 + 1], "i8"), 1),
        (np.array([2**63], "u8"), np.array([2**63 - 1], "i8"), 1),
        (np.array([-(2**63)], "i8"), np.array([2**63], "u8"), 2.0**64),
        (np.array([1 + 1j], "c8"), np.array([4 + 5j], "c8"), 5),
        (np.array([1 + 2j], "c8"), np.array([1], "f4"), 2),
        (np.zeros(300_001, "u1"), np.eye(1, 300_001, 300_000, "f8")[0], 1),
    ],
)
def test_the_largest_difference_is_exact(tmp_path, a, b, largest):
    files = safetensors(w=a), safetensors(w=b)
    done = diff(tmp_path, *files, "--json")
    assert (done.returncode, json.loads(done.stdout)["tensors"][0]["max_abs_difference"]) == (
        1,
        largest,
    )
    assert diff(tmp_path, *files, "--atol", largest).returncode == 0
    if largest:
        assert diff(tmp_path, *files, "--atol", largest * 0.99).returncode == 1


def test_nan_on_one_side_is_beyond_any_tolerance(tmp_path):
    assert (
        diff(tmp_path, safetensors(), safetensors(w=ONES * np.nan), "--atol", "1e300").returncode
        == 1
    )


def test_a_dequantized_conversion_is_proved_with_atol_zero(tmp_path):
    block = np.float16(0.5).tobytes() + bytes(range(32))
    files = (
        gguf(payload=block, ggml_type=8, elements=32),
        safetensors(w=np.arange(32, dtype="f4") / 2),
    )
    assert diff(tmp_path, *files).returncode == 1
    assert diff(tmp_path, *files, "--atol", "0").returncode == 0


LARGE = np.arange(100_000, dtype="f4")


@pytest.mark.parametrize(
    "bad",
    [
        safetensors()[:-1],
        b"",
        gguf(ggml_type=200),
        npz(w=LARGE).replace(LARGE[-4:].tobytes(), flipped(LARGE[-4:].tobytes())),
    ],
    ids=["truncated", "empty", "unknown dtype", "bad CRC"],
)
def test_trouble_is_neither_equal_nor_different(tmp_path, bad):
    assert diff(tmp_path, bad, bad).returncode == 2


@pytest.mark.parametrize("atol", ["-1", "nan", "x"])
def test_a_bad_tolerance_is_wrong_usage(tmp_path, atol):
    assert diff(tmp_path, safetensors(), safetensors(), f"--atol={atol}").returncode == 2
