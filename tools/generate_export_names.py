"""Writes validators/export/torch_names.inc from the installed PyTorch.

Run it after an upgrade, and read what is new: an operator that reaches files, Python or memory
outside its tensors belongs in LEFT_OUT.
"""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

import torch

TARGET = Path(__file__).resolve().parents[1] / "validators/export/torch_names.inc"
LEFT_OUT = re.compile(
    # These reach files, the terminal, other processes or the state of the process.
    r"from_file|_print|get_gradients|_backward|_cufft_.*"
    # These point a tensor at memory without a check of its bounds.
    r"|set|set_|set_data|_reshape_alias.*|_sparse_.*_unsafe"
    # These exist for PyTorch's own tests.
    r"|_test_.*|_foobar"
)


def operators() -> set[str]:
    """The dispatcher's aten operators. TorchScript's, such as aten::save, are not among them."""
    full = torch._C._dispatch_get_all_op_names()
    names = {re.split(r"::|\.", name)[1] for name in full if name.startswith("aten::")}
    return {name for name in names if not LEFT_OUT.fullmatch(name)}


def attributes(*objects: object) -> set[str]:
    return {name for each in objects for name in dir(each) if not name.startswith("__")}


def table(name: str, about: str, words: Iterable[str]) -> str:
    lines = textwrap.wrap(" ".join(sorted(words)), 73)
    body = "\n".join(f'    "{line} "' for line in lines)
    return f"// {about}\nconstexpr std::string_view {name} =\n{body};\n"


def text() -> str:
    program = torch.export.export(torch.nn.ReLU(), (torch.ones(1),))
    of_module = attributes(torch.nn.Module())
    of_root = attributes(program.graph_module, program.module()) - of_module
    return "\n".join(
        [
            "// Written by tools/generate_export_names.py. A space follows each name.\n",
            table("kAtenOperators", "The operators that only compute.", operators()),
            table("kModuleAttributes", "What every torch.nn.Module has.", of_module),
            table("kRootAttributes", "What a program's own module has besides.", of_root),
        ]
    )


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
