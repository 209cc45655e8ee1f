#include "parsers/protobuf/wire.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/onnx.h"
#include "base/status_macros.h"

namespace tensorgate::protobuf {
namespace {

constexpr uint64_t kMaxTagBytes = 5;

uint64_t Tag(const FieldHead& head) {
  return uint64_t{head.number} << 3 | static_cast<uint64_t>(head.wire);
}

uint64_t FixedBytes(WireType wire) {
  if (wire == WireType::kFixed32) return 4;
  return wire == WireType::kFixed64 ? 8 : 0;
}

bool HasVarint(WireType wire) {
  return wire == WireType::kVarint || wire == WireType::kLength;
}

}  // namespace

absl::Status UnfinishedVarint(const Cursor& in) {
  // Asking for one byte too many gets the cursor's own error, which tells a
  // truncated file from a window that is too short.
  if (in.available() < kMaxVarintBytes)
    return Cursor(in).Skip(in.available() + 1, "a number");
  return Fault(rules::kProtobufSyntax, "a number is longer than 10 bytes",
               {in.offset()});
}

absl::StatusOr<uint64_t> ReadValue(Cursor& in, WireType wire) {
  if (HasVarint(wire)) return ReadVarint(in);
  if (wire == WireType::kFixed32) return in.Read<uint32_t>("a number");
  if (wire == WireType::kFixed64) return in.Read<uint64_t>("a number");
  return 0;
}

absl::StatusOr<FieldHead> ReadFieldHead(Cursor& in) {
  Cursor ahead = in;
  ASSIGN_OR_RETURN(const uint64_t tag, ReadVarint(ahead));
  if (tag > UINT32_MAX || ahead.offset() - in.offset() > kMaxTagBytes) {
    return Fault(rules::kProtobufSyntax, "a tag is wider than 32 bits",
                 {in.offset()});
  }
  FieldHead head{.number = static_cast<uint32_t>(tag >> 3),
                 .wire = static_cast<WireType>(tag & 7)};
  if (head.number == 0 || head.wire > WireType::kFixed32) {
    return Fault(rules::kProtobufSyntax,
                 absl::StrCat("no field can have number ", head.number,
                              " and wire type ", tag & 7),
                 {in.offset()});
  }
  ASSIGN_OR_RETURN(head.value, ReadValue(ahead, head.wire));
  in = ahead;
  return head;
}

uint64_t VarintBytes(uint64_t value) {
  return (std::bit_width(value | 1) + 6) / 7;
}

void AppendVarint(uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7)
    out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}

uint64_t FieldHeadBytes(const FieldHead& head) {
  return VarintBytes(Tag(head)) + (HasVarint(head.wire)
                                       ? VarintBytes(head.value)
                                       : FixedBytes(head.wire));
}

void AppendFieldHead(const FieldHead& head, std::string& out) {
  AppendVarint(Tag(head), out);
  if (HasVarint(head.wire)) AppendVarint(head.value, out);
  for (uint64_t index = 0; index < FixedBytes(head.wire); ++index) {
    out.push_back(static_cast<char>(head.value >> (8 * index)));
  }
}

}  // namespace tensorgate::protobuf
