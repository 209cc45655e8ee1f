#ifndef TENSORGATE_CHECK_PROGRESS_H_
#define TENSORGATE_CHECK_PROGRESS_H_

#include <atomic>
#include <cstdint>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Adds up the progress of many threads.
class ProgressCounter {
 public:
  // A piece of work of a known size, which never counts for more than that.
  struct Share {
    uint64_t bytes_left = 0;
  };

  explicit ProgressCounter(const ByteProgress& callback)
      : callback_(callback) {}

  // Runs `work`, which `cancel` or the callback can cancel.
  void Run(const std::atomic<bool>* cancel, absl::FunctionRef<void()> work);

  Share Expect(uint64_t bytes);
  // Fails with `cancelled` from the moment the caller asks to stop.
  absl::Status Advance(Share& share, uint64_t bytes);
  void Complete(Share& share) { Advance(share, UINT64_MAX).IgnoreError(); }

 private:
  const ByteProgress& callback_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_PROGRESS_H_
