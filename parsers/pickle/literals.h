// The text forms of protocol 0, and integers of any size.
#ifndef TENSORGATE_PARSERS_PICKLE_LITERALS_H_
#define TENSORGATE_PARSERS_PICKLE_LITERALS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tensorgate::pickle {

// Python refuses to convert longer integers to and from text.
inline constexpr size_t kMaxDecimalDigits = 4300;

// A decimal integer as picklers write it, to little-endian two's complement.
std::optional<std::string> DecimalToBinary(std::string_view text);
// The reverse. Empty for a number that is too long.
std::optional<std::string> BinaryToDecimal(std::string_view bytes);
// Empty if the number does not fit.
std::optional<int64_t> BinaryToInt(std::string_view bytes);

// False if no unpickler reads this argument of INT, LONG or FLOAT.
bool MayBeNumber(std::string_view line);

// The argument of GET or PUT, in every spelling that an unpickler takes.
std::optional<uint64_t> ParseMemoIndex(std::string_view line);
// Whether `line` could be, or be the start of, a memo index that is too large
// for ParseMemoIndex().
bool MayBeLargeIndex(std::string_view line);

// The argument of STRING: quoted, with backslash escapes.
std::optional<std::string> DecodeStringLiteral(std::string_view line);
// The argument of UNICODE, to UTF-8.
std::optional<std::string> DecodeRawUnicodeEscape(std::string_view line);

// How many Latin-1 characters UTF-8 `text` holds; empty if it holds others.
std::optional<uint64_t> Latin1Length(std::string_view text);
// `out` holds Latin1Length(text) bytes.
void EncodeLatin1(std::string_view text, std::span<uint8_t> out);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_LITERALS_H_
