#ifndef TENSORGATE_BASE_ARENA_H_
#define TENSORGATE_BASE_ARENA_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Owns the bytes that a model's names and strings point into. Nothing in it
// moves or is freed before the arena is.
class Arena {
 public:
  // Uninitialized and unaligned.
  absl::StatusOr<MutableByteSpan> Allocate(uint64_t size, Budget& budget,
                                           std::string_view what);
  absl::StatusOr<std::string_view> Copy(std::string_view text, Budget& budget);

 private:
  std::vector<Buffer> blocks_;
  MutableByteSpan free_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_ARENA_H_
