#include "base/huge_pages.h"

#include <cstdint>
#include <new>

#include "base/checked.h"
#include "base/prefault.h"

namespace tensorgate {
namespace {

// From here on, clearing a huge page costs less than faulting small ones in.
constexpr size_t kLargeTableBytes = kHugePageBytes / 4;

}  // namespace

// Aligned by hand: glibc's memalign seldom reuses what it has handed out, so a
// process that opens many models would keep growing.
void* AllocateLarge(size_t bytes) {
  if (bytes < kLargeTableBytes) return ::operator new(bytes);
  const CheckedU64 whole = CheckedU64(bytes).RoundUp(kHugePageBytes);
  void* const block = ::operator new((whole + kHugePageBytes).Saturated());
  const size_t lead =
      kHugePageBytes - reinterpret_cast<uintptr_t>(block) % kHugePageBytes;
  void* const table = static_cast<char*>(block) + lead;
  // The lead is at least the alignment of `block`, which holds a pointer.
  static_cast<void**>(table)[-1] = block;
  ChoosePages(table, whole.Saturated());
  return table;
}

void FreeLarge(void* table, size_t bytes) {
  ::operator delete(bytes < kLargeTableBytes ? table
                                             : static_cast<void**>(table)[-1]);
}

}  // namespace tensorgate
