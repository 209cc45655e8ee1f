import collections
import concurrent.futures
import copy
import gzip
import inspect
import io
import mmap
import multiprocessing
import os
import pickle
import warnings
import zipfile
from pickle import load as imported_before

import joblib
import numpy as np
import pytest
import tensorgate
import torch
import torch.distributed.checkpoint as distributed
from tensorgate._guard import admission, loaders

CALLS_MARKER = b"\x80\x02cmarker\nmark\n)R."


def in_checkpoint(payload):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("m/data.pkl", payload)
        archive.writestr("m/version", "3\n")
    return packed.getvalue()


def in_array(payload):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|O", "fortran_order": False, "shape": ()}
    )
    return header.getvalue() + payload


def with_open(load):
    def loader(path):
        with open(path, "rb") as file:
            return load(file)

    return loader


LOADERS = {
    "pickle": (with_open(lambda file: pickle.load(file)), bytes),
    "pickle, imported before": (with_open(lambda file: imported_before(file)), bytes),
    "pickle in Python": (with_open(pickle._load), bytes),
    "torch": (lambda path: torch.load(path, weights_only=False), in_checkpoint),
    "torch, mapped": (
        lambda path: torch.load(f=path, weights_only=False, mmap=True),
        in_checkpoint,
    ),
    "torch, a file": (with_open(lambda file: torch.load(file, weights_only=False)), bytes),
    "joblib": (joblib.load, gzip.compress),
    "numpy": (lambda path: np.load(path, allow_pickle=True), in_array),
    "numpy, a pickle": (lambda path: np.load(path, "r", allow_pickle=True), bytes),
}


def attempt(load, path):
    """A file that calls the marker need not go on to be a valid one."""
    try:
        load(path)
    except (RuntimeError, EOFError, ValueError) as error:
        assert not isinstance(error, tensorgate.Error)


@pytest.mark.parametrize("name", LOADERS)
def test_code_runs_without_the_guard_and_not_under_it(name, marker, tmp_path):
    load, pack = LOADERS[name]
    path = tmp_path / "weights.txt"
    path.write_bytes(pack(CALLS_MARKER))
    with tensorgate.guard(), pytest.raises(tensorgate.UnsafeError) as caught:
        load(path)
    assert not marker.calls
    assert str(path) in str(caught.value)
    assert "allow_globals=['marker.mark']" in str(caught.value)
    assert caught.value.rule == "pickle-global"
    attempt(load, path)
    assert len(marker.calls) == 1


@pytest.mark.parametrize("name", LOADERS)
def test_the_loader_gets_the_bytes_that_were_checked(name, marker, tmp_path, monkeypatch):
    load, pack = LOADERS[name]
    path = tmp_path / "model"
    path.write_bytes(pack(b"\x80\x02cmarker\nConfig\n)\x81."))
    check = admission.check

    def check_and_rewrite(*arguments, **keywords):
        report = check(*arguments, **keywords)
        if not keywords.get("quick"):
            path.write_bytes(pack(CALLS_MARKER))
        return report

    monkeypatch.setattr(admission, "check", check_and_rewrite)
    with tensorgate.guard(allow_globals="marker.Config"):
        attempt(load, path)
    assert path.read_bytes() == pack(CALLS_MARKER)
    assert not marker.calls


@pytest.mark.parametrize("name", LOADERS)
def test_logging_only(name, marker, tmp_path, caplog):
    load, pack = LOADERS[name]
    (tmp_path / "model").write_bytes(pack(CALLS_MARKER))
    with tensorgate.guard(log_only=True):
        attempt(load, tmp_path / "model")
    assert len(marker.calls) == 1
    assert "marker.mark" in caplog.messages[0]


