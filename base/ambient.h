// What all the code of one call shares without passing it along, so that a new
// format is metered and can be cancelled without doing anything for it.
//
// operator new can throw through the library, whose frames run no destructors.
// What must be undone even then is compiled with exceptions: these functions,
// and those of memory_lease.h and parallel.h.
#ifndef TENSORGATE_BASE_AMBIENT_H_
#define TENSORGATE_BASE_AMBIENT_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "absl/functional/function_ref.h"

namespace tensorgate {

class MemoryLease;
class PathCache;
class Poller;
class RemoteCall;
class WorkMeter;

// The flags of the RunCancellable() calls that are running, innermost first.
struct CancelFlags {
  const std::atomic<bool>* flag;
  const CancelFlags* outer;
};

// Any part may be null. Helper threads inherit all but the poller.
struct Ambient {
  const CancelFlags* cancel = nullptr;
  // That of the innermost RunPolling() call.
  Poller* poller = nullptr;
  WorkMeter* meter = nullptr;
  MemoryLease* lease = nullptr;
  PathCache* paths = nullptr;
  // While it is set, every path leads into that remote place, or nowhere.
  RemoteCall* remote = nullptr;
  // For the callbacks of a C library that passes them no pointer of ours.
  void* callback_context = nullptr;
  // Whether a remote source keeps what is read, because it may be read again.
  // That is so while a file is judged, and not for its payloads.
  bool keeps_bytes = false;

  bool cancelled() const {
    for (const CancelFlags* at = cancel; at != nullptr; at = at->outer) {
      if (*at->flag) return true;
    }
    return false;
  }
};

const Ambient& CurrentAmbient();

void RunIn(const Ambient& ambient, absl::FunctionRef<void()> work);

inline constexpr std::chrono::milliseconds kPollingPeriod(100);

// Asks the callers of RunPolling() whether to stop, if that is due. The answer
// shows in Ambient::cancelled().
void PollCallers();

// A wait during which that goes on.
void WaitWhilePolling(std::condition_variable& changed,
                      std::unique_lock<std::mutex>& lock,
                      absl::FunctionRef<bool()> is_over);

// Runs `work` with that value of Ambient::keeps_bytes.
void KeepingBytes(bool keeps_bytes, absl::FunctionRef<void()> work);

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
