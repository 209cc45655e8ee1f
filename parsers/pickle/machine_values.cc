// The opcodes that push one value.
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "parsers/pickle/joblib.h"
#include "parsers/pickle/literals.h"
#include "parsers/pickle/machine.h"

namespace tensorgate::pickle {
namespace {

bool MayBeText(const Graph& graph, Ref value) {
  // A long string of Python 2 is kept as bytes.
  if (value.is(Kind::kBytes)) return !graph.blobs[value.index()].is_held();
  return value.is_text() || value.is(Kind::kGlobal) || value.is(Kind::kCall) ||
         value.is(Kind::kPersistent) || value.is(Kind::kUnknown);
}

}  // namespace

absl::Status Machine::PushInt(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  return bits <= Ref::kMaxIndex ? Push(Ref(Kind::kSmallInt, bits))
                                : PushNew(Kind::kInt, graph_.numbers, bits);
}

absl::Status Machine::PushFloat(double value) {
  return PushNew(Kind::kFloat, graph_.numbers, std::bit_cast<uint64_t>(value));
}

absl::Status Machine::PushBlob(Kind kind, const Cursor& in) {
  return PushNew(
      kind, graph_.blobs,
      Blob{&source_, in.offset() - op_.text.size(), op_.number, op_.text});
}

absl::Status Machine::PushBinaryInt(const Cursor& in) {
  const std::optional<int64_t> value =
      op_.cut ? std::nullopt : BinaryToInt(op_.text);
  return value ? PushInt(*value) : PushBlob(Kind::kBigInt, in);
}

absl::Status Machine::PushDecimalInt() {
  std::string_view text = op_.text;
  if (op_.opcode == Opcode::kLong) {
    absl::ConsumeSuffix(&text, "L");
  } else if (text == "00" || text == "01") {
    return Push(Ref(Kind::kBool, text == "01" ? 1 : 0));
  }
  const std::optional<std::string> bytes = DecimalToBinary(text);
  if (!bytes) return PushOddNumber("has no plain decimal number");
  if (const std::optional<int64_t> value = BinaryToInt(*bytes))
    return PushInt(*value);
  ASSIGN_OR_RETURN(const std::string_view held, arena_.Copy(*bytes, budget_));
  return PushNew(Kind::kBigInt, graph_.blobs,
                 Blob{.length = held.size(), .held = held});
}

absl::Status Machine::PushDecimalFloat() {
  double value = 0;
  return !op_.cut && absl::SimpleAtod(op_.text, &value)
             ? PushFloat(value)
             : PushOddNumber("has no number");
}

absl::Status Machine::PushEscapedText() {
  const bool unicode = op_.opcode == Opcode::kUnicode;
  if (!unicode && op_.text.find_first_of("'\"") != 0)
    return Malformed("has a malformed string");
  if (op_.cut) return Push(Ref(Kind::kUnknown, 0));
  const std::optional<std::string> text = unicode
                                              ? DecodeRawUnicodeEscape(op_.text)
                                              : DecodeStringLiteral(op_.text);
  if (!text) return PushUnknown("has a malformed string");
  ASSIGN_OR_RETURN(const std::string_view held, arena_.Copy(*text, budget_));
  return PushNew(unicode ? Kind::kText : Kind::kString, graph_.texts, held);
}

absl::Status Machine::PushOddNumber(std::string_view flaw) {
  return MayBeNumber(op_.text) ? PushUnknown(flaw) : Malformed(flaw);
}

absl::Status Machine::PushUnknown(std::string_view flaw) {
  if (flaw_.ok()) flaw_ = Malformed(flaw);
  return Push(Ref(Kind::kUnknown, 0));
}

absl::Status Machine::PushGlobal(std::string_view module, std::string_view name,
                                 bool computed) {
  const Global global{module, name, op_.offset, op_.opcode, computed};
  if (IsJoblibArray(global)) flaw_ = JoblibArrayFault(op_.offset);
  return PushNew(Kind::kGlobal, graph_.globals, global);
}

absl::Status Machine::PushStackGlobal() {
  if (depth() < 2) return Underflow();
  const Ref name = Pop();
  const Ref module = Pop();
  if (module.is_text() && name.is_text())
    return PushGlobal(graph_.Text(module), graph_.Text(name), false);
  RETURN_IF_ERROR(PushGlobal({}, {}, true));
  graph_.globals.back().fails =
      !MayBeText(graph_, module) || !MayBeText(graph_, name);
  return absl::OkStatus();
}

absl::Status Machine::PushPersistent() {
  if (depth() == 0) return Underflow();
  return PushNew(Kind::kPersistent, graph_.persistent_ids,
                 PersistentId{Pop(), op_.offset});
}

}  // namespace tensorgate::pickle
