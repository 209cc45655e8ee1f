// Decodes the arguments that protocol 0 writes as text, and converts integers
// of any size. A big integer is a string of bytes in little-endian two's
// complement, as the LONG1 and LONG4 opcodes store it.
#include "parsers/pickle/literals.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/cursor.h"
#include "base/slice.h"
#include "base/utf8.h"

namespace tensorgate::pickle {
namespace {

// Decimal digits are converted 15 at a time, so that a chunk times 256 fits in
// 64 bits.
constexpr uint64_t kChunk = 1'000'000'000'000'000;
constexpr size_t kChunkDigits = 15;

bool IsNegative(std::string_view bytes) {
  return ByteAt(Suffix(bytes, 1), 0) >= 0x80;
}

void Negate(std::string& bytes) {
  unsigned carry = 1;
  for (char& byte : bytes) {
    carry += static_cast<uint8_t>(~byte);
    byte = static_cast<char>(carry);
    carry >>= 8;
  }
}

std::optional<uint32_t> ReadHex(Cursor& in, size_t digits) {
  const absl::StatusOr<std::string_view> text = in.ReadString(digits, "escape");
  uint32_t value = 0;
  if (!text.ok() || !std::ranges::all_of(*text, absl::ascii_isxdigit) ||
      !absl::SimpleHexAtoi(*text, &value))
    return std::nullopt;
  return value;
}

// Appends what a backslash and the bytes after it stand for.
bool DecodeEscape(Cursor& in, std::string& out) {
  if (in.at_end()) return false;
  if (in.Consume('x')) {
    const std::optional<uint32_t> value = ReadHex(in, 2);
    out.push_back(static_cast<char>(value.value_or(0)));
    return value.has_value();
  }
  int count = 0;
  const std::string_view octal = in.TakeWhile(
      [&](uint8_t c) { return c >= '0' && c <= '7' && ++count <= 3; });
  if (!octal.empty()) {
    unsigned value = 0;
    for (const char digit : octal) value = value * 8 + (digit - '0');
    out.push_back(static_cast<char>(value));
    return true;
  }
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const size_t known = kLetters.find(static_cast<char>(in.Peek()));
  out.push_back(known != std::string_view::npos && in.Consume(kLetters[known])
                    ? kMeanings[known]
                    : '\\');
  return true;
}

}  // namespace

std::optional<std::string> DecimalToBinary(std::string_view text) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  // Unpicklers disagree on whether a leading zero means octal.
  if (text.empty() || text.size() > kMaxDecimalDigits ||
      (text.size() > 1 && text.starts_with('0')) ||
      !std::ranges::all_of(text, absl::ascii_isdigit))
    return std::nullopt;
  std::string bytes;
  while (!text.empty()) {
    uint64_t carry = 0;
    uint64_t scale = 1;
    const std::string_view chunk = Prefix(text, kChunkDigits);
    for (const char digit : chunk) {
      carry = carry * 10 + (digit - '0');
      scale *= 10;
    }
    text = DropPrefix(text, chunk.size());
    for (char& byte : bytes) {
      carry += static_cast<uint8_t>(byte) * scale;
      byte = static_cast<char>(carry);
      carry >>= 8;
    }
    for (; carry != 0; carry >>= 8) bytes.push_back(static_cast<char>(carry));
  }
  bytes.push_back('\0');
  if (negative) Negate(bytes);
  return bytes;
}

std::optional<std::string> BinaryToDecimal(std::string_view bytes) {
  if (bytes.size() > kMaxDecimalDigits * 2 / 5) return std::nullopt;
  std::string magnitude(bytes);
  if (IsNegative(bytes)) Negate(magnitude);
  std::ranges::reverse(magnitude);
  std::vector<uint64_t> chunks = {0};
  for (const char byte : magnitude) {
    uint64_t carry = static_cast<uint8_t>(byte);
    for (uint64_t& chunk : chunks) {
      carry += chunk << 8;
      chunk = carry % kChunk;
      carry /= kChunk;
    }
    if (carry != 0) chunks.push_back(carry);
  }
  std::string text = absl::StrCat(IsNegative(bytes) ? "-" : "", chunks.back());
  for (size_t i = chunks.size() - 1; i-- > 0;)
    absl::StrAppend(&text, absl::Dec(chunks[i], absl::kZeroPad15));
  return text;
}

