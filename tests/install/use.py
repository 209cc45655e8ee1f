"""Checks, loads and converts a model with the installed package and nothing else."""

import importlib.metadata
import re
import sys
from pathlib import Path

import tensorgate

source, destination = sys.argv[1:]
assert tensorgate.check(source).ok
tensorgate.convert(source, destination)
with tensorgate.open(source) as before, tensorgate.open(destination) as after:
    assert before
    for name, tensor in before.items():
        assert bytes(tensor.read()) == bytes(after[name].read())

assert importlib.metadata.version("tensorgate") == tensorgate.__version__
files = [str(file) for file in importlib.metadata.files("tensorgate")]
for wanted in ("py.typed", "_native.pyi", "licenses/nanobind/", "licenses/openssl/"):
    assert any(wanted in file for file in files), wanted
carried = re.findall(r"/tensorgate/lib/(\S+)", Path("/proc/self/maps").read_text())
assert carried
assert all("-tensorgate-" in name for name in carried)
