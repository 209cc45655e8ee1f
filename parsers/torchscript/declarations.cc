// The TorchScript that libtorch writes for a module without methods
// (torch/csrc/jit/serialization/python_print.cpp):
//
//   op_version_set = 1                           in old files
//   class Module(Module):
//     __parameters__ = ["a|weight", "bias", ]
//     __buffers__ = []
//     __annotations__ = []
//     __annotations__["a|weight"] = Tensor       a name that is no identifier
//     bias : Optional[Tensor]
//
// Only that spelling is accepted, down to the spaces. Every bracket and quote
// closes on its own line, so libtorch's lexer finds the same lines as we do.

#include "parsers/torchscript/declarations.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/cursor.h"
#include "tensorgate/buffer.h"

namespace tensorgate::torchscript {
namespace {

bool IsNameByte(uint8_t c) { return absl::ascii_isalnum(c) || c == '_'; }

std::optional<std::string_view> TakeString(Cursor& in) {
  if (!in.Consume('"')) return std::nullopt;
  const std::string_view text =
      in.TakeWhile([](uint8_t c) { return c >= ' ' && c != '"' && c != '\\'; });
  if (!in.Consume('"')) return std::nullopt;
  return text;
}

bool TakeNames(Cursor& in) {
  while (!in.Consume(']')) {
    if (!TakeString(in) || !in.Consume(", ")) return false;
  }
  return true;
}

bool TakeType(Cursor& in, const DeclarationVisitor& visit) {
  constexpr std::string_view kSimple[] = {"Tensor", "int",  "float",   "bool",
                                          "str",    "None", "NoneType"};
  constexpr std::string_view kGeneric[] = {"Optional", "List", "Tuple", "Dict"};
  uint64_t open = 0;
  while (true) {
    const std::string_view word =
        in.TakeWhile([](uint8_t c) { return IsNameByte(c) || c == '.'; });
    if (std::ranges::count(kGeneric, word) > 0 && in.Consume('[')) {
      ++open;
      continue;
    }
    if (word.starts_with("__torch__.")) {
      visit.mentions(word);
    } else if (std::ranges::count(kSimple, word) == 0) {
      return false;
    }
    while (open > 0 && in.Consume(']')) --open;
    if (open == 0) return true;
    if (!in.Consume(", ")) return false;
  }
}

bool TakeAttribute(Cursor& in, const DeclarationVisitor& visit) {
  if (in.Consume("__parameters__ = [") || in.Consume("__buffers__ = ["))
    return TakeNames(in);
  if (in.Consume("__annotations__ = []")) return true;
  const bool is_quoted = in.Consume("__annotations__[");
  const std::string_view name =
      is_quoted ? TakeString(in).value_or("") : in.TakeWhile(IsNameByte);
  if (name.empty() || !in.Consume(is_quoted ? "] = " : " : ")) return false;
  visit.annotates(name);
  return TakeType(in, visit);
}

}  // namespace

bool ParseDeclarations(std::string_view source,
                       const DeclarationVisitor& visit) {
  Cursor in(AsBytes(source));
  if (in.Consume("op_version_set = ") &&
      (in.TakeWhile(absl::ascii_isdigit).empty() || !in.Consume('\n')))
    return false;
  while (in.Consume("class ")) {
    const std::string_view name = in.TakeWhile(IsNameByte);
    if (name.empty() || !in.Consume("(Module):\n")) return false;
    visit.declares(name);
    while (in.Consume("  ")) {
      if (!TakeAttribute(in, visit) || !in.Consume('\n')) return false;
    }
  }
  return in.at_end();
}

}  // namespace tensorgate::torchscript