def test_admitted_classes_and_modules_come_back_as_themselves(marker, tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.ReLU())
    torch.save({"model": model, "config": marker.Config()}, tmp_path / "m.pt")
    with tensorgate.guard(allow_globals=["marker.Config"]):
        saved = torch.load(tmp_path / "m.pt", weights_only=False)
        with pytest.raises(pickle.UnpicklingError, match="Weights only"):
            torch.load(tmp_path / "m.pt")
        with (
            tensorgate.guard(allow_globals=["marker.Config"], profiles=False),
            pytest.raises(tensorgate.UnsafeError),
        ):
            torch.load(tmp_path / "m.pt", weights_only=False)
    assert type(saved["config"]) is marker.Config
    assert torch.equal(saved["model"](torch.ones(3)), model(torch.ones(3)))


def described(value):
    if isinstance(value, torch.Tensor):
        layout = (value.stride(), value.storage_offset()) if value.layout == torch.strided else ()
        return type(value), value.dtype, value.shape, value.requires_grad, layout, repr(value)
    if isinstance(value, dict):
        return (
            type(value),
            getattr(value, "_metadata", None),
            [(k, described(v)) for k, v in value.items()],
        )
    return type(value), repr(value)


BASE = torch.arange(12.0)
SAVED = {
    "state": (torch.nn.BatchNorm1d(2).state_dict(), True),
    "views": (
        {"a": BASE[2:8].view(2, 3).T, "b": BASE, "p": torch.nn.Parameter(BASE.bfloat16())},
        True,
    ),
    "values": ({"epoch": 3, "rates": [0.1, None], "pair": (True, "é")}, True),
    "storage": (BASE.storage(), False),
    "empty": (torch.zeros(0, 3), False),
    "sparse": (BASE.to_sparse(), False),
    "counter": (collections.Counter("aa"), False),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("is_zip", [True, False])
@pytest.mark.filterwarnings("ignore:TypedStorage")
def test_torch_load_gives_the_same_by_either_route(name, is_zip, tmp_path, monkeypatch):
    value, is_ours = SAVED[name]
    torch.save(value, tmp_path / "m.pt", _use_new_zipfile_serialization=is_zip)
    want = described(torch.load(tmp_path / "m.pt"))
    copies, snapshot_of = [], loaders.snapshot_of
    monkeypatch.setattr(
        loaders, "snapshot_of", lambda *each: copies.append(1) or snapshot_of(*each)
    )
    with tensorgate.guard():
        assert described(torch.load(tmp_path / "m.pt")) == want
    assert len(copies) == (0 if is_ours and is_zip else 1)


def test_devices_are_left_to_torch(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:77")
        torch.save(BASE, tmp_path / "m.pt")
    with tensorgate.guard():
        with pytest.raises(RuntimeError, match="CUDA"):
            torch.load(tmp_path / "m.pt")
        assert torch.equal(torch.load(tmp_path / "m.pt", map_location="cpu"), BASE)
        assert torch.load(tmp_path / "m.pt", map_location="meta").is_meta


def test_damage_and_absence(tmp_path):
    torch.save(torch.full([99], 7, dtype=torch.uint8), tmp_path / "m.pt")
    (tmp_path / "m.pt").write_bytes((tmp_path / "m.pt").read_bytes().replace(b"\7" * 99, bytes(99)))
    with tensorgate.guard():
        with pytest.raises(tensorgate.InvalidError, match="bad-crc"):
            torch.load(tmp_path / "m.pt")
        for load in (torch.load, joblib.load, np.load):
            with pytest.raises(FileNotFoundError):
                load(tmp_path / "absent")
        with pytest.raises(FileNotFoundError):
            np.load(tmp_path / "absent", "r")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_torchscript_with_methods_is_refused(tmp_path):
    torch.jit.trace(torch.nn.ReLU(), BASE).save(tmp_path / "script.pt")
    tensorgate.save_safetensors({"w": BASE}, tmp_path / "other.safetensors")
    with tensorgate.guard():
        with pytest.raises(tensorgate.UnsafeError, match="TorchScript"):
            torch.jit.load(tmp_path / "script.pt")
        with pytest.raises(tensorgate.UncheckedError, match="format is safetensors"):
            torch.jit.load(tmp_path / "other.safetensors")


VALUES = [{"a": 1}, None, 7, "text", [1.5] * 3, b"\xff" * 999, np.arange(3).tolist()]


@pytest.mark.parametrize("protocol", range(6))
def test_pickles_one_after_another(protocol):
    data = b"".join(pickle.dumps(each, protocol) for each in VALUES)
    for stream in (io.BytesIO(data), gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(data)))):
        with tensorgate.guard():
            assert [pickle.load(stream) for _ in VALUES] == VALUES
            with pytest.raises(EOFError):
                pickle.load(stream)


