"""The shared library, as a program in another language sees it. It needs no other package."""

import ctypes
import json
import os
import re
import struct
import subprocess
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

LIBRARY = os.path.abspath(os.environ["LIBRARY"])
C = ctypes.CDLL(LIBRARY)
for name in ("check_bytes", "open_bytes", "model_find", "model_read", "model_metadata"):
    getattr(C, f"tensorgate_{name}").restype = c_void_p
C.tensorgate_error_rule.restype = c_char_p

HEADER = b'{"__metadata__":{"a":"b"},"w":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}}'
MODEL = struct.pack("<Q", len(HEADER)) + HEADER + struct.pack("<2e", 1.5, -2)


def symbols(*flags):
    tool = Path(sys.executable).with_name("llvm-nm")
    line = [tool if tool.exists() else "nm", *flags, LIBRARY]
    return subprocess.check_output(line, text=True).splitlines()


def test_checks_and_reads():
    report, model, index, text = c_void_p(), c_void_p(), c_size_t(7), c_char_p()
    for data, verdict in ((MODEL, 0), (b"cos\ngetcwd\n)R.", 3)):
        assert not C.tensorgate_check_bytes(
            b"m.bin", data, c_size_t(len(data)), None, byref(report)
        )
        assert C.tensorgate_report_verdict(report) == verdict
        C.tensorgate_report_free(report)
    assert not C.tensorgate_open_bytes(MODEL, c_size_t(len(MODEL)), None, byref(model))
    assert not C.tensorgate_model_find(model, b"w", c_size_t(1), byref(index))
    values = (ctypes.c_float * 2)()
    assert not C.tensorgate_model_read(model, index, b"F32", values, c_size_t(8))
    assert list(values) == [1.5, -2]
    assert not C.tensorgate_model_metadata(model, byref(text))
    assert json.loads(text.value) == {"a": "b"}
    C.tensorgate_model_free(model)


def test_an_error_has_its_rule():
    model = c_void_p(1)
    error = c_void_p(C.tensorgate_open_bytes(MODEL, c_size_t(len(MODEL) - 1), None, byref(model)))
    assert (C.tensorgate_error_rule(error), model.value) == (b"truncated", None)
    C.tensorgate_error_free(error)


def test_no_static_variable_allocates_under_a_lock():
    """base/made_once.h says why. These two are made without allocating."""
    guards = [line for line in symbols("--demangle") if "guard variable" in line]
    assert [line for line in guards if not line.endswith(("::kAbsent", "::kValues"))] == []


def test_it_does_not_format_into_strings():
    """absl::StrFormat appends in a destructor, where a failed allocation ends the process."""
    used = "\n".join(symbols("--demangle", "--undefined-only"))
    assert "StrCat" in used
    assert not re.search("FormatPack|AppendPack", used)


def test_it_exports_just_what_the_header_declares():
    declared = re.findall(r"\b(tensorgate_\w+)\(", Path(os.environ["HEADER"]).read_text())
    assert {line.split()[-1] for line in symbols("-D", "--defined-only")} == set(declared)


if __name__ == "__main__":
    # tests/install/use runs these on the library of the archive, which is stripped.
    test_checks_and_reads()
    test_an_error_has_its_rule()
    test_it_exports_just_what_the_header_declares()
