// Finds the strings in a JSON configuration without validating it.
//
// Loaders read these files with Python's json module, which accepts more than
// RFC 8259 does. A strict reader would stop early and miss what Python goes on
// to see, so this one never fails. It follows quotes, escapes and braces, and
// takes a string before a colon for a key.
#include "parsers/json/string_search.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/utf8.h"

namespace tensorgate {
namespace {

// `in` stands after a backslash, and moves only if this succeeds.
std::optional<uint32_t> ReadCodeUnit(Cursor& in) {
  Cursor ahead = in;
  if (!ahead.Consume('u')) return std::nullopt;
  const std::string_view digits = ahead.ReadString(4, "an escape").value_or("");
  uint32_t unit = 0;
  if (!std::ranges::all_of(digits, absl::ascii_isxdigit) ||
      !absl::SimpleHexAtoi(digits, &unit))
    return std::nullopt;
  in = ahead;
  return unit;
}

void AppendEscape(Cursor& in, std::string& out) {
  if (std::optional<uint32_t> unit = ReadCodeUnit(in)) {
    // A high surrogate and a low one after it make one character.
    if (Cursor ahead = in; *unit >> 10 == 0x36 && ahead.Consume('\\')) {
      if (const uint32_t low = ReadCodeUnit(ahead).value_or(0);
          low >> 10 == 0x37) {
        unit = 0x10000 + ((*unit & 0x3FF) << 10 | (low & 0x3FF));
        in = ahead;
      }
    }
    return AppendUtf8(*unit, out);
  }
  constexpr std::string_view kLetters = "bfnrt";
  const auto letter =
      static_cast<char>(in.Read<uint8_t>("an escape").value_or('\\'));
  const size_t known = kLetters.find(letter);
  out.push_back(known == std::string_view::npos ? letter : "\b\f\n\r\t"[known]);
}

// `in` is just inside a string.
void ReadString(Cursor& in, std::string& out) {
  out.clear();
  while (true) {
    out.append(in.TakeWhile([](uint8_t c) { return c != '"' && c != '\\'; }));
    if (!in.Consume('\\')) break;
    AppendEscape(in, out);
  }
  in.Consume('"');
}

}  // namespace

void ForEachJsonString(Cursor in,
                       absl::FunctionRef<void(const JsonString&)> visit) {
  std::string text;
  std::string outer_key;
  std::string last_key;
  uint64_t open_objects = 0;
  bool is_key = false;
  while (true) {
    in.TakeWhile(absl::ascii_isspace);
    const bool is_value = is_key && in.Peek() == '"';
    for (const char c : in.TakeWhile([](uint8_t c) { return c != '"'; })) {
      if (c == '{') ++open_objects;
      if (c == '}' && open_objects > 0) --open_objects;
      if (open_objects == 0) outer_key.clear();
    }
    const uint64_t offset = in.offset();
    if (!in.Consume('"')) return;
    ReadString(in, text);
    in.TakeWhile(absl::ascii_isspace);
    is_key = in.Consume(':');
    if (is_key) last_key = text;
    if (is_key && open_objects == 1) outer_key = text;
    visit({text, offset, is_key, is_value, outer_key, last_key});
  }
}

}  // namespace tensorgate
