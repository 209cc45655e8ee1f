#ifndef TENSORGATE_PARSERS_JSON_JSON_READER_H_
#define TENSORGATE_PARSERS_JSON_JSON_READER_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/status_macros.h"

namespace tensorgate {

// A strict RFC 8259 reader that its caller drives, so no tree is built. `in`
// holds the whole text. Malformed JSON is `json-syntax`, and a value of another
// type than asked for is `json-schema`. Bytes above 0x7F pass through: whether
// they are UTF-8 is a validator's question.
class JsonReader {
 public:
  // Deeper values are refused by the safetensors library too.
  static constexpr int kMaxDepth = 127;

  JsonReader(Cursor in, Arena& arena, Budget& budget)
      : in_(in), arena_(arena), budget_(budget) {}

  // The first byte of the next token, or -1 at the end.
  int Peek() {
    if (in_.Peek() <= ' ') [[unlikely]] {
      in_.TakeWhile([](uint8_t c) {
        return c == ' ' || c == '\n' || c == '\r' || c == '\t';
      });
    }
    return in_.Peek();
  }
  // The file offset of the next token.
  uint64_t offset() {
    Peek();
    return in_.offset();
  }

  // Points into the text, or into the arena if it had escapes.
  absl::StatusOr<std::string_view> ReadString(std::string_view what);
  // Plain digits only: no sign, fraction or exponent.
  absl::StatusOr<uint64_t> ReadUnsigned(std::string_view what);
  bool ConsumeNull() { return Peek() == 'n' && in_.Consume("null"); }
  // Checks any value, and returns its text.
  absl::StatusOr<std::string_view> SkipValue();
  absl::Status ExpectEnd();
  // For a caller that reads a whole value by itself.
  Cursor& cursor() { return in_; }

  // Calls `read_member(key, key_offset)`, which must consume the value.
  template <typename ReadMember>
  absl::Status ReadObject(std::string_view what, ReadMember read_member) {
    if (Peek() != '{') return WrongType(what, "an object");
    return ReadItems('{', '}', [&]() -> absl::Status {
      const uint64_t key_offset = offset();
      if (Peek() != '"') return Malformed("a key in double quotes");
      ASSIGN_OR_RETURN(const std::string_view key, ReadString("a key"));
      if (!Consume(':')) return Malformed("':'");
      return read_member(key, key_offset);
    });
  }

  // Calls `read_item()`, which must consume one value.
  template <typename ReadItem>
  absl::Status ReadArray(std::string_view what, ReadItem read_item) {
    if (Peek() != '[') return WrongType(what, "an array");
    return ReadItems('[', ']', read_item);
  }

 private:
  bool Consume(char token) { return Peek() == token && in_.Consume(token); }

  template <typename ReadItem>
  absl::Status ReadItems(char open, char close, ReadItem read_item) {
    if (depth_ == kMaxDepth) return TooDeep();
    ++depth_;
    Consume(open);
    if (!Consume(close)) {
      do {
        RETURN_IF_ERROR(read_item());
      } while (Consume(','));
      if (!Consume(close))
        return Malformed(close == '}' ? "',' or '}'" : "',' or ']'");
    }
    --depth_;
    return absl::OkStatus();
  }

  absl::StatusOr<std::string_view> ReadEscapedString(std::string_view start);
  absl::StatusOr<char32_t> ReadEscape();
  absl::StatusOr<char32_t> ReadHex();
  absl::Status SkipNumber();
  absl::Status SkipToken();

  [[gnu::cold]] absl::Status Malformed(std::string_view expected);
  [[gnu::cold]] absl::Status WrongType(std::string_view what,
                                       std::string_view expected);
  [[gnu::cold]] absl::Status TooDeep();

  Cursor in_;
  Arena& arena_;
  Budget& budget_;
  int depth_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_JSON_READER_H_
