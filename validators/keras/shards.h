#ifndef TENSORGATE_VALIDATORS_KERAS_SHARDS_H_
#define TENSORGATE_VALIDATORS_KERAS_SHARDS_H_

#include <span>
#include <string_view>

#include "base/findings.h"
#include "parsers/keras/shard_map.h"

namespace tensorgate::keras {

// Compares the tensors of one shard with the groups that the map places in it.
// Keras looks for a variable only in the shards that are listed for its group.
void CheckShard(std::span<const Placement> promised,
                std::span<const std::string_view> tensors, Findings& findings);

}  // namespace tensorgate::keras

#endif  // TENSORGATE_VALIDATORS_KERAS_SHARDS_H_
