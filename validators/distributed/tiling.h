#ifndef TENSORGATE_VALIDATORS_DISTRIBUTED_TILING_H_
#define TENSORGATE_VALIDATORS_DISTRIBUTED_TILING_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/layout.h"

namespace tensorgate::distributed {

// The part of a tensor that one chunk claims to hold.
struct Box {
  Shape offsets;
  Shape sizes;
};

// Whose chunks a metadata file lists.
enum class Ranks : uint8_t { kAll, kOne };

// Fails with `chunk-tiling` unless each element of `shape` lies in exactly one
// box. A gap in the chunks of one rank is `torch-feature` instead.
absl::Status ValidateTiling(const Shape& shape, std::span<const Box> boxes,
                            Ranks ranks, Budget& budget);

}  // namespace tensorgate::distributed

#endif  // TENSORGATE_VALIDATORS_DISTRIBUTED_TILING_H_
