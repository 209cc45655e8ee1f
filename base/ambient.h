// What all the code of one call shares without passing it along, so that a new
// format is metered and can be cancelled without doing anything for it.
//
// operator new can throw through the library, whose frames run no destructors.
// What must be undone even then is compiled with exceptions: these functions,
// and those of memory_lease.h and parallel.h.
#ifndef TENSORGATE_BASE_AMBIENT_H_
#define TENSORGATE_BASE_AMBIENT_H_

#include <atomic>
#include <mutex>

#include "absl/functional/function_ref.h"

namespace tensorgate {

class MemoryLease;
class PathCache;
class WorkMeter;

// The flags of the RunCancellable() calls that are running, innermost first.
struct CancelFlags {
  const std::atomic<bool>* flag;
  const CancelFlags* outer;
};

// Any part may be null. Helper threads inherit it.
struct Ambient {
  const CancelFlags* cancel = nullptr;
  WorkMeter* meter = nullptr;
  MemoryLease* lease = nullptr;
  PathCache* paths = nullptr;

  bool cancelled() const {
    for (const CancelFlags* at = cancel; at != nullptr; at = at->outer) {
      if (*at->flag) return true;
    }
    return false;
  }
};

const Ambient& CurrentAmbient();

void RunIn(const Ambient& ambient, absl::FunctionRef<void()> work);

// For work that allocates under a lock which other threads wait for.
void WithLock(std::mutex& mutex, absl::FunctionRef<void()> work);

// The same for work that returns a Status or a StatusOr.
template <typename Work>
auto ResultWithLock(std::mutex& mutex, Work work) {
  decltype(work()) result;
  WithLock(mutex, [&] { result = work(); });
  return result;
}

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_AMBIENT_H_
