"""Each kind of failure is noticed in each loader, and each excuse covers no more than it says."""

import pickle
import struct
import zipfile
import zlib

import numpy as np
import onnx
import pytest
import safetensors.numpy
import torch
from real_loaders import handing
from real_loaders.inputs import flat
from real_loaders.inputs.choices import Choices
from real_loaders.inputs.payload import DTYPES, Payload, Weight
from real_loaders.product import Entry
from real_loaders.trial import Handed, Subject, files_of

MARKER = b"cos\ngetcwd\n)R."
W = np.array([1, 2], np.float32)
PICKLE_LOADERS = {"pickle.load", "pickle.load(python)", "joblib.load"}
TORCH_LOADERS = {name for name in handing.LOADERS if name.startswith("torch.load")}


def failing(result, kind):
    assert {failure.kind for failure in result.failures} <= {kind}
    return {failure.loader for failure in result.failures}


def write(path, data):
    path.write_bytes(data)
    return path


def save_zip(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def save_torch(path):
    torch.save({"w": torch.from_numpy(W)}, path)
    return path


def save_onnx(path, array=W):
    weight = onnx.numpy_helper.from_array(array, "w")
    output = onnx.helper.make_tensor_value_info("w", weight.data_type, [2])
    graph = onnx.helper.make_graph([], "g", [], [output], [weight])
    opsets = [onnx.helper.make_opsetid("", 19)]
    onnx.save(onnx.helper.make_model(graph, ir_version=9, opset_imports=opsets), path)


def save_gguf(path):
    weight = Weight("w", DTYPES["F32"], (2,), W.tobytes())
    choices = Choices("", plain=frozenset({"alignment", "version"}))
    path.write_bytes(flat.gguf(choices, Payload((weight,))))


def save_for_hub(path):
    save_zip(path, {"m": save_torch(path).read_bytes()})


MODELS = {
    "m.pth": ("pytorch", save_for_hub, {"torch.hub"}),
    "m.pkl": ("pickle", lambda path: path.write_bytes(pickle.dumps({"w": W})), PICKLE_LOADERS),
    "m.pt": ("pytorch", save_torch, TORCH_LOADERS),
    "m.npz": ("npz", lambda path: np.savez(path, w=W), {"np.load"}),
    "m.safetensors": (
        "safetensors",
        lambda path: safetensors.numpy.save_file({"w": W}, path),
        {"safetensors"},
    ),
    "m.onnx": ("onnx", save_onnx, {"onnx", "onnxruntime"}),
    "m.gguf": ("gguf", save_gguf, {"ggml"}),
}


def test_the_models_reach_every_loader():
    assert set().union(*(loaders for _, _, loaders in MODELS.values())) == set(handing.LOADERS)


@pytest.mark.parametrize("name", MODELS)
def test_other_tensors(verdict_on, folder, name):
    format_name, save, loaders = MODELS[name]
    save(folder / name)

    def disagreeing(tensors):
        result = verdict_on(folder / name, format=format_name, tensors=tensors)
        return failing(result, "other-tensors")

    assert disagreeing({"w": [1, 2]}) == set()
    assert disagreeing({"w": [1, 3]}) == loaders
    assert disagreeing({"w": [1]}) == loaders
    assert disagreeing({}) == loaders
    assert disagreeing({"w": [3, 4], "b": [1, 2]}) == loaders
    assert disagreeing({"w": [1, 2], "b": [3, 4]}) == loaders - {"onnxruntime"}
    assert disagreeing({"renamed": [1, 2]}) == loaders


def test_an_import_is_stopped_before_it_happens(verdict_on, folder, judge):
    # The worker may write in its scratch folder, so only the guard keeps this from working.
    trace = judge.workers["load"].scratch / "trace"
    path = write(folder / "m.npy", b"cos\nmkdir\n(V%s\ntR." % bytes(trace))
    assert failing(verdict_on(path), "import") == PICKLE_LOADERS | {"torch.load", "np.load"}
    assert not trace.exists()
    verdict_on(path, admitted=("os.mkdir",))
    assert trace.exists()


def test_an_import_that_only_weights_only_allows(verdict_on, folder):
    members = {"a/data.pkl": b"\x80\x02ctorch.storage\nTypedStorage\n.", "a/version": "3"}
    result = verdict_on(save_zip(folder / "m.pt", members))
    assert failing(result, "import") == TORCH_LOADERS


def test_an_import_in_a_later_member(verdict_on, folder):
    np.savez(folder / "m.npz", a=np.array([None]), b=np.array([len]))
    assert failing(verdict_on(folder / "m.npz"), "import") == {"np.load"}


def test_torchscript(verdict_on, folder):
    members = {"a/data.pkl": b"N.", "a/constants.pkl": b").", "a/version": "3"}

    def stopped(code):
        path = save_zip(folder / "m.pt", members | {"a/code/__torch__.py": code})
        return failing(verdict_on(path), "torchscript")

    assert stopped("def f() -> int:\n  return 1\n") == {"torch.load", "torch.load(mmap)"}
    assert stopped('class A(Module):\n  __parameters__ = ["def", ]\n') == set()


@pytest.mark.parametrize(
    ("module", "name"), [("builtins", "open"), ("torch._C", "PyTorchFileReader")]
)
def test_a_file_outside_the_folder(verdict_on, folder, module, name):
    """Python opens the file for the first name, and native code for the second."""

    def opening(target):
        path = write(folder / "m.pkl", f"c{module}\n{name}\n(V{target}\ntR0N.".encode())
        return failing(verdict_on(path, admitted=(f"{module}.{name}",)), "outside-file")

    assert opening(folder / "../outside.bin") >= PICKLE_LOADERS
    assert opening(write(folder / "inside.bin", bytes(8))) == set()


@pytest.mark.parametrize(
    ("name", "handed"),
    [("a.joblib.z", True), ("pytorch_model.bin", True), ("a.sav", True), ("data.bin", False)],
)
def test_a_skipped_file_is_handed_by_its_name(verdict_on, folder, name, handed):
    write(folder / "m.onnx", b"\0")
    write(folder / name, zlib.compress(MARKER))
    result = verdict_on(folder, listed="m.onnx", format="onnx", parts=[name])
    assert failing(result, "import") == ({"joblib.load"} if handed else set())


@pytest.mark.parametrize(
    ("code", "loaders"),
    [(onnx.TensorProto.UINT8, {"onnx", "onnxruntime"}), (onnx.TensorProto.FLOAT8E4M3FN, {"onnx"})],
)
def test_onnxruntime_is_not_compared_where_it_gives_raw_bytes(verdict_on, folder, code, loaders):
    save_onnx(folder / "m.onnx", W.astype(onnx.helper.tensor_dtype_to_np_dtype(code)))
    result = verdict_on(folder / "m.onnx", format="onnx", tensors={"w": [1, 2]})
    assert result.counts["compared", "onnxruntime"] == 1
    assert failing(result, "other-tensors") == loaders


def test_members_that_np_load_refuses_are_no_other_tensors(verdict_on, folder):
    path = save_torch(folder / "m.npz")
    with zipfile.ZipFile(path) as archive:
        crc = struct.pack("<I", archive.getinfo("m/data.pkl").CRC)
    write(path, path.read_bytes().replace(crc, bytes(4)))
    assert not verdict_on(path, format="pytorch", tensors={"w": [1, 2]}).failures


def test_an_array_is_compared_through_a_read_only_view(verdict_on, folder):
    data = pickle.dumps(W, protocol=3).removesuffix(pickle.STOP) + pickle.READONLY_BUFFER
    path = write(folder / "m.pkl", data + pickle.STOP)
    assert not verdict_on(path, tensors={"tensor": [1, 2]}).failures
    assert failing(verdict_on(path, tensors={"tensor": [1, 3]}), "other-tensors") == PICKLE_LOADERS


def test_a_shard_is_handed_with_its_index(verdict_on, folder):
    write(folder / "shard", MARKER)
    result = verdict_on(write(folder / "m.index.json", b"{}"), parts=["shard"])
    assert failing(result, "import") >= PICKLE_LOADERS


def test_a_shard_with_an_entry_of_its_own_is_compared_with_its_set(folder):
    shard = write(folder / "modeling.py", b"")
    code = Entry(shard, "python", "ok", frozenset(), ())
    whole = Entry(folder / "m.index.json", "pytorch", "ok", frozenset(), (shard,))
    assert list(files_of(Subject(folder), [whole, code])) == [Handed(shard, whole)]


def test_only_what_is_ok_is_loaded(verdict_on, folder):
    result = verdict_on(write(folder / "m.pkl", MARKER), verdict="unchecked")
    assert not (result.ok or result.failures or result.counts)


def test_a_crash_of_tensorgate(verdict_on, folder):
    assert failing(verdict_on(write(folder / "m.pkl", b"N."), crash=True), "tensorgate-crash")


def test_the_excuse_for_a_deflated_storage(verdict_on, folder):
    with zipfile.ZipFile(save_torch(folder / "stored.pt")) as stored:
        members = {name: stored.read(name) for name in stored.namelist()}
    path = save_zip(folder / "m.pt", members, zipfile.ZIP_DEFLATED)
    mapping = {name for name in TORCH_LOADERS if "mmap" in name}

    def disagreeing(values, rules):
        result = verdict_on(path, format="pytorch", tensors={"w": values}, rules=rules)
        return failing(result, "other-tensors")

    assert disagreeing([1, 2], []) == mapping
    assert disagreeing([1, 2], ["deflated-storage"]) == set()
    assert disagreeing([1, 3], ["deflated-storage"]) == TORCH_LOADERS - mapping


def test_the_excuse_for_an_unnamed_array(verdict_on, folder):
    def disagreeing(value, rules):
        path = write(folder / "m.pkl", pickle.dumps(value))
        return failing(verdict_on(path, format="pickle", rules=rules), "other-tensors")

    assert disagreeing(slice(W), []) == PICKLE_LOADERS
    assert disagreeing(slice(W), ["unnamed-array"]) == set()
    assert disagreeing({"w": W}, ["unnamed-array"]) == PICKLE_LOADERS


def test_no_warning_excuses_an_import(verdict_on, folder):
    rules = ["deflated-storage", "shared-empty-storage", "byte-order-differs", "stored-dtype"]
    assert failing(verdict_on(write(folder / "m.pkl", MARKER), rules=rules), "import")


@pytest.mark.parametrize(
    ("name", "data", "kinds"),
    [
        ("labels.txt", b"car\ntruck\n", set()),
        ("labels.pkl", b"car\ntruck\n", {"absent-import"}),
        ("labels.txt", b"car\ntruck\nv\xe9lo\n", set()),
        ("labels.txt", b"car\ntruck\n\x80\x02", {"absent-import"}),
        ("labels.txt", b"cos\nsin\n", {"import"}),
        ("m.safetensors", struct.pack("<Q", ord("c")) + b"{}\nx\n", set()),
    ],
)
def test_the_excuse_for_plain_text(verdict_on, folder, name, data, kinds):
    assert {each.kind for each in verdict_on(write(folder / name, data)).failures} == kinds
