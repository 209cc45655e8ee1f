// The words that a schema's tables are written in.
#ifndef TENSORGATE_PARSERS_PROTOBUF_SCHEMA_TERMS_H_
#define TENSORGATE_PARSERS_PROTOBUF_SCHEMA_TERMS_H_

#include <cstdint>
#include <string_view>

#include "parsers/protobuf/schema.h"

namespace tensorgate::protobuf {

inline constexpr uint8_t kBulk = kRepeated | kPayload;

constexpr FieldSpec One(uint32_t number, std::string_view name,
                        const MessageSpec& type, uint8_t traits = kOptional) {
  return {number, name, Type::kMessage, traits, &type};
}

constexpr FieldSpec Many(uint32_t number, std::string_view name,
                         const MessageSpec& type) {
  return One(number, name, type, kRepeated);
}

}  // namespace tensorgate::protobuf

#endif  // TENSORGATE_PARSERS_PROTOBUF_SCHEMA_TERMS_H_
