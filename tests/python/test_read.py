import copy
import gc
import os
import pickle
import struct
import textwrap
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorgate
from numpy.testing import assert_array_equal


def assert_same(got, want):
    assert got.keys() == want.keys()
    for name in want:
        assert_array_equal(got[name], want[name], strict=True)


@pytest.mark.parametrize("spell", [str, lambda path: path])
def test_a_model_is_a_mapping_of_lazy_tensors(path, arrays, spell):
    with tensorgate.open(spell(path)) as model:
        assert isinstance(model, Mapping)
        assert (model.path, model.format) == (str(path), "safetensors")
        assert model.metadata == {"format": "pt"}
        assert model.report.ok
        assert (set(model), len(model)) == (set(arrays), 4)
        assert not any(name in model for name in ("other", 3, "\ud800"))
        weight = model["weight"]
        assert (weight.name, weight.dtype, weight.shape) == ("weight", "F32", (4, 5, 6))
        assert (weight.size, weight.nbytes, weight.readable) == (120, 480, True)
        assert bytes(weight.read()) == arrays["weight"].tobytes()
        assert_same({name: tensor.numpy() for name, tensor in model.items()}, arrays)
        with pytest.raises(KeyError):
            model["other"]
    with pytest.raises(tensorgate.UsageError, match="closed"):
        weight.read()


@pytest.mark.parametrize("export", [np.asarray, np.from_dlpack, tensorgate.Tensor.numpy])
def test_arrays_are_writable_views_that_outlive_the_model(path, arrays, export):
    with tensorgate.open(path) as model:
        loaded = {name: export(tensor) for name, tensor in model.items()}
    del model
    gc.collect()
    os.truncate(path, 0)
    assert_same(loaded, arrays)
    assert loaded["weight"].flags.writeable
    assert not loaded["weight"].flags.owndata


def test_mapping_is_on_request_and_private(path, arrays):
    before = path.read_bytes()
    assert not tensorgate.numpy.load_file(path)["weight"].base.mapped
    assert tensorgate.numpy.load_file(path, backend="mmap")["weight"].base.mapped
    mapped = tensorgate.numpy.load_file(path, mmap=True)
    assert mapped["weight"].base.mapped
    assert_same(mapped, arrays)
    mapped["weight"][:] = 7
    assert path.read_bytes() == before


def test_a_file_that_shrinks_is_an_error(path):
    with tensorgate.open(path) as model:
        os.truncate(path, 100)
        with pytest.raises(tensorgate.InvalidError, match="weight") as caught:
            model["weight"].numpy()
    assert caught.value.rule == "truncated"


@pytest.mark.parametrize("dtype", ["F16", "f16", "float16", np.float16, np.dtype("float16")])
def test_converts_while_reading(path, arrays, dtype):
    got = tensorgate.open(path)["weight"].numpy(dtype)
    assert_array_equal(got, arrays["weight"].astype(np.float16), strict=True)


def test_types_that_numpy_lacks_are_widened(raw_file):
    path = raw_file(
        {
            "bf16": ("BF16", [2], struct.pack("<2H", 0x3F80, 0xC000)),
            "f8": ("F8_E4M3", [2], b"\x38\xc0"),
            "f4": ("F4", [2], b"\xc2"),
        }
    )
    with pytest.warns(tensorgate.ModelWarning, match="ml_dtypes") as warned:
        loaded = tensorgate.numpy.load_file(path)
    assert [warning.filename for warning in warned] == [__file__] * 2
    assert_same(loaded, dict.fromkeys(["bf16", "f8", "f4"], np.array([1, -2], np.float32)))


def test_a_shape_beyond_numpy_is_an_error(raw_file):
    tensor = tensorgate.open(raw_file({"wide": ("U8", [0, 2**63], b"")}))["wide"]
    with pytest.raises(tensorgate.UsageError, match="wide"):
        tensor.numpy()
    with pytest.raises(BufferError):
        np.from_dlpack(tensor)


# Empty tensors part the others, which then need more mappings than a process should spend.
@pytest.mark.parametrize(
    ("mmap", "between", "expected"), [(False, [], 0), (True, [], 18003), (True, [0], 9003)]
)
def test_a_bulk_read_keeps_every_tensor_in_its_place(raw_file, mmap, between, expected):
    random = np.random.default_rng(1)
    sizes = [8, *between] * 9000 + [3 << 20, 0, 33 << 20] + [*between, 16] * 9000 + [5000]
    contents = {f"t{index}": random.bytes(size) for index, size in enumerate(sizes)}
    path = raw_file({name: ("U8", [len(data)], data) for name, data in contents.items()})
    loaded = tensorgate.numpy.load_file(path, mmap=mmap, threads=3)
    assert all(loaded[name].tobytes() == data for name, data in contents.items())
    mapped = sum(array.base.mapped for array in loaded.values())
    assert mapped == expected


def test_threads_share_a_model(path, arrays):
    with tensorgate.open(path) as model, ThreadPoolExecutor(4) as pool:
        for loaded in pool.map(lambda _: model.numpy(), range(40)):
            assert_same(loaded, arrays)


def test_bytes_in_memory(path, arrays):
    model = tensorgate.open_bytes(bytearray(path.read_bytes()))
    gc.collect()
    assert_same(model.numpy(), arrays)
    assert_same(tensorgate.numpy.load(path.read_bytes()), arrays)
    with pytest.raises(tensorgate.InvalidError):
        tensorgate.open_bytes(b"")


