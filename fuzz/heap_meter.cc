#include "fuzz/heap_meter.h"

#include <sanitizer/allocator_interface.h>

#include <algorithm>
#include <cstddef>

#pragma weak __sanitizer_install_malloc_and_free_hooks
#pragma weak __sanitizer_get_allocated_size

namespace tensorgate::fuzz {
namespace {

thread_local int64_t held = 0;
thread_local int64_t peak = 0;
thread_local uint64_t allocations = 0;

// Sizes of allocations are no features for the engine to chase.
[[clang::no_sanitize("coverage")]] void OnAllocate(const volatile void*,
                                                   size_t size) {
  ++allocations;
  held += static_cast<int64_t>(size);
  if (held > peak) peak = held;
}

[[clang::no_sanitize("coverage")]] void OnFree(const volatile void* memory) {
  held -= static_cast<int64_t>(__sanitizer_get_allocated_size(memory));
}

}  // namespace

HeapUse MeasureHeap(absl::FunctionRef<void()> work) {
  static const bool hooked =
      &__sanitizer_get_allocated_size != nullptr &&
      __sanitizer_install_malloc_and_free_hooks(OnAllocate, OnFree) != 0;
  held = peak = 0;
  allocations = 0;
  work();
  return hooked ? HeapUse{static_cast<uint64_t>(peak), allocations} : HeapUse();
}

}  // namespace tensorgate::fuzz
