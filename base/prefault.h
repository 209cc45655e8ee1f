// Gets the pages of fresh memory in the cheapest way at hand.
//
// Huge pages are that as a rule. But a virtual machine's host takes idle ones
// back, and then each costs ten times as much as small pages, of which it takes
// fewer. Nothing says so in advance, so we time the faults.
#ifndef TENSORGATE_BASE_PREFAULT_H_
#define TENSORGATE_BASE_PREFAULT_H_

#include <atomic>
#include <chrono>
#include <cstddef>

#include "tensorgate/buffer.h"

namespace tensorgate {

// Any number of threads may use it.
class HugePageJudge {
 public:
  using Clock = std::chrono::steady_clock;

  void RecordFault(std::chrono::nanoseconds taken, Clock::time_point now);
  bool are_slow(Clock::time_point now) const {
    return now < slow_until_.load();
  }

 private:
  std::atomic<bool> was_slow_ = false;
  std::atomic<Clock::time_point> slow_until_ = Clock::time_point::min();
};

// Asks for huge pages unless they are slow. `memory` is aligned to one, and its
// first byte may be overwritten.
void ChoosePages(void* memory, size_t bytes);

// For memory that is about to be filled. One call gets all its small pages in
// about half the time that a fault for each would take.
void Prefault(void* memory, size_t bytes);

// A buffer from Buffer::Allocate() that threads fill part by part.
class FreshBuffer {
 public:
  explicit FreshBuffer(MutableByteSpan whole) : whole_(whole) {}

  // Call just before filling `part`.
  void Prepare(MutableByteSpan part);

 private:
  const MutableByteSpan whole_;
  std::atomic<bool> has_small_pages_ = false;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_PREFAULT_H_
