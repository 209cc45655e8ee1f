#include "parsers/json/json_reader.h"

#include <bit>
#include <cstring>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "base/utf8.h"
#include "parsers/json/malformed.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

constexpr auto kIsPlain = [](uint8_t c) {
  return c != '"' && c != '\\' && c >= 0x20;
};
constexpr auto kIsDigit = [](uint8_t c) { return c >= '0' && c <= '9'; };

// Takes the bytes up to a quote, a backslash or a control character, eight at a
// time.
[[gnu::always_inline]] inline std::string_view TakePlain(Cursor& in) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  // Sets the top bit of each byte that is less than `bound`. A borrow may also
  // mark bytes after the first such byte, but only the first mark is used.
  const auto below = [](uint64_t word, uint8_t bound) {
    return (word - kOnes * bound) & ~word & kOnes * 0x80;
  };
  const ByteSpan rest = in.PeekRest();
  for (uint64_t word = 0, at = 0;
       const auto bytes = Slice(rest, at, sizeof word); at += sizeof word) {
    std::memcpy(&word, bytes->data(), sizeof word);
    const uint64_t stops = below(word ^ kOnes * '"', 1) |
                           below(word ^ kOnes * '\\', 1) | below(word, 0x20);
    if (stops != 0)
      return in.ReadString(at + std::countr_zero(stops) / 8, "").value_or("");
  }
  return in.TakeWhile(kIsPlain);
}

}  // namespace

absl::StatusOr<std::string_view> JsonReader::ReadString(std::string_view what) {
  if (!Consume('"')) return WrongType(what, "a string");
  const std::string_view plain = TakePlain(in_);
  if (in_.Consume('"')) [[likely]]
    return plain;
  return ReadEscapedString(plain);
}

absl::StatusOr<std::string_view> JsonReader::ReadEscapedString(
    std::string_view start) {
  // This needs no charge: it is no longer than the JSON text, which the budget
  // has paid for.
  std::string text(start);
  while (!in_.Consume('"')) {
    if (!in_.Consume('\\')) return Malformed("the string's closing quote");
    ASSIGN_OR_RETURN(const char32_t character, ReadEscape());
    AppendUtf8(character, text);
    text += in_.TakeWhile(kIsPlain);
  }
  return arena_.Copy(text, budget_);
}

absl::StatusOr<char32_t> JsonReader::ReadEscape() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  for (size_t i = 0; i < kLetters.size(); ++i) {
    if (in_.Consume(kLetters[i])) return kMeanings[i];
  }
  if (!in_.Consume('u')) return Malformed("an escape letter");
  ASSIGN_OR_RETURN(const char32_t high, ReadHex());
  if (high < 0xD800 || high > 0xDFFF) return high;
  if (high > 0xDBFF || !in_.Consume("\\u"))
    return Malformed("a whole surrogate pair");
  ASSIGN_OR_RETURN(const char32_t low, ReadHex());
  if (low < 0xDC00 || low > 0xDFFF) return Malformed("a whole surrogate pair");
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

absl::StatusOr<char32_t> JsonReader::ReadHex() {
  char32_t value = 0;
  for (int i = 0; i < 4; ++i) {
    const auto digit = static_cast<char>(in_.Peek());
    if (!absl::ascii_isxdigit(digit) || !in_.Consume(digit))
      return Malformed("four hex digits");
    value =
        value * 16 +
        (kIsDigit(digit) ? digit - '0' : absl::ascii_tolower(digit) - 'a' + 10);
  }
  return value;
}

absl::StatusOr<uint64_t> JsonReader::ReadUnsigned(std::string_view what) {
  Peek();
  // Any 19 digits fit, so only a longer number needs its steps checked.
  constexpr size_t kSafeDigits = 19;
  Cursor ahead(in_.PeekRest());
  const std::string_view digits = ahead.TakeWhile(kIsDigit);
  const std::string_view safe = Prefix(digits, kSafeDigits);
  uint64_t start = 0;
  for (const char digit : safe) start = start * 10 + (digit - '0');
  CheckedU64 value = start;
  for (const char digit : DropPrefix(digits, kSafeDigits))
    value = value * 10 + (digit - '0');
  const int next = ahead.Peek();
  if (digits.empty() || next == '.' || next == 'e' || next == 'E')
    return WrongType(what, "a whole number that is not negative");
  if (digits.size() > 1 && ByteAt(digits, 0) == '0')
    return Malformed("a number without leading zeros");
  if (!value.ToOptional())
    return WrongType(what, "a number that does not overflow 64 bits");
  RETURN_IF_ERROR(in_.Skip(digits.size(), what));
  return value.Saturated();
}

absl::Status JsonReader::SkipNumber() {
  in_.Consume('-');
  if (!in_.Consume('0') && in_.TakeWhile(kIsDigit).empty())
    return Malformed("a value");
  if (in_.Consume('.') && in_.TakeWhile(kIsDigit).empty())
    return Malformed("a digit");
  if (in_.Consume('e') || in_.Consume('E')) {
    if (!in_.Consume('+')) in_.Consume('-');
    if (in_.TakeWhile(kIsDigit).empty()) return Malformed("a digit");
  }
  return absl::OkStatus();
}

absl::Status JsonReader::SkipToken() {
  switch (Peek()) {
    case '{':
      return ReadObject(
          "", [&](std::string_view, uint64_t) { return SkipToken(); });
    case '[':
      return ReadArray("", [&] { return SkipToken(); });
    case '"':
      return ReadString("").status();
    default:
      if (in_.Consume("true") || in_.Consume("false") || in_.Consume("null"))
        return absl::OkStatus();
      return SkipNumber();
  }
}

absl::StatusOr<std::string_view> JsonReader::SkipValue() {
  Peek();
  Cursor start = in_;
  RETURN_IF_ERROR(SkipToken());
  return start.ReadString(in_.offset() - start.offset(), "a value");
}

absl::Status JsonReader::ExpectEnd() {
  return Peek() == -1 ? absl::OkStatus() : Malformed("nothing more");
}

absl::Status JsonReader::Malformed(std::string_view expected) {
  return MalformedJson(in_, expected);
}

absl::Status JsonReader::WrongType(std::string_view what,
                                   std::string_view expected) {
  const uint64_t start = offset();
  ASSIGN_OR_RETURN(const std::string_view text, SkipValue());
  return Fault(
      rules::kJsonSchema,
      absl::StrCat(what, " must be ", expected, ", found ", Quote(text, 40)),
      {start});
}

absl::Status JsonReader::TooDeep() {
  return Fault(rules::kJsonSchema,
               absl::StrCat("JSON is nested more than ", kMaxDepth, " deep"),
               {in_.offset()});
}

}  // namespace tensorgate
