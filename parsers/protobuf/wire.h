// The protobuf encoding, one field at a time.
#ifndef TENSORGATE_PARSERS_PROTOBUF_WIRE_H_
#define TENSORGATE_PARSERS_PROTOBUF_WIRE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "base/cursor.h"
#include "base/status_macros.h"

namespace tensorgate::protobuf {

enum class WireType : uint8_t {
  kVarint = 0,
  kFixed64 = 1,
  kLength = 2,
  kStartGroup = 3,
  kEndGroup = 4,
  kFixed32 = 5,
};

inline constexpr uint64_t kMaxVarintBytes = 10;
// What protobuf's own parsers accept.
inline constexpr uint64_t kMaxMessageBytes = (uint64_t{1} << 31) - 1;
inline constexpr uint64_t kDefaultRecursionLimit = 100;

// A field up to where the bytes of a length-delimited value begin.
struct FieldHead {
  uint32_t number = 0;
  WireType wire = WireType::kVarint;
  // The bits of a number, or the length of what follows.
  uint64_t value = 0;

  uint64_t body_bytes() const { return wire == WireType::kLength ? value : 0; }
};

// Why the varint at `in` has no last byte.
[[gnu::cold]] absl::Status UnfinishedVarint(const Cursor& in);

// These fail with `protobuf-syntax`, or as the cursor does, and then move
// nothing.

// Like protobuf, accepts padded forms and drops the bits past the 64th.
inline absl::StatusOr<uint64_t> ReadVarint(Cursor& in) {
  uint64_t value = 0;
  uint64_t length = 0;
  for (const uint8_t byte : in.PeekRest()) {
    value |= uint64_t{byte & 0x7FU} << (7 * length++);
    if (byte < 0x80) {
      RETURN_IF_ERROR(in.Skip(length, "a number"));
      return value;
    }
    if (length == kMaxVarintBytes) break;
  }
  return UnfinishedVarint(in);
}
// What follows a tag of type `wire`; zero for the ends of a group.
absl::StatusOr<uint64_t> ReadValue(Cursor& in, WireType wire);
absl::StatusOr<FieldHead> ReadFieldHead(Cursor& in);

// ReadFieldHead() for the usual head, with a tag of one byte and a varint of
// one or two. For any other it returns false and moves nothing.
inline bool ReadShortFieldHead(Cursor& in, FieldHead& head) {
  const ByteSpan next = in.PeekRest();
  if (next.size() < 3 || next[0] < 8 || (next[0] & 0x85) != 0) return false;
  const bool is_long = next[1] >= 0x80;
  if (is_long && next[2] >= 0x80) return false;
  head.number = next[0] >> 3;
  head.wire = static_cast<WireType>(next[0] & 7);
  head.value = is_long ? (next[1] & 0x7FU) | (uint64_t{next[2]} << 7) : next[1];
  return in.Skip(is_long ? 3 : 2, "a field").ok();
}

uint64_t VarintBytes(uint64_t value);
void AppendVarint(uint64_t value, std::string& out);
// Both use the shortest form.
uint64_t FieldHeadBytes(const FieldHead& head);
void AppendFieldHead(const FieldHead& head, std::string& out);

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_WIRE_H_
