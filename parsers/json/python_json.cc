// The grammar of Python's json module, which is RFC 8259 with these changes:
//
//   NaN, Infinity and -Infinity are values.
//   An escape may be half of a surrogate pair.
//   A whole number has at most 4300 digits. Other numbers have any size.
//   A byte order mark is an error.
//
// Keys may repeat. Nesting is followed without recursion, so that no limit can
// be raised far enough to overflow the stack.
#include "parsers/json/python_json.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/utf8.h"
#include "parsers/json/malformed.h"

namespace tensorgate {
namespace {

// The default of sys.get_int_max_str_digits().
constexpr size_t kMostDigits = 4300;

class Scanner {
 public:
  Scanner(ByteSpan json, Budget& budget) : in_(json), budget_(budget) {}

  absl::Status Scan() {
    do {
      RETURN_IF_ERROR(DescendToLeaf());
      RETURN_IF_ERROR(ClimbToNextValue());
    } while (!closers_.empty());
    return Peek() == -1 ? absl::OkStatus() : Malformed("nothing more");
  }

 private:
  // The first byte of the next token.
  int Peek() {
    in_.TakeWhile([](uint8_t c) {
      return c == ' ' || c == '\n' || c == '\r' || c == '\t';
    });
    return in_.Peek();
  }
  bool Consume(char token) { return Peek() == token && in_.Consume(token); }
  size_t SkipDigits() { return in_.TakeWhile(absl::ascii_isdigit).size(); }

  // Opens brackets until it has passed a scalar or stands in an empty pair.
  absl::Status DescendToLeaf() {
    while (Peek() == '{' || Peek() == '[') {
      RETURN_IF_ERROR(budget_.Check(&Limits::max_depth, closers_.size() + 1,
                                    "the nesting depth", {in_.offset()}));
      const char closer = Peek() == '{' ? '}' : ']';
      RETURN_IF_ERROR(in_.Skip(1, "a bracket"));
      RETURN_IF_ERROR(budget_.Append(closers_, closer, "nested JSON"));
      if (Peek() == closer) return absl::OkStatus();
      RETURN_IF_ERROR(SkipKeyIfInObject());
    }
    return in_.Consume('"') ? SkipString() : SkipWordOrNumber();
  }

  // Closes brackets until a comma promises another value, or none is open.
  absl::Status ClimbToNextValue() {
    for (; !closers_.empty(); closers_.pop_back()) {
      if (Consume(',')) return SkipKeyIfInObject();
      if (!Consume(closers_.back()))
        return Malformed(closers_.back() == '}' ? "',' or '}'" : "',' or ']'");
    }
    return absl::OkStatus();
  }

  absl::Status SkipKeyIfInObject() {
    if (closers_.back() != '}') return absl::OkStatus();
    if (!Consume('"')) return Malformed("a key in double quotes");
    RETURN_IF_ERROR(SkipString());
    return Consume(':') ? absl::OkStatus() : Malformed("':'");
  }

  // The opening quote has been consumed.
  absl::Status SkipString() {
    while (true) {
      in_.TakeWhile(
          [](uint8_t c) { return c != '"' && c != '\\' && c >= 0x20; });
      if (in_.Consume('"')) return absl::OkStatus();
      if (!in_.Consume('\\')) return Malformed("the string's closing quote");
      RETURN_IF_ERROR(SkipEscape());
    }
  }

  absl::Status SkipEscape() {
    for (const char letter : std::string_view("\"\\/bfnrt")) {
      if (in_.Consume(letter)) return absl::OkStatus();
    }
    if (!in_.Consume('u')) return Malformed("an escape letter");
    const ByteSpan rest = in_.PeekRest();
    if (std::ranges::count_if(Prefix(rest, 4), absl::ascii_isxdigit) != 4)
      return Malformed("four hex digits");
    return in_.Skip(4, "an escape");
  }

  absl::Status SkipWordOrNumber() {
    if (in_.Peek() > '9') {
      for (const char* word : {"true", "false", "null", "NaN", "Infinity"}) {
        if (in_.Consume(word)) return absl::OkStatus();
      }
    }
    const uint64_t start = in_.offset();
    if (in_.Consume('-') && in_.Consume("Infinity")) return absl::OkStatus();
    const size_t digits = in_.Consume('0') ? 1 : SkipDigits();
    if (digits == 0) return Malformed("a value");
    const uint64_t whole_end = in_.offset();
    if (in_.Consume('.') && SkipDigits() == 0) return Malformed("a digit");
    if (in_.Consume('e') || in_.Consume('E')) {
      if (!in_.Consume('+')) in_.Consume('-');
      if (SkipDigits() == 0) return Malformed("a digit");
    }
    if (digits <= kMostDigits || in_.offset() != whole_end)
      return absl::OkStatus();
    return Fault(rules::kJsonSyntax,
                 absl::StrCat("a whole number has ", digits,
                              " digits, and Python reads ", kMostDigits),
                 {start});
  }

  absl::Status Malformed(std::string_view expected) const {
    return MalformedJson(in_, expected);
  }

  Cursor in_;
  Budget& budget_;
  std::vector<char> closers_;
};

}  // namespace

absl::Status ScanPythonJson(ByteSpan json, Budget& budget) {
  const std::string_view text = AsText(json);
  if (text.starts_with(kByteOrderMark) || HasUtf16ByteOrderMark(text)) {
    return Fault(rules::kJsonSyntax,
                 "the file starts with a byte order mark, which loaders "
                 "refuse; save it as UTF-8 without one",
                 {0});
  }
  // Syntax comes first, so that a cut through a character is called a cut.
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(Scanner(json, budget).Scan());
  const size_t valid = ValidUtf8Prefix(text);
  if (valid == text.size()) return absl::OkStatus();
  return Fault(rules::kJsonSyntax, "malformed JSON: a string is not UTF-8",
               {valid});
}

}  // namespace tensorgate
