#ifndef TENSORGATE_BASE_ARENA_H_
#define TENSORGATE_BASE_ARENA_H_

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/status_macros.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Owns the bytes that a model's names and strings point into. Nothing in it
// moves or is freed before the arena is.
class Arena {
 public:
  // Uninitialized and unaligned.
  absl::StatusOr<MutableByteSpan> Allocate(uint64_t size, Budget& budget,
                                           std::string_view what) {
    if (size > free_.size()) [[unlikely]]
      return AllocateInNewBlock(size, budget, what);
    return Take(size);
  }

  absl::StatusOr<std::string_view> Copy(std::string_view text, Budget& budget) {
    ASSIGN_OR_RETURN(const MutableByteSpan bytes,
                     Allocate(text.size(), budget, "memory for names"));
    std::ranges::copy(AsBytes(text), bytes.begin());
    return AsText(bytes);
  }

 private:
  absl::StatusOr<MutableByteSpan> AllocateInNewBlock(uint64_t size,
                                                     Budget& budget,
                                                     std::string_view what);

  MutableByteSpan Take(uint64_t size) {
    return std::exchange(free_, free_.subspan(size)).first(size);
  }

  std::vector<Buffer> blocks_;
  MutableByteSpan free_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_ARENA_H_
