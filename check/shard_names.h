#ifndef TENSORGATE_CHECK_SHARD_NAMES_H_
#define TENSORGATE_CHECK_SHARD_NAMES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "check/entry.h"

namespace tensorgate {

// What a path like "model-00002-of-00005.bin" says.
struct ShardName {
  // The path without the first number: the same for every shard of the set.
  std::string set;
  uint64_t count;
};

std::optional<ShardName> ParseShardName(std::string_view path);

// Without an index, only the names can tell that a shard is missing.
void WarnOfIncompleteSets(std::span<Entry> entries);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_SHARD_NAMES_H_
