#ifndef TENSORGATE_BASE_BUDGET_H_
#define TENSORGATE_BASE_BUDGET_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "base/checked.h"
#include "base/fault.h"
#include "tensorgate/options.h"

namespace tensorgate {

using LimitField = uint64_t Limits::*;

// The `over-limit` fault, which names the limit and how to raise it.
[[gnu::cold]] absl::Status OverLimit(const Limits& limits, LimitField field,
                                     std::string_view what, Place place = {});

// The ways in which a model outgrows its files. Each has the whole
// allowance.
enum class Expansion : uint8_t {
  kUnpacking,  // Members and compressed streams, at every level of nesting.
  kTensors,    // What reading every stored tensor would give.
  kDerived,    // The same for tensors that are computed from others.
};

// What one model has cost so far. Charge before allocating. A copy would double
// the limits at every level of nesting, so there is none. Charges also count as
// work (work.h), and may wait for other threads' memory (memory_lease.h).
class Budget {
 public:
  // For memory that is freed at the end of a scope: gives back all that was
  // charged during its lifetime.
  class Loan {
   public:
    explicit Loan(Budget& budget) : budget_(&budget), before_(budget.used_) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      if (budget_ != nullptr)
        budget_->used_ = std::min(budget_->used_, before_);
    }

    // Makes the charges stand.
    void Keep() { budget_ = nullptr; }

   private:
    Budget* budget_;
    uint64_t before_;
  };

  explicit Budget(const Limits& limits) : limits_(limits) {}
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  Budget(Budget&&) = default;
  Budget& operator=(Budget&&) = default;

  const Limits& limits() const { return limits_; }
  uint64_t used() const { return used_; }
  uint64_t unspent() const { return ceiling_ - used_; }

  // Fails if `value` exceeds a limit: Check(&Limits::max_rank, rank, "rank").
  absl::Status Check(LimitField field, uint64_t value, std::string_view what,
                     Place place = {}) const {
    if (value <= limits_.*field) return absl::OkStatus();
    return OverLimit(limits_, field, what, place);
  }

  // Counts memory against max_memory_bytes. A failed charge counts nothing.
  absl::Status Charge(CheckedU64 bytes, std::string_view what) {
    const uint64_t size = bytes.Saturated();
    if (size >= until_posted_ || size > unspent()) [[unlikely]]
      return ChargeAndPost(size, what);
    used_ += size;
    until_posted_ -= size;
    return absl::OkStatus();
  }
  // Gives back a charge whose memory was freed.
  void Refund(uint64_t bytes) { used_ -= bytes < used_ ? bytes : used_; }

  // Makes room for one more item, charging for the capacity if that grows.
  template <typename Vector>
  absl::Status MakeRoom(Vector& vector, std::string_view what) {
    if (vector.size() < vector.capacity()) [[likely]]
      return absl::OkStatus();
    const uint64_t more = vector.size() < 8 ? 8 : vector.size();
    absl::Status charged =
        Charge(CheckedU64(more) * sizeof(typename Vector::value_type), what);
    if (charged.ok()) vector.reserve(vector.size() + more);
    return charged;
  }

  template <typename Vector, typename Item>
  absl::Status Append(Vector& vector, Item&& item, std::string_view what) {
    absl::Status room = MakeRoom(vector, what);
    if (room.ok()) vector.push_back(std::forward<Item>(item));
    return room;
  }

  // Every byte of a real file allows kFreeExpansion bytes of decoded output.
  // The members of an archive earn nothing more, and holes earn no work.
  void AddInput(uint64_t file_size, uint64_t hole_bytes = 0);

  // Fails if `decoded_bytes` are more than the input allows.
  absl::Status CheckExpansion(CheckedU64 decoded_bytes,
                              std::string_view what) const;
  // The same for a running total. A failed charge counts nothing.
  absl::Status ChargeExpansion(Expansion kind, CheckedU64 bytes,
                               std::string_view what);
  CheckedU64 expanded(Expansion kind) const {
    return expanded_[static_cast<size_t>(kind)];
  }

  // The second and last budget of a model. It pays for the other readings of
  // all its files, which a model must not escape by spending its own. It
  // may use what this one has left, and always an eighth of the limit.
  Budget& reserve();

 private:
  // Charges reach the meter and the lease in steps of this size.
  static constexpr uint64_t kStepBytes = 256 << 10;

  absl::Status ChargeAndPost(uint64_t size, std::string_view what);

  Limits limits_;
  uint64_t ceiling_ = limits_.max_memory_bytes;
  uint64_t used_ = 0;
  uint64_t until_posted_ = kStepBytes;
  uint64_t leased_ = 0;
  CheckedU64 input_;
  CheckedU64 input_without_holes_;
  std::array<CheckedU64, 3> expanded_;
  bool is_reserve_ = false;
  std::unique_ptr<Budget> reserve_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_BUDGET_H_
