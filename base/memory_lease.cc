#include "base/memory_lease.h"

#include <condition_variable>
#include <mutex>

#include "base/ambient.h"

namespace tensorgate {
namespace {

struct Pool {
  uint64_t common_bytes;
  std::mutex mutex;
  std::condition_variable returned;
};

}  // namespace

// Tasks start tasks, so leases form a tree. The turn is one path down from its
// root, and whoever is at its end waits for nobody.
class MemoryLease {
 public:
  explicit MemoryLease(Pool& pool) : pool_(pool) {}
  explicit MemoryLease(MemoryLease* parent)
      : pool_(parent->pool_), parent_(parent) {}
  MemoryLease(const MemoryLease&) = delete;
  MemoryLease& operator=(const MemoryLease&) = delete;

  ~MemoryLease() {
    if (common_bytes_ == 0 && !has_turn_) return;
    const std::scoped_lock lock(pool_.mutex);
    pool_.common_bytes += common_bytes_;
    if (has_turn_) parent_->child_with_turn_ = nullptr;
    pool_.returned.notify_all();
  }

  void Take(uint64_t bytes) {
    std::unique_lock lock(pool_.mutex);
    WaitWhilePolling(pool_.returned, lock, [&] {
      return has_turn_ || TakeCommon(bytes) || TakeTurn();
    });
  }

 private:
  bool TakeCommon(uint64_t bytes) {
    if (bytes > pool_.common_bytes) return false;
    pool_.common_bytes -= bytes;
    common_bytes_ += bytes;
    return true;
  }

  bool TakeTurn() {
    if (parent_ == nullptr || has_turn_) return true;
    if (parent_->child_with_turn_ != nullptr || !parent_->TakeTurn())
      return false;
    parent_->child_with_turn_ = this;
    has_turn_ = true;
    // The turn covers what the task took before.
    pool_.common_bytes += common_bytes_;
    common_bytes_ = 0;
    pool_.returned.notify_all();
    return true;
  }

  Pool& pool_;
  MemoryLease* const parent_ = nullptr;
  const MemoryLease* child_with_turn_ = nullptr;
  uint64_t common_bytes_ = 0;
  bool has_turn_ = false;
};

namespace {

void RunWith(MemoryLease& lease, absl::FunctionRef<void()> work) {
  Ambient ambient = CurrentAmbient();
  ambient.lease = &lease;
  RunIn(ambient, work);
}

}  // namespace

void WithMemoryLimit(uint64_t max_memory_bytes,
                     absl::FunctionRef<void()> work) {
  if (CurrentAmbient().lease != nullptr) return work();
  Pool pool{max_memory_bytes / 8};
  MemoryLease root(pool);
  RunWith(root, work);
}

void WithMemoryLease(absl::FunctionRef<void()> task) {
  if (CurrentAmbient().lease == nullptr) return task();
  MemoryLease lease(CurrentAmbient().lease);
  RunWith(lease, task);
}

void TakeMemory(uint64_t bytes) {
  if (MemoryLease* lease = CurrentAmbient().lease) lease->Take(bytes);
}

}  // namespace tensorgate
