#ifndef TENSORGATE_PARSERS_JSON_JSON_TREE_H_
#define TENSORGATE_PARSERS_JSON_JSON_TREE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"

namespace tensorgate {

// One value of a JSON text, as Python's json.loads reads it.
struct JsonNode {
  enum class Kind : uint8_t {
    kNull,
    kBool,
    kInteger,
    kBigInteger,  // Does not fit 64 bits with a sign.
    kFloat,       // Has a fraction or an exponent, or is NaN or an infinity.
    kString,
    kArray,
    kObject,
  };

  // The member of an object, or null. This takes linear time, so it is meant
  // for a fixed number of keys.
  const JsonNode* Find(std::string_view name) const;
  // The same, but gives a kNull node if there is none, so calls can be chained.
  const JsonNode& At(std::string_view name) const;

  Kind kind = Kind::kNull;
  uint64_t offset = 0;
  // Its key, if it is a member of an object.
  std::string_view key;
  // A string's content, or the way in which any other scalar is written.
  std::string_view text;
  // The value of a kInteger, and 0 or 1 for a kBool.
  int64_t integer = 0;
  // The items of an array or the members of an object, in their order.
  std::vector<JsonNode> items;
};

// Parses all of `in`. The tree points into `in`'s span and into `arena`, and is
// at most JsonReader::kMaxDepth deep. Beyond what Python refuses, a repeated
// key, half a surrogate pair and text that is not UTF-8 are errors.
absl::StatusOr<JsonNode> ParseJsonTree(Cursor in, Arena& arena, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_JSON_JSON_TREE_H_
