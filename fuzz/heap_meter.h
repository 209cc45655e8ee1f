#ifndef TENSORGATE_FUZZ_HEAP_METER_H_
#define TENSORGATE_FUZZ_HEAP_METER_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace tensorgate::fuzz {

// The most heap that `work` held at once on this thread. It is the sanitizer's
// allocator that tells, so a build without one gets zero.
uint64_t PeakHeapBytes(absl::FunctionRef<void()> work);

}  // namespace tensorgate::fuzz

#endif  // TENSORGATE_FUZZ_HEAP_METER_H_