def test_a_pipe_is_read_no_further_than_its_pickle(marker):
    reader, writer = os.pipe()
    os.write(writer, pickle.dumps([1]) + CALLS_MARKER)
    with os.fdopen(reader, "rb") as pipe, tensorgate.guard():
        assert pickle.load(pipe) == [1]
        with pytest.raises(tensorgate.UnsafeError):
            pickle.load(pipe)
    os.close(writer)


def test_numpy_and_joblib(tmp_path):
    array = np.arange(6.0)
    np.savez(tmp_path / "a.npz", x=array, names=np.array(["a", None]))
    with (tmp_path / "two.npy").open("wb") as file:
        np.save(file, array)
        np.save(file, array + 1)
    np.save(tmp_path / "a.npy", array)
    joblib.dump({"x": array}, tmp_path / "a.z", compress=3)
    with tensorgate.guard(), warnings.catch_warnings(action="error"):
        lazy = np.load(tmp_path / "a.npz", allow_pickle=True)
        (tmp_path / "a.npz").write_bytes(b"")
        assert (lazy["x"].tolist(), lazy["names"].tolist()) == (array.tolist(), ["a", None])
        with (tmp_path / "two.npy").open("rb") as file:
            assert [np.load(file)[0], np.load(file)[0]] == [0, 1]
        np.load(tmp_path / "a.npy", "r+")[0] = 9
        assert np.load(tmp_path / "a.npy")[0] == 9
        assert np.array_equal(joblib.load(tmp_path / "a.z", "r")["x"], array)
        with pytest.raises(tensorgate.UsageError, match="would be lost"):
            joblib.load(tmp_path / "a.z", "r+")


@pytest.mark.filterwarnings("ignore:torch.distributed is")
def test_a_distributed_checkpoint(tmp_path):
    distributed.save({"w": BASE, "step": 4}, checkpoint_id=tmp_path)
    state = {"w": torch.zeros(12), "step": 0}
    with tensorgate.guard():
        distributed.load(state, checkpoint_id=tmp_path)
    assert (state["w"].tolist(), state["step"]) == (BASE.tolist(), 4)
    tensorgate.lock(tmp_path, tmp_path.with_suffix(".lock"))
    with tensorgate.guard(lock=tmp_path.with_suffix(".lock")):
        distributed.load(state, checkpoint_id=tmp_path)
    (data,) = tmp_path.glob("*.distcp")
    data.symlink_to(data.rename(tmp_path.with_suffix(".outside")))
    with tensorgate.guard(), pytest.raises(tensorgate.UnsafeError, match="link-escapes"):
        distributed.FileSystemReader(tmp_path).read_metadata()


def test_a_lock_covers_what_is_loaded_in_pieces(tmp_path):
    objects = np.array(["a", None])
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", objects)
    (tmp_path / "two.pkl").write_bytes(pickle.dumps(1) + pickle.dumps(2))
    tensorgate.lock(tmp_path, tmp_path / "lock")
    with tensorgate.guard(lock=tmp_path / "lock"), (tmp_path / "two.pkl").open("rb") as file:
        assert np.load(tmp_path / "a.npy", allow_pickle=True).tolist() == objects.tolist()
        assert np.load(tmp_path / "a.npz", allow_pickle=True)["arr_0"].tolist() == objects.tolist()
        assert [pickle.load(file), pickle.load(file)] == [1, 2]
        with pytest.raises(EOFError):
            pickle.load(file)


