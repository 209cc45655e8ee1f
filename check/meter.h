#ifndef TENSORGATE_CHECK_METER_H_
#define TENSORGATE_CHECK_METER_H_

#include <atomic>
#include <cstdint>
#include <mutex>

#include "absl/status/status.h"
#include "tensorgate/check.h"

namespace tensorgate {

// Adds up the progress of many threads, and tells them when to stop.
class Meter {
 public:
  // A piece of work of a known size, which never counts for more than that.
  struct Share {
    uint64_t bytes_left = 0;
  };

  Meter(const ByteProgress& progress, const std::atomic<bool>* cancel)
      : progress_(progress), cancel_(cancel) {}

  Share Expect(uint64_t bytes);
  // Fails with `cancelled` from the moment the caller asks to stop.
  absl::Status Advance(Share& share, uint64_t bytes);
  void Complete(Share& share) { Advance(share, UINT64_MAX).IgnoreError(); }
  absl::Status CheckNotCancelled() const;

 private:
  const ByteProgress& progress_;
  const std::atomic<bool>* cancel_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  uint64_t done_ = 0;
  uint64_t total_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_METER_H_
