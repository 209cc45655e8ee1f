#ifndef TENSORGATE_BASE_SHARED_MAP_H_
#define TENSORGATE_BASE_SHARED_MAP_H_

#include <unordered_map>

#include "absl/hash/hash.h"

namespace tensorgate {

// For a table that other threads or later calls still use after an allocation
// has failed. Abseil's own tables are then left corrupt.
template <typename Key, typename Value>
using SharedMap = std::unordered_map<Key, Value, absl::Hash<Key>>;

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_SHARED_MAP_H_
