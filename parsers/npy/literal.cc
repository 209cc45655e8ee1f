// NumPy reads a header with ast.literal_eval(). This recursive-descent parser
// takes the part of that syntax which writers use, and refuses the rest, so
// that it never gives a header another meaning than Python does.
#include "parsers/npy/literal.h"

#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/numpy.h"
#include "base/status_macros.h"
#include "base/utf8.h"

namespace tensorgate {
namespace {

using Kind = PyLiteral::Kind;

// Python's parser has the same limit. It also bounds our recursion.
constexpr int kMaxNesting = 200;
constexpr std::string_view kMemory = "memory for the header";

class LiteralParser {
 public:
  LiteralParser(Cursor in, Budget& budget) : in_(in), budget_(budget) {}

  absl::StatusOr<PyLiteral> ParseAll() {
    ASSIGN_OR_RETURN(PyLiteral literal, Parse(0));
    SkipSpace();
    if (!in_.at_end()) return Expected("nothing more");
    return literal;
  }

 private:
  absl::Status Expected(std::string_view what) const {
    return Fault(
        rules::kNpyHeader,
        absl::StrCat("the array's header is malformed: expected ", what),
        {in_.offset()});
  }

  void SkipSpace() {
    do {
      in_.TakeWhile(
          [](uint8_t c) { return c != '\v' && absl::ascii_isspace(c); });
    } while (in_.Peek() == '#' && !in_.TakeWhile([](uint8_t c) {
                                        return c != '\n' && c != '\r' && c != 0;
                                      })
                                       .empty());
  }

  bool Next(char expected) {
    SkipSpace();
    return in_.Consume(expected);
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by kMaxNesting.
  absl::StatusOr<PyLiteral> Parse(int depth) {
    SkipSpace();
    if (depth > kMaxNesting) return Expected("at most 200 levels of nesting");
    const uint64_t offset = in_.offset();
    if (in_.Consume('(')) return ParseItems({Kind::kTuple, offset}, ')', depth);
    if (in_.Consume('[')) return ParseItems({Kind::kList, offset}, ']', depth);
    if (in_.Consume('{')) return ParseItems({Kind::kDict, offset}, '}', depth);
    if (in_.Consume("True")) return PyLiteral{Kind::kBool, offset, 1};
    if (in_.Consume("False")) return PyLiteral{Kind::kBool, offset, 0};
    if (in_.Consume("None")) return PyLiteral{Kind::kNone, offset};
    if (in_.Peek() >= '0' && in_.Peek() <= '9') return ParseInteger();
    in_.Consume('u');
    if (in_.Consume('\'')) return ParseString({Kind::kString, offset}, '\'');
    if (in_.Consume('"')) return ParseString({Kind::kString, offset}, '"');
    return Expected("a string, a container, a bool or a number without a sign");
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by kMaxNesting.
  absl::StatusOr<PyLiteral> ParseItems(PyLiteral container, char closer,
                                       int depth) {
    while (!Next(closer)) {
      ASSIGN_OR_RETURN(PyLiteral item, Parse(depth + 1));
      RETURN_IF_ERROR(
          budget_.Append(container.items, std::move(item), kMemory));
      if (container.kind == Kind::kDict) {
        if (!Next(':')) return Expected("a colon");
        ASSIGN_OR_RETURN(PyLiteral value, Parse(depth + 1));
        RETURN_IF_ERROR(
            budget_.Append(container.items, std::move(value), kMemory));
      }
      if (Next(',')) continue;
      if (!Next(closer)) return Expected("a comma or a closing bracket");
      // Parentheses without a comma only group.
      if (container.kind == Kind::kTuple && container.items.size() == 1)
        return std::move(container.items[0]);
      break;
    }
    return container;
  }

  absl::StatusOr<PyLiteral> ParseInteger() {
    PyLiteral literal{Kind::kInteger, in_.offset()};
    const std::string_view digits = in_.TakeWhile(absl::ascii_isdigit);
    // A leading zero means octal to Python 2.
    if (!absl::SimpleAtoi(digits, &literal.number) ||
        (digits.starts_with('0') && literal.number != 0)) {
      return Expected("a decimal number that fits in 64 bits");
    }
    in_.Consume('L');
    return literal;
  }

  absl::StatusOr<PyLiteral> ParseString(PyLiteral literal, char quote) {
    while (true) {
      const std::string_view plain = in_.TakeWhile([&](uint8_t c) {
        return c != static_cast<uint8_t>(quote) && c != '\\' && c != '\n' &&
               c != '\r' && c != 0;
      });
      RETURN_IF_ERROR(budget_.Charge(2 * plain.size() + 8, kMemory));
      literal.text += plain;
      if (in_.Consume(quote)) return literal;
      if (!in_.Consume('\\')) return Expected("a closing quote");
      ASSIGN_OR_RETURN(const char32_t escaped, ParseEscape());
      AppendUtf8(escaped, literal.text);
    }
  }

  // The escapes that repr() writes.
  absl::StatusOr<char32_t> ParseEscape() {
    constexpr std::pair<char, char> kSimple[] = {{'\\', '\\'}, {'\'', '\''},
                                                 {'"', '"'},   {'n', '\n'},
                                                 {'r', '\r'},  {'t', '\t'}};
    constexpr std::pair<char, size_t> kHex[] = {{'x', 2}, {'u', 4}, {'U', 8}};
    for (const auto& [letter, meaning] : kSimple) {
      if (in_.Consume(letter)) return static_cast<char32_t>(meaning);
    }
    for (const auto& [letter, length] : kHex) {
      if (!in_.Consume(letter)) continue;
      size_t seen = 0;
      const std::string_view digits = in_.TakeWhile([&](uint8_t c) {
        return seen++ < length && absl::ascii_isxdigit(c);
      });
      uint32_t value = 0;
      if (digits.size() == length && absl::SimpleHexAtoi(digits, &value) &&
          value <= 0x10FFFF)
        return char32_t{value};
      break;
    }
    return Expected("a known escape");
  }

  Cursor in_;
  Budget& budget_;
};

}  // namespace

absl::StatusOr<PyLiteral> ParsePyLiteral(Cursor in, Budget& budget) {
  return LiteralParser(in, budget).ParseAll();
}

}  // namespace tensorgate
