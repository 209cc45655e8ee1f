#include "base/escape.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/utf8.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// Control characters, and those that are invisible or reorder a line.
bool IsUnprintable(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0xAD || c == 0x61C ||
         (c >= 0x200B && c <= 0x200F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2060 && c <= 0x206F) || c == 0xFEFF ||
         (c >= 0xE0000 && c <= 0xE007F);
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
      absl::StrAppendFormat(&out, "\\x%02x", static_cast<uint8_t>(text[0]));
    } else {
      absl::StrAppendFormat(&out, "\\u{%x}", uint32_t{c});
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
  size_t kept = std::min(text.size(), max_bytes);
  // Steps back to the start of a character, which is at most three bytes away.
  for (int step = 0; step < 3 && kept > 0 && kept < text.size() &&
                     (text[kept] & 0xC0) == 0x80;
       ++step)
    --kept;
  std::string out = "\"";
  AppendEscaped(text.substr(0, kept), /*quoted=*/true, out);
  out += kept < text.size() ? "\"..." : "\"";
  return out;
}

void AppendJsonString(std::string_view text, JsonEscapes escapes,
                      std::string& out) {
  out += '"';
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
      absl::StrAppendFormat(&out, "\\u%04x", c);
    } else {
      absl::StrAppendFormat(&out, "\\u%04x\\u%04x", 0xD7C0 + (c >> 10),
                            0xDC00 + (c & 0x3FF));
    }
    text.remove_prefix(std::max<size_t>(decoded.length, 1));
  }
  out += '"';
}

}  // namespace tensorgate
