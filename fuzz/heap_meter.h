#ifndef TENSORGATE_FUZZ_HEAP_METER_H_
#define TENSORGATE_FUZZ_HEAP_METER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace tensorgate::fuzz {

struct HeapUse {
  // The most that was held at once.
  uint64_t peak_bytes = 0;
  uint64_t allocations = 0;
};

// Of `work` on this thread. It is the sanitizer's allocator that tells, so a
// build without one gets zeros.
HeapUse MeasureHeap(absl::FunctionRef<void()> work);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_HEAP_METER_H_
