#include "base/huge_pages.h"

#include <sys/mman.h>

#include <new>

#include "base/checked.h"

namespace tensorgate {
namespace {

// From here on, clearing a huge page costs less than faulting small ones in.
constexpr size_t kLargeTableBytes = kHugePageBytes / 4;
constexpr std::align_val_t kAlignment{kHugePageBytes};

}  // namespace

void* AllocateLarge(size_t bytes) {
  if (bytes < kLargeTableBytes) return ::operator new(bytes);
  const size_t whole = CheckedU64(bytes).RoundUp(kHugePageBytes).Saturated();
  void* table = ::operator new(whole, kAlignment);
  madvise(table, whole, MADV_HUGEPAGE);
  return table;
}

void FreeLarge(void* table, size_t bytes) {
  if (bytes < kLargeTableBytes) return ::operator delete(table);
  ::operator delete(table, kAlignment);
}

}  // namespace tensorgate
