#ifndef TENSORGATE_BASE_CURSOR_H_
#define TENSORGATE_BASE_CURSOR_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/checked.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// The only thing that indexes input. A cursor walks a span that starts at a
// known offset of a file. Reading past `end` is "truncated"; reading past the
// span but not past `end` is "need more", which RecordReader answers with a
// longer span. A failed read moves nothing. `what` names the field in errors.
class Cursor {
 public:
  // Over bytes that are all there is, the first of them at `offset`.
  explicit Cursor(ByteSpan bytes, uint64_t offset = 0)
      : Cursor(bytes, offset, offset + bytes.size()) {}
  // Over a window of input that goes on to `end`.
  Cursor(ByteSpan bytes, uint64_t offset, uint64_t end)
      : next_(bytes.data()),
        stop_(bytes.data() + bytes.size()),
        stop_offset_(offset + bytes.size()),
        end_(end) {}

  uint64_t offset() const { return stop_offset_ - available(); }
  // Bytes left in the input, whether or not the span has them.
  uint64_t remaining() const { return end_ - offset(); }
  // Bytes left in the span.
  size_t available() const { return static_cast<size_t>(stop_ - next_); }
  bool at_end() const { return remaining() == 0; }

  // An integer or a float.
  template <typename T>
  absl::StatusOr<T> Read(std::string_view what,
                         std::endian order = std::endian::little) {
    static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool>);
    if (sizeof(T) > available()) [[unlikely]]
      return Shortfall(sizeof(T), what);
    std::array<uint8_t, sizeof(T)> bytes;
    std::memcpy(bytes.data(), next_, sizeof(T));
    next_ += sizeof(T);
    if (order != std::endian::native) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }

  // The results of these point into the span.
  absl::StatusOr<ByteSpan> ReadBytes(uint64_t length, std::string_view what) {
    if (length > available()) [[unlikely]]
      return Shortfall(length, what);
    return Take(length);
  }
  absl::StatusOr<std::string_view> ReadString(uint64_t length,
                                              std::string_view what) {
    if (length > available()) [[unlikely]]
      return Shortfall(length, what);
    return AsText(Take(length));
  }
  // The text before the next `delimiter`, which is consumed too.
  absl::StatusOr<std::string_view> ReadUntil(char delimiter,
                                             std::string_view what);

  // A cursor over the next `length` bytes, for a nested record.
  absl::StatusOr<Cursor> ReadCursor(uint64_t length, std::string_view what) {
    if (length > available()) [[unlikely]]
      return Shortfall(length, what);
    const uint64_t start = offset();
    return Cursor(Take(length), start);
  }

  absl::Status Skip(uint64_t length, std::string_view what) {
    return ReadBytes(length, what).status();
  }

  // Believes a count only if the rest of the input could hold that many items.
  absl::Status CheckCount(uint64_t count, uint64_t min_item_bytes,
                          std::string_view what) const;

  // The scanning calls below see only the span, and suit text that is all in
  // it.

  // The next byte, or -1 at the span's end.
  int Peek() const { return next_ < stop_ ? *next_ : -1; }
  // The rest of the span, without moving.
  ByteSpan PeekRest() const { return {next_, stop_}; }

  // Moves past `expected` if that comes next.
  bool Consume(char expected) {
    if (Peek() != static_cast<uint8_t>(expected)) return false;
    ++next_;
    return true;
  }
  bool Consume(std::string_view expected) {
    if (!AsText(PeekRest()).starts_with(expected)) return false;
    next_ += expected.size();
    return true;
  }

  template <typename Predicate>
  std::string_view TakeWhile(Predicate accepts) {
    const uint8_t* last = next_;
    while (last < stop_ && accepts(*last)) ++last;
    return AsText(Take(static_cast<size_t>(last - next_)));
  }

 private:
  ByteSpan Take(size_t length) {
    const ByteSpan bytes(next_, length);
    next_ += length;
    return bytes;
  }
  [[gnu::cold]] absl::Status Shortfall(uint64_t length,
                                       std::string_view what) const;

  const uint8_t* next_;
  const uint8_t* stop_;
  uint64_t stop_offset_;
  uint64_t end_;
};

// For a "need more" status, the offset that the span must reach.
std::optional<uint64_t> NeededOffset(const absl::Status& status);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_CURSOR_H_
