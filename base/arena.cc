#include "base/arena.h"

#include <utility>

#include "base/huge_pages.h"
#include "base/status_macros.h"

namespace tensorgate {

absl::StatusOr<MutableByteSpan> Arena::AllocateInNewBlock(
    uint64_t size, Budget& budget, std::string_view what) {
  constexpr uint64_t kBlockBytes = 16 << 10;
  // A large request gets a block of its own, and leaves the open one open.
  const bool own_block = size > kBlockBytes / 4;
  const uint64_t unit = size >= 2 * kHugePageBytes ? kHugePageBytes : 1;
  const uint64_t block_bytes =
      own_block ? CheckedU64(size).RoundUp(unit).Saturated() : kBlockBytes;
  RETURN_IF_ERROR(budget.Charge(block_bytes, what));
  ASSIGN_OR_RETURN(Buffer block, Buffer::Allocate(block_bytes));
  const MutableByteSpan bytes = blocks_.emplace_back(std::move(block)).bytes();
  if (own_block) return bytes.first(size);
  free_ = bytes;
  return Take(size);
}

}  // namespace tensorgate
