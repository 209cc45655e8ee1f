// A Jinja template is literal text with four kinds of tag:
//
//   {{ expression }}    {# comment #}
//   {% statement %}     {% raw %} literal text {% endraw %}
//
// Only expressions and statements hold code. Code could hide wherever we and
// Jinja disagree on where a tag or a string ends, so the rules are those of
// Lexer.tokeniter() in jinja2/lexer.py: a tag does not end inside a string or
// an open bracket.
#include "parsers/gguf/jinja.h"

#include <charconv>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/slice.h"
#include "base/utf8.h"

namespace tensorgate {
namespace {

bool IsNameByte(uint8_t byte) {
  return absl::ascii_isalnum(byte) || byte == '_';
}

// White space as Python has it.
bool IsSpace(char32_t c) {
  return (c >= 9 && c <= 13) || (c >= 0x1C && c <= 0x20) || c == 0x85 ||
         c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) ||
         c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F ||
         c == 0x3000;
}

void SkipSpace(Cursor& in) {
  while (true) {
    const CodePoint next = DecodeUtf8(AsText(in.PeekRest()));
    if (next.length == 0 || !IsSpace(next.value)) return;
    in.Skip(next.length, "").IgnoreError();
  }
}

// The next byte, which the caller knows to be there.
char Take(Cursor& in) { return in.Read<char>("").value_or('\0'); }

// Moves past `marker`, or else to the end.
bool SkipPast(Cursor& in, std::string_view marker) {
  const size_t found = AsText(in.PeekRest()).find(marker);
  const bool present = found != std::string_view::npos;
  in.Skip(present ? found + marker.size() : in.available(), "").IgnoreError();
  return present;
}

// `in` stands after "{%". Moves past the rest of the tag if it holds only
// `word`, and otherwise does not move.
bool ConsumeTag(Cursor& in, std::string_view word) {
  Cursor tag = in;
  if (!tag.Consume('-')) tag.Consume('+');
  SkipSpace(tag);
  if (!tag.Consume(word)) return false;
  SkipSpace(tag);
  if (!tag.Consume("%}") && !tag.Consume("-%}") && !tag.Consume("+%}"))
    return false;
  in = tag;
  return true;
}

// The names that the lint looks for are ASCII, so any other character is '?'.
char TakeCodePoint(Cursor& in, size_t max_digits, int base) {
  const std::string_view digits = Prefix(AsText(in.PeekRest()), max_digits);
  uint32_t value = 0;
  const char* const first = digits.data();
  const char* const end =
      std::from_chars(first, first + digits.size(), value, base).ptr;
  in.Skip(end - first, "").IgnoreError();
  return value < 128 ? static_cast<char>(value) : '?';
}

// Decodes the "{NAME}" after "\N", if it is a lower-case letter or "_".
// Python's special names consist of those.
char TakeNamedCharacter(Cursor& in) {
  in.Consume('{');
  const std::string_view name = in.TakeWhile(
      [](uint8_t c) { return absl::ascii_isalpha(c) || c == ' '; });
  in.Consume('}');
  if (absl::EqualsIgnoreCase(name, "LOW LINE")) return '_';
  constexpr std::string_view kLetter = "LATIN SMALL LETTER ";
  const bool letter = name.size() == kLetter.size() + 1 &&
                      absl::StartsWithIgnoreCase(name, kLetter);
  if (!letter) return '?';
  return absl::ascii_tolower(ByteAt(name, kLetter.size()));
}

// `in` stands after a backslash. Jinja decodes strings with Python's
// unicode-escape codec, so "\x5f" is one more way to write "_".
void AppendEscape(Cursor& in, std::string& text) {
  if (in.Consume("\r\n") || in.Consume('\n') || in.Consume('\r')) return;
  if (in.Peek() >= '0' && in.Peek() <= '7') {
    text += TakeCodePoint(in, 3, 8);
    return;
  }
  switch (Take(in)) {
    case 'x':
      text += TakeCodePoint(in, 2, 16);
      break;
    case 'u':
      text += TakeCodePoint(in, 4, 16);
      break;
    case 'U':
      text += TakeCodePoint(in, 8, 16);
      break;
    case 'N':
      text += TakeNamedCharacter(in);
      break;
    default:
      text += '?';
  }
}

std::string TakeString(Cursor& in) {
  const char quote = Take(in);
  std::string text;
  while (!in.at_end() && !in.Consume(quote)) {
    if (in.Consume('\\')) {
      AppendEscape(in, text);
    } else {
      text += Take(in);
    }
  }
  return text;
}

}  // namespace

std::optional<JinjaToken> JinjaLexer::Next() {
  if (closer_.empty() && !EnterTag()) return std::nullopt;
  SkipSpace(in_);
  if (in_.at_end()) return std::nullopt;
  if (depth_ == 0 && in_.Consume(closer_)) {
    closer_ = {};
    return JinjaToken{JinjaToken::kSymbol, ""};
  }
  if (in_.Peek() == '"' || in_.Peek() == '\'')
    return JinjaToken{JinjaToken::kString, TakeString(in_)};
  if (const std::string_view name = in_.TakeWhile(IsNameByte); !name.empty()) {
    return JinjaToken{JinjaToken::kName, std::string(name)};
  }
  const char symbol = Take(in_);
  if (absl::StrContains("([{", symbol)) ++depth_;
  if (absl::StrContains(")]}", symbol) && depth_ > 0) --depth_;
  return JinjaToken{JinjaToken::kSymbol, {symbol}};
}

bool JinjaLexer::EnterTag() {
  while (closer_.empty() && SkipPast(in_, "{")) {
    if (in_.Consume('#')) {
      SkipPast(in_, "#}");
    } else if (in_.Consume('{')) {
      closer_ = "}}";
    } else if (in_.Consume('%')) {
      if (ConsumeTag(in_, "raw")) {
        SkipRawBlock();
      } else {
        closer_ = "%}";
      }
    }
  }
  return !closer_.empty();
}

void JinjaLexer::SkipRawBlock() {
  while (SkipPast(in_, "{%")) {
    if (ConsumeTag(in_, "endraw")) return;
  }
}

}  // namespace tensorgate
