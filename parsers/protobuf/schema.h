// Describes proto2 messages as constant tables.
#ifndef TENSORGATE_PARSERS_PROTOBUF_SCHEMA_H_
#define TENSORGATE_PARSERS_PROTOBUF_SCHEMA_H_

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "parsers/protobuf/wire.h"

namespace tensorgate::protobuf {

enum class Type : uint8_t {
  kInt32,
  kInt64,
  kUint64,
  kEnum,
  kFloat,
  kDouble,
  kString,
  kBytes,
  kMessage,
  kUnknown
};

// Traits of a field, to be combined.
inline constexpr uint8_t kOptional = 0;
inline constexpr uint8_t kRepeated = 1;
// A member of its message's only oneof.
inline constexpr uint8_t kOneOf = 2;
// Bulk values, which stay in the file: bytes, or repeated numbers.
inline constexpr uint8_t kPayload = 4;
// For a root: the messages list their unknown fields, so that a writer can copy
// them.
inline constexpr uint8_t kListsUnknown = 8;

struct MessageSpec;

struct FieldSpec {
  uint32_t number;
  std::string_view name;
  Type type;
  uint8_t traits = kOptional;
  const MessageSpec* message = nullptr;
  // The names of an enum's values, which count from zero.
  std::span<const std::string_view> enumerators;

  constexpr bool is(uint8_t trait) const { return (traits & trait) != 0; }

  // The encoding of one value.
  constexpr WireType wire() const {
    if (type <= Type::kEnum) return WireType::kVarint;
    if (type == Type::kFloat) return WireType::kFixed32;
    return type == Type::kDouble ? WireType::kFixed64 : WireType::kLength;
  }

  // A varint's bits as this field reads them: 32-bit types ignore the upper
  // half.
  uint64_t Narrow(uint64_t bits) const {
    if (type != Type::kInt32 && type != Type::kEnum) return bits;
    return static_cast<uint64_t>(int64_t{static_cast<int32_t>(bits)});
  }

  // Protobuf treats a field as unknown if its wire type does not fit, or if its
  // enum lacks the value.
  bool Accepts(const FieldHead& head) const {
    if (head.wire != wire())
      return head.wire == WireType::kLength && is(kRepeated);
    return type != Type::kEnum || Narrow(head.value) < enumerators.size();
  }
};

// What a message has under a number whose tags take one byte.
struct ShortTag {
  bool is_known = false;
  // The tag with which each value is accepted and is one Field, or zero.
  uint8_t plain = 0;
  // Among the message's fields.
  uint16_t position = 0;
};

constexpr std::array<ShortTag, 16> ShortTagsOf(
    std::span<const FieldSpec> fields) {
  std::array<ShortTag, 16> tags;
  for (size_t position = 0; position < fields.size(); ++position) {
    const FieldSpec& field = fields[position];
    if (field.number >= tags.size()) continue;
    ShortTag& tag = tags[field.number];
    tag = {.is_known = true, .position = static_cast<uint16_t>(position)};
    if (field.type != Type::kEnum && !field.is(kPayload))
      tag.plain = field.number << 3 | static_cast<uint8_t>(field.wire());
  }
  return tags;
}

struct MessageSpec {
  std::string_view name;
  std::span<const FieldSpec> fields;
  std::array<ShortTag, 16> short_tags = ShortTagsOf(fields);

  // Null if the message has no such field.
  const FieldSpec* Find(uint32_t number) const {
    // Most messages number their first fields from one, without gaps.
    if (number - 1 < fields.size() && fields[number - 1].number == number)
      return &fields[number - 1];
    for (const FieldSpec& field : fields) {
      if (field.number == number) return &field;
    }
    return nullptr;
  }
};

// Stands for all the unknown fields of a message, and sorts after the known
// ones.
inline constexpr FieldSpec kUnknownFields = {
    UINT32_MAX, "an unknown field", Type::kUnknown, kRepeated | kPayload};

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_SCHEMA_H_
