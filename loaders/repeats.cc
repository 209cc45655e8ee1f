#include "loaders/repeats.h"

#include <algorithm>

#include "base/ambient.h"
#include "base/budget.h"
#include "base/checked.h"

namespace tensorgate {

Repeats::Record Repeats::Find(const File& file) {
  if (!file) return {};
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(*file);
  return found != records_.end() ? found->second : Record();
}

absl::Status Repeats::CheckAllowed(const File& file) {
  const Record record = Find(file);
  if (record.repeated <=
      (CheckedU64(record.earned) + limits_.max_work_bytes).Saturated())
    return absl::OkStatus();
  return OverLimit(limits_, &Limits::max_work_bytes,
                   "reading this file again for each of its names");
}

void Repeats::NoteLook(const File& file, WorkTotals work) {
  // Finding and opening a name takes about as long.
  constexpr uint64_t kFreeBytes = 256 << 10;
  if (!file || work.spent <= kFreeBytes) return;
  const uint64_t cost = work.spent - kFreeBytes;
  WithLock(mutex_, [&] {
    Record& record = records_[*file];
    record.repeated =
        (CheckedU64(record.repeated) + std::min(record.costliest, cost))
            .Saturated();
    record.costliest = std::max(record.costliest, cost);
    record.earned = std::max(record.earned, work.allowed);
  });
}

bool Repeats::IsVerified(const File& file) { return Find(file).verified; }

void Repeats::NoteVerified(const File& file) {
  if (file) WithLock(mutex_, [&] { records_[*file].verified = true; });
}

}  // namespace tensorgate
