#include "parsers/json/key_search.h"

#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace tensorgate {
namespace {

bool ConsumeCharacter(Cursor& in, char wanted) {
  if (in.Consume(wanted)) return true;
  if (in.Peek() != '\\') return false;
  return in.Consume(absl::StrFormat("\\u%04x", wanted)) ||
         in.Consume(absl::StrFormat("\\u%04X", wanted));
}

// `in` is just inside a string.
bool SpellsKey(Cursor in, std::string_view key) {
  for (const char character : key) {
    if (!ConsumeCharacter(in, character)) return false;
  }
  if (!in.Consume('"')) return false;
  in.TakeWhile(absl::ascii_isspace);
  return in.Consume(':');
}

void SkipRestOfString(Cursor& in) {
  do {
    in.TakeWhile([](uint8_t c) { return c != '"' && c != '\\'; });
  } while (in.Consume('\\') && in.Skip(1, "an escape").ok());
  in.Consume('"');
}

}  // namespace

std::optional<uint64_t> FindJsonKey(Cursor in, std::string_view key) {
  while (true) {
    in.TakeWhile([](uint8_t c) { return c != '"'; });
    const uint64_t offset = in.offset();
    if (!in.Consume('"')) return std::nullopt;
    if (SpellsKey(in, key)) return offset;
    SkipRestOfString(in);
  }
}

}  // namespace tensorgate
