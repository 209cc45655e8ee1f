"""Writes parsers/tflite/schema.inc from the schema in the installed LiteRT.

Run it after an upgrade, and read what is new. An operator that reaches files or holds a program
needs a row in validators/tflite/operators.cc, one that calls a subgraph needs a row in
parsers/tflite/model.cc, and a field that says where data lies needs code.
"""

import ast
import importlib.metadata
import re
import textwrap
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "parsers/tflite/schema.inc"
PACKAGE = importlib.metadata.distribution("ai-edge-litert")
SOURCE = Path(str(PACKAGE.locate_file("ai_edge_litert/schema_py_generated.py"))).read_text()
CLASSES = {node.name: node for node in ast.parse(SOURCE).body if isinstance(node, ast.ClassDef)}


def width(number_type: str) -> int:
    return 1 if number_type == "Bool" else int(re.sub(r"\D", "", number_type)) // 8


def members(enumeration: str) -> list[str]:
    """The names in an enumeration whose values count from zero."""
    pairs = [ast.unparse(line).split(" = ") for line in CLASSES[enumeration].body]
    assert [int(value) for _, value in pairs] == list(range(len(pairs))), enumeration
    return [name for name, _ in pairs]


def method(table: str, name: str) -> str:
    body = CLASSES[table].body
    return next(ast.unparse(f) for f in body if isinstance(f, ast.FunctionDef) and f.name == name)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


class Definitions:
    """C++ for each table and union, after those that it refers to."""

    def __init__(self) -> None:
        self.by_name: dict[str, str] = {}

    def define(self, name: str, fields: list[str]) -> str:
        listed = "".join(f"    {field},\n" for field in fields)
        self.by_name[name] = (
            f"constexpr Field k{name}Fields[] = {{\n{listed}}};\n"
            f'constexpr Type k{name} = {{"{name}", k{name}Fields}};\n'
            if fields
            else f'constexpr Type k{name} = {{"{name}"}};\n'
        )
        return f"&k{name}"

    def union(self, name: str) -> str:
        tables = members(name)[1:]
        return self.define(name, [f'{{"", kTable, 0, {self.table(each)}}}' for each in tables])

    def table(self, name: str) -> str:
        if name in self.by_name:
            return f"&k{name}"
        adders = rf"def {name}Add(\w+)\(builder, \w+\):\s+builder.Prepend(\w+)Slot\((\d+)"
        slots = {
            int(slot): f'{{"{snake_case(field)}", {self.kind(name, field, stored)}}}'
            for field, stored, slot in re.findall(adders, SOURCE)
        }
        count = re.findall(rf"def {name}Start\(builder\):\s+builder.StartObject\((\d+)", SOURCE)[0]
        return self.define(name, [slots.get(slot, "{}") for slot in range(int(count))])

    def kind(self, table: str, field: str, stored: str) -> str:
        if stored != "UOffsetTRelative":
            return f"kScalar, {width(stored)}"
        reader = method(table, field)
        is_vector = "(self, j)" in reader
        if "_tab.Union(" in reader:
            unpack = method(table + "T", "_UnPack")
            union = re.findall(rf"(\w+)Creator\(.*\.{field}\(\)\)", unpack)[0]
            return f"kUnion, 0, {self.union(union)}"
        if inner := re.search(r"obj = (\w+)\(\)", reader):
            return f"{'kTables' if is_vector else 'kTable'}, 0, {self.table(inner[1])}"
        if not is_vector:
            assert "_tab.String(" in reader, reader
            return "kString"
        element = re.findall(r"_tab.Get\(flatbuffers.number_types.(\w+)Flags", reader)[0]
        return f"kVector, {width(element)}"


def text() -> str:
    definitions = Definitions()
    definitions.table("Model")
    names = " ".join(f'"{name}",' for name in members("BuiltinOperator"))
    operators = textwrap.indent(textwrap.fill(names, 76), "    ")
    return (
        f"// Written by tools/generate_tflite_schema.py from LiteRT {PACKAGE.version}.\n\n"
        + "".join(definitions.by_name.values())
        + f"\nconstexpr std::string_view kBuiltinNames[] = {{\n{operators}\n}};\n"
    )


if __name__ == "__main__":
    TARGET.write_text(text())