@pytest.mark.filterwarnings("ignore::tensorgate.ModelWarning")
@pytest.mark.parametrize(
    "seed",
    ["gguf/ok.quantized_types.gguf", "onnx/ok.raw.onnx", "torch/ok.views.pt", "torch/ok.tar.pth"],
)
def test_load_file_agrees_with_convert(corpus, tmp_path, seed):
    copy = tmp_path / "copy.safetensors"
    loaded = tensorgate.numpy.load_file(corpus / seed)
    skipped = tensorgate.convert(corpus / seed, copy, skip_unreadable=True, sync=False)
    assert len(loaded) > len(skipped)
    assert_same(
        tensorgate.numpy.load_file(copy), {n: loaded[n] for n in loaded if n not in skipped}
    )


def test_loading_everything_never_drops_a_tensor(corpus):
    with pytest.raises(tensorgate.UncheckedError) as caught:
        tensorgate.numpy.load_file(corpus / "gguf/unsupported-dtype.fork.gguf")
    assert caught.value.rule == "unsupported-dtype"
    with pytest.raises(tensorgate.UncheckedError) as caught:
        tensorgate.numpy.load_file(corpus / "torch/unreadable-tensor.composites.pt")
    assert caught.value.rule == "unreadable-tensor"


def test_an_unsafe_checkpoint_loads_with_a_warning(tmp_path):
    (tmp_path / "a.pkl").write_bytes(pickle.dumps({"w": np.ones(2), "call": textwrap.dedent}))
    with pytest.warns(tensorgate.ModelWarning, match="unsafe.*allow_globals="):
        assert tensorgate.numpy.load_file(tmp_path / "a.pkl")


def test_safe_open(path, arrays, raw_file):
    with tensorgate.safe_open(path, framework="np") as file:
        assert file.keys() == ["bias", "empty", "flag", "weight"]
        assert file.offset_keys() == ["bias", "weight", "empty", "flag"]
        assert file.metadata() == {"format": "pt"}
        assert_same({name: file.get_tensor(name) for name in arrays}, arrays)
        part = file.get_slice("weight")
        assert (part.get_shape(), part.get_dtype()) == ([4, 5, 6], "F32")
    assert tensorgate.safe_open(raw_file({}), "np").metadata() is None
    with pytest.raises(tensorgate.UsageError, match="framework"):
        tensorgate.safe_open(path, "tf")


def test_safe_open_gives_metadata_as_text(corpus):
    seed = corpus / "gguf/ok.every_value.gguf"
    assert {int, list} <= set(map(type, tensorgate.open(seed).metadata.values()))
    assert set(map(type, tensorgate.safe_open(seed, "np").metadata().values())) == {str}


AXIS_INDICES = [0, -1, np.int64(2), None, *np.s_[:, 1:3, ::2, ::-1, 3:0:-2, 2:2, 9:, -9::-1, ::99]]


def test_slices_equal_numpy(path, arrays):
    weight, part = arrays["weight"], tensorgate.safe_open(path, "np").get_slice("weight")
    indices = [(), ..., [0, 2], True, (np.array([1]), 2), (1, 2, 3), *AXIS_INDICES]
    for a in AXIS_INDICES:
        indices += [index for b in AXIS_INDICES for index in ((a, b), (a, ..., b), (..., a, b))]
    for index in indices:
        assert_array_equal(part[index], weight[index], strict=True, err_msg=repr(index))
    for index in (4, -5, (0, 0, 0, 0), (..., ...)):
        with pytest.raises(IndexError):
            part[index]


def test_a_slice_reads_only_its_part(path, arrays):
    part = tensorgate.safe_open(path, "np").get_slice("weight")
    os.truncate(path, path.stat().st_size - 200)
    assert_array_equal(part[:2], arrays["weight"][:2])
    with pytest.raises(tensorgate.InvalidError):
        part[:]


def test_slices_of_quantized_tensors(corpus):
    file = tensorgate.safe_open(corpus / "gguf/ok.quantized_types.gguf", "np")
    for name, whole in file.get_tensors().items():
        for index in np.s_[-1, 1:, ::2], np.s_[..., 3:9], -1, np.s_[1:], np.s_[::-2]:
            if not isinstance(index, tuple) or len(index) <= whole.ndim:
                assert_array_equal(file.get_slice(name)[index], whole[index])


@pytest.mark.filterwarnings("ignore::tensorgate.ModelWarning")
def test_every_seed_loads_or_raises_one_of_our_errors(corpus):
    loaded = []
    for seed in corpus.glob("*/*.*"):
        try:
            with tensorgate.open(seed) as model:
                assert isinstance(model.metadata, dict)
                assert list(model.numpy()) == list(model)
                loaded.append(model.format)
        except tensorgate.Error as error:
            assert error.rule or "beyond the framework" in str(error), seed
    assert {"safetensors", "gguf", "onnx"} < set(loaded)


def test_listed_tensors_are_like_those_that_are_looked_up(path):
    model = tensorgate.open(path)
    for name, tensor in model.items():
        for each in (tensor, copy.copy(tensor)):
            assert type(each) is tensorgate.Tensor
            assert repr(each) == repr(model[name])
    listed = list(model.values())
    expected = [bytes(model[name].read()) for name in model]
    del model, tensor, each
    assert [bytes(tensor.read()) for tensor in listed] == expected
