#ifndef TENSORGATE_BASE_STABLE_LIST_H_
#define TENSORGATE_BASE_STABLE_LIST_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/huge_pages.h"

namespace tensorgate {

// Items that never move. A deque would allocate for every third of them.
template <typename T>
class StableList {
 public:
  size_t size() const { return size_; }

  // Puts the next `count` items in one block.
  void Reserve(size_t count) {
    if (count > room()) blocks_.emplace_back().reserve(count);
  }

  T& Add() {
    constexpr size_t kLargestBlock = 8 * kHugePageBytes / sizeof(T);
    if (room() == 0) Reserve(std::min(size_ / 2 + 4, kLargestBlock));
    ++size_;
    return blocks_.back().emplace_back();
  }

 private:
  size_t room() const {
    return blocks_.empty() ? 0
                           : blocks_.back().capacity() - blocks_.back().size();
  }

  std::vector<LargeVector<T>> blocks_;
  size_t size_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_STABLE_LIST_H_
