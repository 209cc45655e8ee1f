#ifndef TENSORGATE_PARSERS_FLAX_MSGPACK_H_
#define TENSORGATE_PARSERS_FLAX_MSGPACK_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/cursor.h"

namespace tensorgate::flax {

// A MessagePack value, without the bytes or the items that follow its head.
struct Token {
  enum class Kind : uint8_t {
    kNil,
    kBool,
    kUnsigned,
    kNegative,
    kFloat,
    kString,
    kBytes,
    kExtension,
    kList,
    kMap,
  };

  // Whether `number` bytes follow.
  bool has_body() const {
    return kind == Kind::kString || kind == Kind::kBytes ||
           kind == Kind::kExtension;
  }

  Kind kind = Kind::kNil;
  int8_t extension = 0;
  // The bits of a scalar, with a float as a double; the length of a body; or
  // the number of items or pairs.
  uint64_t number = 0;
};

absl::StatusOr<Token> ReadToken(Cursor& in);

}  // namespace tensorgate::flax

#endif  // TENSORGATE_PARSERS_FLAX_MSGPACK_H_
