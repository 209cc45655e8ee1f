// The meter that bounds how long a file can keep one call busy.
//
// Work is counted in bytes, each time that it happens: where a source is read,
// a stream is inflated, memory is charged, and a name or a finding is kept.
// Those are also the places where a call notices that it was cancelled.
#ifndef TENSORGATE_BASE_WORK_H_
#define TENSORGATE_BASE_WORK_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tensorgate {

// A system call takes about as long as copying this much.
inline constexpr uint64_t kWorkPerRead = 1 << 10;
// What a byte that is unpacked, or read for the caller, adds to the allowance.
inline constexpr uint64_t kWorkPerDecodedByte = 4;

// Runs `work` on a new meter that allows nothing yet, unless an outer call has
// one. Once the allowance is overdrawn every charge fails, and so does this,
// since `work` may have taken a failed read for something else.
absl::Status Metered(absl::FunctionRef<absl::Status()> work);

// Adds `bytes` to the allowance, once for each `model`. `max_work_bytes` is
// the limit for the message.
void Admit(const void* model, uint64_t bytes, uint64_t max_work_bytes);
void EarnWork(uint64_t bytes);

// Fails with `over-limit` or `cancelled`. Small charges are added up before
// they are held against the allowance.
absl::Status ChargeWork(uint64_t bytes);
// For code that cannot return a status. A later charge reports any overdraft.
inline void CountWork(uint64_t bytes) { ChargeWork(bytes).IgnoreError(); }
// Fails as ChargeWork does, with every small charge so far taken into account.
absl::Status CheckWork();

absl::Status CheckNotCancelled();

// What this thread's meter has counted. Both are zero if it has no meter.
struct WorkTotals {
  uint64_t spent = 0;
  uint64_t allowed = 0;

  WorkTotals operator+(WorkTotals other) const {
    return {spent + other.spent, allowed + other.allowed};
  }
  WorkTotals operator-(WorkTotals other) const {
    return {spent - other.spent, allowed - other.allowed};
  }
};
WorkTotals CurrentWork();

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_WORK_H_
