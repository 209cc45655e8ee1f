#ifndef TENSORGATE_PARSERS_SAFETENSORS_INDEX_H_
#define TENSORGATE_PARSERS_SAFETENSORS_INDEX_H_

#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "parsers/safetensors/header.h"

namespace tensorgate::safetensors {

// A shard index, such as model.safetensors.index.json.
struct Index {
  bool has_byte_order_mark = false;
  // From each tensor's name to the file that holds it.
  std::vector<Field> weight_map;
  // A value that is not a string is given as its JSON text.
  std::vector<Field> metadata;
};

// `in` is the whole file. Strings point into `in` or `arena`.
absl::StatusOr<Index> ParseIndex(Cursor in, Arena& arena, Budget& budget);

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_PARSERS_SAFETENSORS_INDEX_H_
