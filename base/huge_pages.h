// Fresh huge pages fill four to five times faster than small ones.
#ifndef TENSORGATE_BASE_HUGE_PAGES_H_
#define TENSORGATE_BASE_HUGE_PAGES_H_

#include <cstddef>
#include <vector>

namespace tensorgate {

inline constexpr size_t kHugePageBytes = 2 << 20;

// Like operator new and delete. A large table gets whole huge pages.
void* AllocateLarge(size_t bytes);
void FreeLarge(void* table, size_t bytes);

// For the few tables of a model that have an entry for each tensor or value.
template <typename T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <typename Other>
  explicit LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(AllocateLarge(count * sizeof(T)));
  }
  void deallocate(T* table, size_t count) {
    FreeLarge(table, count * sizeof(T));
  }
  bool operator==(const LargeAllocator&) const = default;
};

template <typename T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_HUGE_PAGES_H_
