import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import tensorgate

WEIGHTS = {f"w{i}": np.arange(200_000, dtype="f4") + i for i in range(4)}


@pytest.fixture
def path(tmp_path):
    tensorgate.save_safetensors(WEIGHTS, tmp_path / "m.safetensors")
    return tmp_path / "m.safetensors"


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 1000))


def in_zip(path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(path, "m")
    return zipfile.ZipFile(packed).open("m")


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.open("rb"),
        lambda path: path.open("rb", buffering=0),
        lambda path: Trickle(path.read_bytes()),
        lambda path: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(path.read_bytes(), 1))),
        in_zip,
    ],
)
def test_any_seekable_file_is_read_whole_and_left_where_it_was(path, make):
    with make(path) as file:
        file.read(3)
        assert tensorgate.check(file).ok
        with tensorgate.open(file) as model:
            assert model.remote.bytes_fetched < model.remote.bytes_listed / 20
            assert np.array_equal(model.numpy()["w3"], WEIGHTS["w3"])
        assert tensorgate.diff(file, path).equal
        assert file.tell() == 3


def test_its_name_counts_but_not_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tensorgate.save_safetensors(WEIGHTS, "m.safetensors", max_shard_size="1MB")
    with open("m.safetensors.index.json", "rb") as file:
        (report,) = tensorgate.check(file).files
    assert (report.path, report.findings[0].rule) == ("m.safetensors.index.json", "missing-file")


def test_a_file_that_fails_gives_its_error(path):
    with path.open("rb") as file:
        model = tensorgate.open(file)
    with pytest.raises(tensorgate.UncheckedError, match="closed file"):
        model["w3"].numpy()


def test_text_and_pipes_are_refused(path):
    with path.open() as text, pytest.raises(tensorgate.UsageError, match="'rb'"):
        tensorgate.open(text)
    with (
        subprocess.Popen(["true"], stdout=subprocess.PIPE) as process,
        pytest.raises(tensorgate.UsageError, match="cannot seek"),
    ):
        tensorgate.check(process.stdout)


def test_the_interpreter_exits_while_a_read_waits():
    program = """
import io, threading, time, tensorgate
began = threading.Event()
class Slow(io.BytesIO):
    def read(self, size):
        began.set()
        time.sleep(600)
threading.Thread(target=tensorgate.check, args=[Slow(b"x")], daemon=True).start()
began.wait()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
