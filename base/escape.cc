#include "base/escape.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/utf8.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Control characters, and those that are invisible or reorder a line: Unicode's
// default ignorable code points, except the selectors that emoji need.
bool IsUnprintable(char32_t c) {
  constexpr std::pair<char32_t, char32_t> kRanges[] = {
      {0, 0x1F},          {0x7F, 0x9F},       {0xAD, 0xAD},
      {0x34F, 0x34F},     {0x61C, 0x61C},     {0x115F, 0x1160},
      {0x17B4, 0x17B5},   {0x180B, 0x180F},   {0x200B, 0x200F},
      {0x2028, 0x202E},   {0x2060, 0x206F},   {0x3164, 0x3164},
      {0xFEFF, 0xFEFF},   {0xFFA0, 0xFFA0},   {0xFFF0, 0xFFFB},
      {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF}};
  const auto* range = std::ranges::lower_bound(
      kRanges, c, {}, &std::pair<char32_t, char32_t>::second);
  return range != std::end(kRanges) && range->first <= c;
}

void AppendUtf16Escape(uint32_t unit, std::string& out) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  out += {'\\',
          'u',
          kDigits[unit >> 12],
          kDigits[unit >> 8 & 15],
          kDigits[unit >> 4 & 15],
          kDigits[unit & 15]};
}

// The letter that follows the backslash, or zero.
char ShortEscape(char32_t c) {
  switch (c) {
    case '\b':
      return 'b';
    case '\f':
      return 'f';
    case '\n':
      return 'n';
    case '\r':
      return 'r';
    case '\t':
      return 't';
    case '\\':
      return '\\';
    case '"':
      return '"';
    default:
      return 0;
  }
}

// Moves the leading ASCII that needs no escape to `out`, which is nearly every
// name whole. Returns whether any text is left.
bool MovePlainRun(std::string_view& text, std::string& out) {
  const auto is_plain = [](char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
  };
  const size_t length = std::ranges::find_if_not(text, is_plain) - text.begin();
  out += text.substr(0, length);
  text.remove_prefix(length);
  return !text.empty();
}

void AppendEscaped(std::string_view text, bool quoted, std::string& out) {
  while (MovePlainRun(text, out)) {
    const auto [c, length] = DecodeUtf8(text);
    if (const char letter = ShortEscape(c);
        letter != 0 && (quoted || c != '"')) {
      out += {'\\', letter};
    } else if (length > 0 && !IsUnprintable(c)) {
      out += text.substr(0, length);
    } else if (length <= 1) {
      absl::StrAppend(
          &out, "\\x",
          absl::Hex(static_cast<uint8_t>(text[0]), absl::kZeroPad2));
    } else {
      absl::StrAppend(&out, "\\u{", absl::Hex(uint32_t{c}), "}");
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
}

}  // namespace

std::string Escape(std::string_view text) {
  std::string out;
  AppendEscaped(text, /*quoted=*/false, out);
  return out;
}

std::string Quote(std::string_view text, size_t max_bytes) {
  const size_t kept = WholeCharacters(text, max_bytes).size();
  std::string out = "\"";
  AppendEscaped(text.substr(0, kept), /*quoted=*/true, out);
  out += kept < text.size() ? "\"..." : "\"";
  return out;
}

void AppendJsonString(std::string_view text, JsonEscapes escapes,
                      std::string& out) {
  out += '"';
  AppendJsonText(text, escapes, out);
  out += '"';
}

void AppendJsonText(std::string_view text, JsonEscapes escapes,
                    std::string& out) {
  while (MovePlainRun(text, out)) {
    const CodePoint decoded = DecodeUtf8(text);
    const uint32_t c = decoded.length > 0 ? decoded.value : 0xFFFD;
    const bool numeric =
        c < 0x20 || (escapes == JsonEscapes::kAscii && c >= 0x7F) ||
        (escapes == JsonEscapes::kPrintable && IsUnprintable(c));
    if (const char letter = ShortEscape(c); letter != 0) {
      out += {'\\', letter};
    } else if (!numeric) {
      AppendUtf8(c, out);
    } else if (c < 0x10000) {
      AppendUtf16Escape(c, out);
    } else {
      AppendUtf16Escape(0xD7C0 + (c >> 10), out);
      AppendUtf16Escape(0xDC00 + (c & 0x3FF), out);
    }
    text.remove_prefix(std::max<size_t>(decoded.length, 1));
  }
}

}  // namespace tensorgate
