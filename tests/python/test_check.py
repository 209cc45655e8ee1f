import errno
import hashlib
import os
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import tensorgate
from tensorgate import _native


@pytest.mark.parametrize(
    ("seed", "verdict", "error"),
    [
        ("safetensors/gap.between.safetensors", "invalid", tensorgate.InvalidError),
        ("downloads/unknown-format.noise.safetensors", "unchecked", tensorgate.UncheckedError),
        ("onnx/unsafe-path.parent.onnx", "unsafe", tensorgate.UnsafeError),
    ],
)
def test_verdicts_and_errors_carry_the_rule(corpus, seed, verdict, error):
    rule = os.path.basename(seed).partition(".")[0]
    report = tensorgate.check(corpus / seed)
    assert (report.verdict, report.ok, bool(report)) == (verdict, False, False)
    assert rule in [finding.rule for finding in report.findings]
    assert f"[{rule}]" in str(report)
    assert pickle.loads(pickle.dumps(report)) == report
    assert tensorgate.explain(rule)
    for fail in (report.raise_for_verdict, lambda: tensorgate.open(corpus / seed)):
        with pytest.raises(error, match=seed) as caught:
            fail()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), copy.rule, str(copy)) == (error, rule, str(caught.value))


def test_an_ordinary_model(path):
    report = tensorgate.check(path)
    assert report
    assert report.files == (tensorgate.FileReport(str(path), "safetensors", "ok", (), (), 4),)
    report.raise_for_verdict()


def test_nothing_checked_is_not_ok(tmp_path):
    for report in (tensorgate.check(tmp_path), tensorgate.check([])):
        assert report.verdict == "unchecked"
        with pytest.raises(tensorgate.UncheckedError):
            report.raise_for_verdict()


def test_a_missing_file(tmp_path):
    assert tensorgate.check(tmp_path / "absent").verdict == "unchecked"
    with pytest.raises(FileNotFoundError, match="absent") as caught:
        tensorgate.open(tmp_path / "absent")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, tensorgate.FileError)
    assert (copy.rule, copy.errno) == ("io-error", errno.ENOENT)


def test_folders_and_globs(tmp_path, path):
    (tmp_path / "bad.safetensors").write_bytes(path.read_bytes()[:-1])
    (tmp_path / "README.md").write_text("A model.")
    report = tensorgate.check(tmp_path)
    assert [file.verdict for file in report.files] == ["invalid", "ok"]
    assert list(map(os.path.basename, report.skipped)) == ["README.md"]
    assert tensorgate.check(tmp_path, exclude="bad.*")
    assert tensorgate.check(tmp_path, include=["model.*"])


def test_digests_values_and_progress(tmp_path, path):
    digest, seen = hashlib.sha256(path.read_bytes()).hexdigest(), []
    assert tensorgate.check(path, sha256=digest, progress=seen.append)
    assert seen[-1].bytes_done == seen[-1].bytes_total > 0
    assert not tensorgate.check(path, sha256="0" * 64)
    sums = tmp_path / "SHA256SUMS"
    sums.write_text(f"{digest}  {path.name}\n")
    assert tensorgate.check(path, checksums=sums)
    tensorgate.save_safetensors({"a": np.array([np.nan])}, path, sync=False)
    assert not tensorgate.check(path, checksums=sums)
    assert not tensorgate.check(path).findings
    assert tensorgate.check(path, values=True).findings[0].tensor == "a"


def test_open_options(corpus, path):
    with pytest.raises(tensorgate.UncheckedError, match="max_tensors="):
        tensorgate.open(path, max_tensors=3)
    assert tensorgate.check(path, max_tensors=4, max_header_bytes="1KiB")
    assert not tensorgate.check(path, max_header_bytes="10B")
    path.write_bytes(path.read_bytes() + b"x")
    assert not tensorgate.check(path)
    assert tensorgate.check(path, ignore_trailing_bytes=True)
    path.write_bytes(pickle.dumps({"kind": os.stat_result, "part": {"a": np.ones(2)}}))
    assert list(tensorgate.open(path, key="part")) == ["a"]
    path.write_bytes(b"\x80\x02cproject\nConfig\n)\x81.")
    assert tensorgate.check(path).verdict == "unsafe"
    assert tensorgate.check(path, allow_globals="project.Config")


def test_every_limit_is_a_keyword():
    assert {name for name, _ in _native.LIMITS} <= set(tensorgate.OpenOptions.__annotations__)


def test_bad_arguments(path):
    with pytest.raises(TypeError, match="max_tensor'"):
        tensorgate.check(path, max_tensor=1)
    for call in (
        lambda: tensorgate.check(path, threads=-1),
        lambda: tensorgate.check(path, sha256=""),
        lambda: tensorgate.open(f"{path}\0.txt"),
        lambda: tensorgate.explain("no-such-rule"),
    ):
        with pytest.raises(tensorgate.UsageError):
            call()


def test_a_path_that_is_not_utf8(tmp_path, path):
    odd = path.rename(tmp_path / os.fsdecode(b"\xff\x1b.safetensors"))
    report = tensorgate.check(odd)
    assert report.files[0].path == str(odd)
    assert str(report).isprintable()


def test_a_process_pool_returns_reports_and_errors(tmp_path, path):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert pool.submit(tensorgate.check, path).result() == tensorgate.check(path)
        assert pool.submit(tensorgate.open, tmp_path / "absent").exception().rule == "io-error"


def test_findings_name_the_globals_that_no_profile_accepts():
    layer = b"\x80\2ctorch.nn.modules.linear\nLinear\n)\x81."
    assert tensorgate.open_bytes(layer).report.ok
    report = tensorgate.open_bytes(layer, profiles=False).report
    assert [finding.globals for finding in report.findings] == [("torch.nn.modules.linear.Linear",)]
