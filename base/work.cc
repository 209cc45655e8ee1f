#include "base/work.h"

#include <atomic>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "base/ambient.h"
#include "base/budget.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/status_macros.h"

namespace tensorgate {
namespace {

// Each thread adds up this much by itself, so that many small reads do not
// contend for the meter.
constexpr uint64_t kPostedBytes = 256 << 10;
constinit thread_local WorkTotals unposted;

uint64_t Sum(uint64_t a, uint64_t b) { return (CheckedU64(a) + b).Saturated(); }

}  // namespace

class WorkMeter {
 public:
  WorkTotals Post() {
    const std::scoped_lock lock(mutex_);
    const WorkTotals own = std::exchange(unposted, {});
    totals_ = {Sum(totals_.spent, own.spent),
               Sum(totals_.allowed, own.allowed)};
    if (totals_.spent > totals_.allowed) overdrawn_ = true;
    return totals_;
  }

  void Admit(const void* model, uint64_t bytes, uint64_t max_work_bytes) {
    if (model == first_model_) return;
    WithLock(mutex_, [&] {
      if (model == first_model_ ||
          (first_model_ != nullptr && !later_models_.insert(model).second))
        return;
      totals_.allowed = Sum(totals_.allowed, bytes);
      max_work_bytes_ = max_work_bytes;
      if (first_model_ == nullptr) first_model_ = model;
    });
  }

  absl::Status status() const {
    if (!overdrawn_) return absl::OkStatus();
    return OverLimit({.max_work_bytes = max_work_bytes_},
                     &Limits::max_work_bytes, "the work that this takes");
  }

 private:
  std::mutex mutex_;
  WorkTotals totals_;
  std::atomic<bool> overdrawn_ = false;
  std::atomic<uint64_t> max_work_bytes_ = 0;
  std::atomic<const void*> first_model_ = nullptr;
  std::unordered_set<const void*> later_models_;
};

absl::Status Metered(absl::FunctionRef<absl::Status()> work) {
  Ambient ambient = CurrentAmbient();
  if (ambient.meter != nullptr) return work();
  WorkMeter meter;
  ambient.meter = &meter;
  // Not zero if this is called while another call polls.
  const WorkTotals outer = std::exchange(unposted, {});
  absl::Status status;
  RunIn(ambient, [&] { status = work(); });
  meter.Post();
  unposted = outer;
  status.Update(meter.status());
  return status;
}

void Admit(const void* model, uint64_t bytes, uint64_t max_work_bytes) {
  if (WorkMeter* meter = CurrentAmbient().meter)
    meter->Admit(model, bytes, max_work_bytes);
}

void EarnWork(uint64_t bytes) {
  WorkMeter* meter = CurrentAmbient().meter;
  if (meter == nullptr) return;
  unposted.allowed = Sum(unposted.allowed, bytes);
  if (unposted.allowed >= kPostedBytes) meter->Post();
}

absl::Status ChargeWork(uint64_t bytes) {
  const Ambient& ambient = CurrentAmbient();
  if (ambient.cancelled()) return CheckNotCancelled();
  if (ambient.meter == nullptr) return absl::OkStatus();
  unposted.spent = Sum(unposted.spent, bytes);
  if (unposted.spent >= kPostedBytes) {
    ambient.meter->Post();
    RETURN_IF_ERROR(CheckNotCancelled());
  }
  return ambient.meter->status();
}

absl::Status CheckWork() {
  CurrentWork();
  return ChargeWork(0);
}

absl::Status CheckNotCancelled() {
  PollCallers();
  if (!CurrentAmbient().cancelled()) return absl::OkStatus();
  return Fault(rules::kCancelled, "cancelled by the caller");
}

WorkTotals CurrentWork() {
  WorkMeter* meter = CurrentAmbient().meter;
  return meter != nullptr ? meter->Post() : WorkTotals();
}

}  // namespace tensorgate
