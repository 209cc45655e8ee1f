#include "base/ambient.h"

#include <unistd.h>

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "tensorgate/cancel.h"

namespace tensorgate {
namespace {

constinit thread_local Ambient current;

}  // namespace

class Poller {
 public:
  explicit Poller(absl::FunctionRef<bool()> should_stop)
      : should_stop_(should_stop) {}

  void PollIfDue() {
    if (outer_ != nullptr) outer_->PollIfDue();
    if (stopped_ || Clock::now() < due_) return;
    // What the caller does meanwhile is no part of the call. If it forks, the
    // child lacks our helper threads, and must not go on without their work.
    const pid_t process = getpid();
    RunIn({}, [&] { stopped_ = should_stop_() || getpid() != process; });
    due_ = Clock::now() + kPollingPeriod;
  }

  const std::atomic<bool>* stopped() const { return &stopped_; }

 private:
  using Clock = std::chrono::steady_clock;

  const absl::FunctionRef<bool()> should_stop_;
  Poller* const outer_ = current.poller;
  Clock::time_point due_ = Clock::now() + kPollingPeriod;
  std::atomic<bool> stopped_ = false;
};

const Ambient& CurrentAmbient() { return current; }

void PollCallers() {
  if (current.poller != nullptr) current.poller->PollIfDue();
}

void WaitWhilePolling(std::condition_variable& changed,
                      std::unique_lock<std::mutex>& lock,
                      absl::FunctionRef<bool()> is_over) {
  while (!changed.wait_for(lock, kPollingPeriod, is_over)) {
    lock.unlock();
    PollCallers();
    lock.lock();
  }
}

void RunIn(const Ambient& ambient, absl::FunctionRef<void()> work) {
  const absl::Cleanup restore = [outer = std::exchange(current, ambient)] {
    current = outer;
  };
  work();
}

void KeepingBytes(bool keeps_bytes, absl::FunctionRef<void()> work) {
  Ambient ambient = current;
  ambient.keeps_bytes = keeps_bytes;
  RunIn(ambient, work);
}

void WithLock(std::mutex& mutex, absl::FunctionRef<void()> work) {
  const std::scoped_lock lock(mutex);
  work();
}

void RunCancellable(const std::atomic<bool>* cancel,
                    absl::FunctionRef<void()> work) {
  Ambient ambient = current;
  const CancelFlags flags{cancel, ambient.cancel};
  if (cancel != nullptr) ambient.cancel = &flags;
  RunIn(ambient, work);
}

void RunPolling(absl::FunctionRef<bool()> should_stop,
                absl::FunctionRef<void()> work) {
  Poller poller(should_stop);
  Ambient ambient = current;
  ambient.poller = &poller;
  RunIn(ambient, [&] { RunCancellable(poller.stopped(), work); });
}

}  // namespace tensorgate
