#include "validators/export/expressions.h"

#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/cursor.h"
#include "tensorgate/buffer.h"
#include "validators/export/names.h"

namespace tensorgate::torch_export {
namespace {

constexpr std::string_view kSizeFunctions =
    "Add Mul Pow Max Min Mod FloorDiv Abs floor ceiling Equality Unequality "
    "GreaterThan LessThan StrictGreaterThan StrictLessThan And Or Not "
    "Piecewise ExprCondPair ModularIndexing Where PythonMod CleanDiv CeilToInt "
    "FloorToInt CeilDiv LShift RShift PowByNatural FloatPow FloatTrueDiv "
    "IntTrueDiv IsNonOverlappingAndDenseIndicator TruncToFloat TruncToInt "
    "RoundToInt RoundDecimal ToFloat Identity OpaqueUnaryFn_sqrt "
    "OpaqueUnaryFn_log2 BitwiseFn_bitwise_and BitwiseFn_bitwise_or";
constexpr std::string_view kSizeConstants =
    "true false True False oo int_oo nan zoo";
constexpr std::string_view kAssumptions =
    "integer real positive negative nonnegative nonpositive nonzero finite";

// No arrangement of these words reaches anything but numbers and the inputs.
constexpr std::string_view kGuardWords =
    "L .size .stride .storage_offset and or not if else True False min max abs "
    "round int float math.floor math.ceil math.trunc math.sqrt math.log2 "
    "math.inf math.nan math.isnan torch.sym_float torch.sym_max torch.sym_min "
    "torch._sym_sqrt IsNonOverlappingAndDenseIndicator "
    "cast_symbool_to_symint_guardless";
constexpr std::string_view kGuardSigns = " +-*/%()[]<>=!,&|^";

bool IsWordByte(uint8_t c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '.';
}

bool TakeDigits(Cursor& in) {
  return !in.TakeWhile(absl::ascii_isdigit).empty();
}

bool TakeInteger(Cursor& in) {
  in.Consume('-');
  return TakeDigits(in);
}

// Symbols are named like "s77", which is all that torch may paste into code.
bool TakeSymbol(Cursor& in) {
  if (!in.Consume('\'') || in.TakeWhile(absl::ascii_islower).empty() ||
      !TakeDigits(in) || !in.Consume('\''))
    return false;
  while (in.Consume(", ")) {
    if (!IsOneOf(in.TakeWhile(IsWordByte), kAssumptions) ||
        !(in.Consume("=True") || in.Consume("=False")))
      return false;
  }
  return true;
}

bool TakeFloat(Cursor& in) {
  if (!in.Consume('\'')) return false;
  in.TakeWhile([](char c) { return absl::StrContains("0123456789.e+-", c); });
  return in.Consume("', precision=53");
}

// Strings occur only in Symbol() and Float(). SymPy would evaluate one that any
// other function is given.
bool TakeAtom(std::string_view word, Cursor& in) {
  if (word == "Symbol") return TakeSymbol(in);
  if (word == "Float") return TakeFloat(in);
  if (word == "Integer") return TakeInteger(in);
  return word == "Rational" && TakeInteger(in) && in.Consume(", ") &&
         TakeInteger(in);
}

// Also the start of one, such as the "1e" of 1e-05.
bool IsNumber(std::string_view word) {
  return absl::ascii_isdigit(word.front()) &&
         word.find_first_not_of("0123456789.e") == std::string_view::npos;
}

}  // namespace

bool IsSizeExpression(std::string_view text) {
  Cursor in(AsBytes(text));
  uint64_t open = 0;
  while (true) {
    in.Consume('-');
    const std::string_view word = in.TakeWhile(IsWordByte);
    if (!in.Consume('(')) {
      if (!IsOneOf(word, kSizeConstants)) return false;
    } else if (IsOneOf(word, kSizeFunctions)) {
      ++open;
      continue;
    } else if (!TakeAtom(word, in) || !in.Consume(')')) {
      return false;
    }
    while (open > 0 && in.Consume(')')) --open;
    if (open == 0) return in.at_end();
    if (!in.Consume(", ")) return false;
  }
}

bool IsGuard(std::string_view text) {
  Cursor in(AsBytes(text));
  while (!in.at_end()) {
    if (in.Consume("['")) {
      const std::string_view key =
          in.TakeWhile([](uint8_t c) { return c != '\''; });
      if (!IsPlainText(key) || !in.Consume("']")) return false;
    } else if (const std::string_view word = in.TakeWhile(IsWordByte);
               !word.empty()) {
      if (!IsNumber(word) && !IsOneOf(word, kGuardWords)) return false;
    } else if (const auto sign = static_cast<char>(in.Peek());
               absl::StrContains(kGuardSigns, sign)) {
      in.Consume(sign);
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace tensorgate::torch_export
