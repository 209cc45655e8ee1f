// The map that Keras saves beside sharded weights, as NAME.weights.json:
//
//   {"metadata": {"total_size": 24},
//    "weight_map": {"/layers/dense/vars": "NAME_00000.weights.h5",
//                   "/layers/dense_1/vars": ["NAME_00000.weights.h5", ...]}}
//
// A key is the HDF5 group of one layer's variables, which may span shards.
#ifndef TENSORGATE_PARSERS_KERAS_SHARD_MAP_H_
#define TENSORGATE_PARSERS_KERAS_SHARD_MAP_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"

namespace tensorgate::keras {

// The claim that a shard holds some of a group.
struct Placement {
  std::string_view group;  // Without its leading slash.
  std::string_view shard;
};

// `in` may hold any bytes. The result points into its span and into `arena`.
absl::StatusOr<std::vector<Placement>> ParseShardMap(Cursor in, Arena& arena,
                                                     Budget& budget);

}  // namespace tensorgate::keras

#endif  // TENSORGATE_PARSERS_KERAS_SHARD_MAP_H_
