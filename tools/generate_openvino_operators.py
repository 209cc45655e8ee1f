"""Writes validators/openvino/operators.inc from the installed OpenVINO.

Run it after an upgrade, and read what is new. An operation that reaches files, the network or
Python, or that takes a program as data, belongs in LEFT_OUT. Look at its inputs and attributes that
are strings, in include/openvino/op.
"""

import re
import textwrap
from importlib import metadata
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "validators/openvino/operators.inc"
# Every operation up to opset17 only computes.
LEFT_OUT: set[str] = set()
# The IR reader renames this to Constant. Its other aliases differ only in case.
ALIASES = {"Const"}


def operation_sets() -> dict[int, set[str]]:
    """The types of each set, by its number, from the tables that the library is compiled with."""
    folder = metadata.distribution("openvino").locate_file("openvino/include/openvino/opsets")
    sets = {}
    for path in Path(str(folder)).glob("opset*_tbl.hpp"):
        number = int(path.name.removeprefix("opset").removesuffix("_tbl.hpp"))
        rows = path.read_text(encoding="utf-8")
        sets[number] = set(re.findall(r"^_OPENVINO_OP_REG\((\w+),", rows, re.MULTILINE))
    return sets


def text() -> str:
    sets, version = operation_sets(), metadata.version("openvino")
    names = sorted(name.lower() for name in ALIASES.union(*sets.values()) - LEFT_OUT)
    body = "\n".join(f'    "{line} "' for line in textwrap.wrap(" ".join(names), 73))
    return (
        f"// Written by tools/generate_openvino_operators.py from version {version}.\n\n"
        f"constexpr uint64_t kNewestOpset = {max(sets)};\n\n"
        "// The types of all sets up to that one, in lower case. They only compute. A\n"
        "// space follows each name.\n"
        f"constexpr std::string_view kOperators =\n{body};\n"
    )


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