std::optional<int64_t> BinaryToInt(std::string_view bytes) {
  const bool negative = IsNegative(bytes);
  const std::string_view low = Prefix(bytes, sizeof(int64_t));
  if (bytes.find_first_not_of(negative ? '\xff' : '\0', low.size()) !=
      std::string_view::npos)
    return std::nullopt;
  int64_t value = negative ? -1 : 0;
  std::ranges::copy(low, reinterpret_cast<char*>(&value));
  if ((value < 0) != negative) return std::nullopt;
  return value;
}

bool MayBeNumber(std::string_view line) {
  // Any base, "infinity" and "nan". The C unpickler stops at a NUL.
  constexpr std::string_view kOtherCharacters = "+-._ilnotxy";
  return std::ranges::all_of(Before(line, '\0'), [&](char c) {
    return absl::ascii_isxdigit(c) || absl::ascii_isspace(c) ||
           absl::StrContains(kOtherCharacters, absl::ascii_tolower(c));
  });
}

std::optional<uint64_t> ParseMemoIndex(std::string_view line) {
  // Python's C unpickler reads the line as a C string.
  std::string digits(Before(line, '\0'));
  std::erase(digits, '_');
  int64_t index = 0;
  if (!absl::SimpleAtoi(digits, &index) || index < 0) return std::nullopt;
  return index;
}

bool MayBeLargeIndex(std::string_view line) {
  return line.size() > std::numeric_limits<int64_t>::digits10 &&
         line.find_first_not_of("0123456789_+- \t\v\f\r") ==
             std::string_view::npos;
}

std::optional<std::string> DecodeStringLiteral(std::string_view line) {
  const std::string_view quote = Prefix(line, 1);
  if (line.size() < 2 || (quote != "'" && quote != "\"") ||
      !line.ends_with(quote))
    return std::nullopt;
  Cursor in(AsBytes(DropSuffix(DropPrefix(line, 1), 1)));
  std::string out;
  while (!in.at_end()) {
    out.append(in.TakeWhile([](uint8_t c) { return c != '\\'; }));
    if (in.Consume('\\') && !DecodeEscape(in, out)) return std::nullopt;
  }
  return out;
}

std::optional<std::string> DecodeRawUnicodeEscape(std::string_view line) {
  Cursor in(AsBytes(line));
  std::string out;
  while (!in.at_end()) {
    for (const char c : in.TakeWhile([](uint8_t c) { return c != '\\'; }))
      AppendUtf8(static_cast<uint8_t>(c), out);
    if (!in.Consume('\\')) break;
    if (const bool is_short = in.Consume('u'); is_short || in.Consume('U')) {
      const std::optional<uint32_t> value = ReadHex(in, is_short ? 4 : 8);
      if (!value || *value > 0x10ffff) return std::nullopt;
      AppendUtf8(*value, out);
    } else {
      out.append(in.Consume('\\') ? 2 : 1, '\\');
    }
  }
  return out;
}

std::optional<uint64_t> Latin1Length(std::string_view text) {
  // In UTF-8, a Latin-1 character is an ASCII byte, or 0xC2 or 0xC3 and one
  // continuation byte. The loop has no branches, as the text can be a whole
  // array.
  uint64_t length = 0;
  bool inside = false;
  bool malformed = false;
  for (const uint8_t byte : AsBytes(text)) {
    const bool continues = (byte & 0xc0) == 0x80;
    malformed |= continues != inside;
    inside = (byte & 0xfe) == 0xc2;
    malformed |= byte >= 0xc0 && !inside;
    length += !continues;
  }
  if (malformed || inside) return std::nullopt;
  return length;
}

void EncodeLatin1(std::string_view text, std::span<uint8_t> out) {
  size_t next = 0;
  uint8_t previous = 0;
  for (const uint8_t byte : AsBytes(text)) {
    // A lead byte does not advance `next`, so its continuation overwrites it.
    out[next] = byte < 0x80
                    ? byte
                    : static_cast<uint8_t>(previous << 6 | (byte & 0x3f));
    next += byte < 0xc0;
    previous = byte;
  }
}

}  // namespace tensorgate::pickle
