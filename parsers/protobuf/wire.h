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

// ReadFieldHead() for the usual head, which has a tag of one byte and then a
// fixed32 or a varint of at most eight. Returns its length, or zero for any
// other and for one that is not whole.
[[gnu::always_inline]] inline size_t ReadShortFieldHead(ByteSpan bytes,
                                                        FieldHead& head) {
  constexpr size_t kLongestHead = 9;
  if (bytes.size() < 2 || bytes[0] < 8 || bytes[0] >= 0x80) return 0;
  head = {.number = bytes[0] / 8U,
          .wire = static_cast<WireType>(bytes[0] & 7),
          .value = bytes[1]};
  size_t length = 2;
  if (head.wire == WireType::kLength || head.wire == WireType::kVarint) {
    for (head.value &= 0x7F; bytes[length - 1] >= 0x80; ++length) {
      if (length == bytes.size() || length == kLongestHead) return 0;
      head.value |= uint64_t{bytes[length] & 0x7FU} << (7 * (length - 1));
    }
    return length;
  }
  if (head.wire != WireType::kFixed32 || bytes.size() < 5) return 0;
  for (; length < 5; ++length)
    head.value |= uint64_t{bytes[length]} << (8 * (length - 1));
  return length;
}

uint64_t VarintBytes(uint64_t value);
void AppendVarint(uint64_t value, std::string& out);
// Both use the shortest form.
uint64_t FieldHeadBytes(const FieldHead& head);
void AppendFieldHead(const FieldHead& head, std::string& out);

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_WIRE_H_