def test_a_torn_log_gives_its_whole_records_and_then_pickles_own_error():
    log = io.BytesIO(pickle.dumps("first") + pickle.dumps("second")[:-3])
    with tensorgate.guard():
        assert pickle.load(log) == "first"
        with pytest.raises(pickle.UnpicklingError):
            pickle.load(log)


def test_mappings_and_modes(tmp_path):
    torch.save(BASE, tmp_path / "m.pt")
    joblib.dump(np.ones(3), tmp_path / "m.joblib")
    with tensorgate.guard():
        with (
            torch.serialization.set_default_mmap_options(mmap.MAP_SHARED),
            pytest.raises(tensorgate.UsageError, match="would be lost"),
        ):
            torch.load(tmp_path / "m.pt", mmap=True)
        with torch._subclasses.FakeTensorMode():
            assert isinstance(torch.load(tmp_path / "m.pt"), torch._subclasses.FakeTensor)
    with tensorgate.guard(log_only=True):
        assert isinstance(joblib.load(tmp_path / "m.joblib", "r"), np.memmap)


def test_a_lock_admits_its_files_and_no_others(marker, tmp_path):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/waived.pkl").write_bytes(CALLS_MARKER)
    torch.save(BASE, tmp_path / "m/w.pt")
    torch.save(BASE + 1, tmp_path / "other.pt")
    tensorgate.lock(
        tmp_path / "m", tmp_path / "lock", waivers=[("waived.pkl", "pickle-global", "read it")]
    )
    with tensorgate.guard(lock=tmp_path / "lock"):
        assert torch.equal(torch.load(tmp_path / "m/w.pt"), BASE)
        joblib.load(tmp_path / "m/waived.pkl")
        with pytest.raises(tensorgate.InvalidError, match="no file in the lock"):
            torch.load(tmp_path / "other.pt")
    assert len(marker.calls) == 1
    with pytest.raises(tensorgate.InvalidError, match="is not a lock"):
        tensorgate.guard(lock=tmp_path / "other.pt")


class Own:
    def __init__(self):
        self.tensor = torch.ones(2)


def total(own):
    return float(own.tensor.sum())


def test_the_programs_own_pickling_is_left_alone(tmp_path):
    with tensorgate.guard():
        assert total(copy.deepcopy(Own())) == total(pickle.loads(pickle.dumps(Own()))) == 2
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(total, [Own()]) == [2]
        batches = torch.utils.data.DataLoader([BASE], num_workers=1)
        assert torch.equal(next(iter(batches))[0], BASE)
        cached = joblib.Memory(tmp_path, verbose=0).cache(make_own)
        assert total(cached()) == total(cached()) == 2


def make_own():
    return Own()


def test_a_pool_that_calls_the_loader_is_guarded(marker, tmp_path):
    (tmp_path / "m").write_bytes(CALLS_MARKER)
    with tensorgate.guard():
        with (
            concurrent.futures.ThreadPoolExecutor(1) as pool,
            pytest.raises(tensorgate.UnsafeError),
        ):
            pool.submit(joblib.load, tmp_path / "m").result()
        with (
            multiprocessing.get_context("fork").Pool(1) as pool,
            pytest.raises(tensorgate.UnsafeError),
        ):
            pool.map(joblib.load, [tmp_path / "m"])


def test_signatures_stay_and_closing_undoes_it_all():
    def state():
        return torch.load.__code__, vars(torch.load).copy(), pickle.load, imported_before

    before, signature = state(), inspect.signature(torch.load)
    outer, inner = tensorgate.guard(), tensorgate.guard()
    outer.close()
    assert inspect.signature(torch.load) == signature
    assert state() != before
    inner.close()
    inner.close()
    assert state() == before
