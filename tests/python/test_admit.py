import pickle

import pytest
import tensorgate


@pytest.fixture
def lock(tmp_path_factory):
    return tmp_path_factory.mktemp("locks") / "model.lock"


def test_a_locked_folder_verifies_until_it_changes(path, lock):
    assert tensorgate.lock(path.parent, lock).file_count == 1
    assert tensorgate.verify(path.parent, lock=lock)
    (path.parent / "notes").write_text("text")
    result = tensorgate.verify(path.parent, lock=lock)
    assert not result
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(tensorgate.InvalidError, match=r"notes: .*\[file-added\]"):
        result.raise_for_failure()


def test_lock_raises_until_the_failure_is_waived(path, lock):
    (path.parent / "bad.pt").write_bytes(b"\x80\x02cos\ngetcwd\n)R.")
    with pytest.raises(tensorgate.UnsafeError):
        tensorgate.lock(path.parent, lock)
    assert not lock.exists()
    waiver = tensorgate.Waiver("bad.pt", "pickle-dangerous-global", "harmless")
    tensorgate.lock(path.parent, lock, waivers=[waiver])
    result = tensorgate.verify(path.parent, lock=lock)
    assert (result.passed, result.report.verdict) == (True, "unsafe")
    assert result.report.findings[0].waiver == "harmless"


def test_verify_takes_one_record(path, lock, corpus):
    key = corpus / "signature/raw.key.pem"
    signature = corpus / "signature/raw.other_payload.json"
    result = tensorgate.verify(path.parent, signature=signature, public_key=key)
    assert [finding.rule for finding in result.report.findings] == ["bad-signature"]
    for arguments in ({}, {"signature": signature}, {"lock": lock, "allow_globals": "a.B"}):
        with pytest.raises(tensorgate.UsageError):
            tensorgate.verify(path.parent, **arguments)
