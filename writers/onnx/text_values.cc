#include "writers/onnx/text_values.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace tensorgate::onnx {
namespace {

std::string FloatText(double value, Syntax syntax) {
  const bool json = syntax == Syntax::kJson;
  if (std::isnan(value)) return json ? "\"NaN\"" : "nan";
  if (std::isinf(value) && value > 0) return json ? "\"Infinity\"" : "inf";
  if (std::isinf(value)) return json ? "\"-Infinity\"" : "-inf";
  std::array<char, 32> digits;
  std::string text(digits.data(),
                   std::to_chars(digits.begin(), digits.end(), value).ptr);
  // Read as an integer, -0 would lose its sign.
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

std::string NumberText(const protobuf::FieldSpec& spec, uint64_t bits,
                       Syntax syntax) {
  // JSON quotes names, and integers that a double may not hold.
  const std::string_view quote = syntax == Syntax::kJson ? "\"" : "";
  switch (spec.type) {
    // Parsers read a double and narrow it, which a float's shortest form does
    // not always survive.
    case protobuf::Type::kFloat:
      return FloatText(std::bit_cast<float>(static_cast<uint32_t>(bits)),
                       syntax);
    case protobuf::Type::kDouble:
      return FloatText(std::bit_cast<double>(bits), syntax);
    case protobuf::Type::kEnum:
      return absl::StrCat(quote, spec.enumerators[bits], quote);
    case protobuf::Type::kUint64:
      return absl::StrCat(quote, bits, quote);
    case protobuf::Type::kInt64:
      return absl::StrCat(quote, static_cast<int64_t>(bits), quote);
    default:
      return absl::StrCat(static_cast<int64_t>(bits));
  }
}

absl::Status BytesEscaper::Write(ByteSpan bytes) {
  if (syntax_ == Syntax::kTextproto)
    return out_.Write(AsBytes(absl::CEscape(AsText(bytes))));
  held_.append(AsText(bytes));
  const size_t whole = held_.size() - held_.size() % 3;
  const std::string text =
      absl::Base64Escape(std::string_view(held_).substr(0, whole));
  held_.erase(0, whole);
  return out_.Write(AsBytes(text));
}

absl::Status BytesEscaper::Finish() {
  return out_.Write(AsBytes(absl::Base64Escape(held_)));
}

}  // namespace tensorgate::onnx
