#include "check/progress.h"

#include <algorithm>

#include "base/ambient.h"
#include "base/work.h"
#include "tensorgate/cancel.h"

namespace tensorgate {

void ProgressCounter::Run(const std::atomic<bool>* cancel,
                          absl::FunctionRef<void()> work) {
  RunCancellable(cancel, [&] { RunCancellable(&stopped_, work); });
}

ProgressCounter::Share ProgressCounter::Expect(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes = std::min(bytes, UINT64_MAX - total_);
  total_ += bytes;
  return {bytes};
}

absl::Status ProgressCounter::Advance(Share& share, uint64_t bytes) {
  if (!callback_) return CheckNotCancelled();
  WithLock(mutex_, [&] {
    bytes = std::min(bytes, share.bytes_left);
    share.bytes_left -= bytes;
    done_ += bytes;
    // The callback may use the library, and that is no part of this call.
    RunIn({}, [&] {
      if (!stopped_ && !callback_(done_, total_)) stopped_ = true;
    });
  });
  return CheckNotCancelled();
}

}  // namespace tensorgate
