"""Writes Core ML's protobuf schema and its list of operators from the installed coremltools.

Run it after an upgrade, and read what is new. A message that names a file or a class needs a check
in validators/coreml/reach.cc, and one that keeps parameters in records belongs in IsRecord()
in parsers/coreml/arrays.cc. An operator that does more than compute must be left out.
"""

import textwrap
from pathlib import Path
from typing import Any

import coremltools
from coremltools.converters.mil.mil.ops.registry import SSAOpRegistry

ROOT = Path(__file__).resolve().parents[1]
VERSION = coremltools.__version__
HEAD = f"// Written by tools/generate_coreml_tables.py from coremltools {VERSION}.\n"

# By protobuf's numbers for types. An enum of proto3 takes any value, so it is a plain integer.
TYPES = {
    1: "kDouble", 2: "kFloat", 3: "kInt64", 4: "kUint64", 5: "kInt32", 8: "kUint64", 9: "kString",
    11: "kMessage", 12: "kBytes", 13: "kUint64", 14: "kInt32",
}  # fmt: skip


def name_of(message: Any) -> str:
    return str(message.full_name).removeprefix("CoreML.Specification.")


def symbol_of(message: Any) -> str:
    return "k" + name_of(message).replace(".", "")


def collect(message: Any, found: dict[str, Any]) -> dict[str, Any]:
    """The message and all that it can hold, by name."""
    if name_of(message) not in found:
        found[name_of(message)] = message
        for field in message.fields:
            if field.message_type:
                collect(field.message_type, found)
    return found


def row(message: Any, field: Any) -> str:
    kind = TYPES[field.type]
    is_bulk = kind in ("kFloat", "kDouble") or (
        name_of(message).startswith("MILSpec.TensorValue.") and kind != "kString"
    )
    traits = ["kRepeated"] if field.is_repeated else []
    if kind == "kBytes" or (field.is_repeated and is_bulk):
        traits.append("kPayload")
    # The parser knows one oneof in a message. It keeps all the members of a second.
    if field.containing_oneof and field.containing_oneof.name == message.oneofs[0].name:
        traits.append("kOneOf")
    cells = [str(field.number), f'"{field.name}"', kind]
    if traits or field.message_type:
        cells.append(" | ".join(traits) or "kOptional")
    if field.message_type:
        cells.append("&" + symbol_of(field.message_type))
    return "    {" + ", ".join(cells) + "},\n"


def definition(message: Any) -> str:
    symbol, name = symbol_of(message), name_of(message)
    if not message.fields:
        return f'const MessageSpec {symbol} = {{"{name}"}};\n'
    rows = "".join(row(message, field) for field in sorted(message.fields, key=lambda f: f.number))
    return (
        f"constexpr FieldSpec {symbol}Fields[] = {{\n{rows}}};\n"
        f'const MessageSpec {symbol} = {{"{name}", {symbol}Fields}};\n'
    )


def schema() -> str:
    messages = collect(coremltools.proto.Model_pb2.Model.DESCRIPTOR, {}).values()
    declarations = "".join(f"extern const MessageSpec {symbol_of(each)};\n" for each in messages)
    return "\n".join([HEAD, declarations, "".join(map(definition, messages))])


def operators() -> str:
    # The exporter writes coreml_update_state as write_state, which has no class of its own.
    public = {name for name in SSAOpRegistry.core_ops if not name.startswith("_")}
    names = sorted(public | {"write_state"})
    lines = textwrap.wrap(" ".join(f'"{name}",' for name in names), 76)
    newest = max(target.value for target in coremltools.target)
    return (
        f"{HEAD}\nconstexpr int64_t kNewestSpecification = {newest};\n\n"
        "// The operators of ML programs, sorted. They only compute.\n"
        "constexpr std::string_view kOperators[] = {\n"
        + "".join(f"    {line}\n" for line in lines)
        + "};\n"
    )


if __name__ == "__main__":
    (ROOT / "parsers/coreml/messages.inc").write_text(schema(), encoding="utf-8")
    (ROOT / "validators/coreml/operators.inc").write_text(operators(), encoding="utf-8")
