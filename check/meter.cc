#include "check/meter.h"

#include <algorithm>

#include "base/fault.h"
#include "base/rules/folder.h"

namespace tensorgate {

Meter::Share Meter::Expect(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes = std::min(bytes, UINT64_MAX - total_);
  total_ += bytes;
  return {bytes};
}

absl::Status Meter::Advance(Share& share, uint64_t bytes) {
  if (progress_) {
    const std::scoped_lock lock(mutex_);
    bytes = std::min(bytes, share.bytes_left);
    share.bytes_left -= bytes;
    done_ += bytes;
    if (!stopped_ && !progress_(done_, total_)) stopped_ = true;
  }
  return CheckNotCancelled();
}

absl::Status Meter::CheckNotCancelled() const {
  if (!stopped_ && (cancel_ == nullptr || !*cancel_)) return absl::OkStatus();
  return Fault(rules::kCancelled, "cancelled by the caller");
}

}  // namespace tensorgate
