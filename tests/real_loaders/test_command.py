"""A run's exit status and saved inputs, and the inputs that it is made of."""

import shlex
import subprocess

import pytest
from real_loaders import ROOT, allow_list, tables
from real_loaders.inputs import found
from real_loaders.inputs.stream import Stream
from real_loaders.product import converted_tensors
from real_loaders.records import Tensor, digest


def readings(*arguments):
    command = [ROOT / "tools/readings", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True)


def test_a_failing_input_is_saved_and_fails_again(binary, tmp_path):
    done = readings("--binary", binary, "--count", 20, "--output", tmp_path)
    assert done.returncode == 1
    recipes = [path.read_text() for path in sorted(tmp_path.glob("import/*/recipe.txt"))]
    # Which seeds of the corpus are among the inputs changes whenever the corpus does.
    composed = [recipe for recipe in recipes if "* from = " not in recipe]
    assert composed
    assert all("format = " in recipe for recipe in composed)
    for recipe in recipes:
        again = readings(*shlex.split(recipe.splitlines()[-1])[1:])
        assert again.returncode == 1
        assert "FAILED" in again.stdout


def test_a_run_in_which_nothing_is_loaded_fails(tmp_path):
    binary = tmp_path / "refuses"
    binary.write_text("#!/bin/sh\necho '{\"files\": []}'\n")
    binary.chmod(0o755)
    done = readings("--binary", binary, "--count", 20, "--output", tmp_path)
    assert done.returncode == 1
    assert "never returned a tensor" in done.stdout


def test_a_seed_fixes_the_inputs(tmp_path):
    first, again, other = (Stream(seed, tmp_path) for seed in (1, 1, 2))
    cases = [first.case(number) for number in range(500)]
    assert cases == [again.case(number) for number in range(500)]
    assert cases != [other.case(number) for number in range(500)]


def test_an_oddity_can_be_left_out_alone(tmp_path):
    stream = Stream(1, tmp_path)
    number = next(n for n in range(1, 9999) if "trailing" in stream.case(n).oddities)
    rest = {name: v for name, v in stream.case(number).oddities.items() if name != "trailing"}
    assert stream.case(number, frozenset({"trailing"})).oddities == rest


def test_the_fuzzers_inputs_are_taken(tmp_path):
    (tmp_path / "onnx/inputs").mkdir(parents=True)
    (tmp_path / "onnx/inputs/abc").write_bytes(b"")
    assert ("onnx", tmp_path / "onnx/inputs/abc") in found.all_inputs(tmp_path)


def test_a_bundle_stays_in_its_folder():
    names = [b"w.bin", b"../up", b"/root", b"a/../../up", b".."]
    bundle = b"main" + b"".join(b"\n@@file %s@@\ndata" % name for name in names)
    assert found.unbundle(bundle) == (b"main", {"w.bin": b"data"})


def test_converted_tensors_are_read(tmp_path):
    header = b'{"__metadata__":{},"w":{"dtype":"U8","shape":[2],"data_offsets":[1,3]}}'
    (tmp_path / "m").write_bytes(len(header).to_bytes(8, "little") + header + b"abcd")
    assert converted_tensors(tmp_path / "m") == [Tensor("w", "U8", [2], digest(b"bc", "U8"))]


@pytest.mark.parametrize(
    ("name", "listed"),
    [
        ("numpy._core.multiarray scalar", True),
        ("torch per_channel_affine_float_qparams", True),
        ("torch.storage UntypedStorage", True),
        ("torch.cuda HalfStorage", True),
        ("torch uint7", True),
        ("__builtin__ xrange", True),
        ("builtins eval", False),
        ("torch load", False),
        ("sklearn.svm.classes OneClassSVM", True),
        ("__builtin__ unicode", True),
        ("sklearn.svm._classes os", False),
        ("torch _utils._rebuild_tensor", False),
    ],
)
def test_the_allow_list_is_read_from_the_source(name, listed):
    assert allow_list.is_listed(*name.split()) == listed


@pytest.mark.parametrize("row", ['    {kModule, "B", kSymbol},', '  {"m", "B", kSymbol},'])
def test_a_row_of_another_form_is_not_missed(row):
    def read(rows):
        table = f"constexpr Row kRows[] = {{\n{rows}\n}};\n"
        return list(tables.read_profiles(table + 'constexpr Profile kP = {"p", "1", kRows};'))

    first = '    {"m n", "A", kSymbol},'
    assert list(read(first)[0].rows[0].pairs()) == [("m", "A"), ("n", "A")]
    with pytest.raises(RuntimeError, match="no longer have the form"):
        read(f"{first}\n{row}")
