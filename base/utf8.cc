#include "base/utf8.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace tensorgate {

CodePoint DecodeUtf8(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return {};
  char32_t value = lead & (0x7F >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    value = value << 6 | (byte & 0x3F);
  }
  constexpr char32_t kSmallestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  if (value < kSmallestOfLength[length] || value > 0x10FFFF ||
      (value >= 0xD800 && value <= 0xDFFF))
    return {};
  return {value, length};
}

size_t ValidUtf8Prefix(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  std::string_view rest = text;
  while (!rest.empty()) {
    if (uint64_t words[4]; rest.size() >= sizeof words) {
      std::memcpy(words, rest.data(), sizeof words);
      if (((words[0] | words[1] | words[2] | words[3]) & kHighBits) == 0) {
        rest.remove_prefix(sizeof words);
        continue;
      }
    }
    if (uint64_t word = 0; rest.size() >= sizeof word) {
      std::memcpy(&word, rest.data(), sizeof word);
      if ((word & kHighBits) == 0) {
        rest.remove_prefix(sizeof word);
        continue;
      }
    }
    const size_t length = DecodeUtf8(rest).length;
    if (length == 0) break;
    rest.remove_prefix(length);
  }
  return text.size() - rest.size();
}

bool IsUtf8(std::string_view text) {
  return ValidUtf8Prefix(text) == text.size();
}

std::string_view WholeCharacters(std::string_view text, size_t max_bytes) {
  size_t kept = std::min(text.size(), max_bytes);
  // The start of a character is at most three bytes away.
  for (int step = 0; step < 3 && kept > 0 && kept < text.size() &&
                     (text[kept] & 0xC0) == 0x80;
       ++step)
    --kept;
  return text.substr(0, kept);
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  return absl::StripPrefix(text, kByteOrderMark);
}

bool HasUtf16ByteOrderMark(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

bool IsText(std::string_view text) {
  return std::ranges::none_of(text, [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
}

void AppendUtf8(char32_t value, std::string& out) {
  if (value < 0x80) {
    out += static_cast<char>(value);
    return;
  }
  const int followers = value < 0x800 ? 1 : value < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80 >> followers) | (value >> (6 * followers)));
  for (int shift = 6 * (followers - 1); shift >= 0; shift -= 6) {
    out += static_cast<char>(0x80 | ((value >> shift) & 0x3F));
  }
}

}  // namespace tensorgate
