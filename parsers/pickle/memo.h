#ifndef TENSORGATE_PARSERS_PICKLE_MEMO_H_
#define TENSORGATE_PARSERS_PICKLE_MEMO_H_

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/huge_pages.h"
#include "base/status_macros.h"
#include "parsers/pickle/graph.h"
#include "parsers/pickle/tables.h"

namespace tensorgate::pickle {

// A pickle's memo. Picklers count up from 0 or 1, which a vector serves; any
// other index costs one map entry, however large it is.
class Memo {
 public:
  // How many indices are in use, which is where MEMOIZE stores.
  uint64_t size() const { return size_; }
  // What it has charged to the budget.
  uint64_t charged() const {
    return dense_.capacity() * sizeof(Ref) + sparse_.size() * kEntryBytes;
  }

  std::optional<Ref> Get(uint64_t index) const {
    if (index < dense_.size())
      return dense_[index] == kUnset ? std::nullopt
                                     : std::optional(dense_[index]);
    const auto found = sparse_.find(index);
    return found == sparse_.end() ? std::nullopt : std::optional(found->second);
  }

  absl::Status Put(uint64_t index, Ref value, Budget& budget) {
    if (index != dense_.size() || !sparse_.empty()) [[unlikely]]
      return PutOutOfTurn(index, value, budget);
    ++size_;
    return Append(dense_, value, budget);
  }

 private:
  static constexpr Ref kUnset{Kind::kNone, 1};
  static constexpr uint64_t kEntryBytes = 48;

  [[gnu::noinline]] absl::Status PutOutOfTurn(uint64_t index, Ref value,
                                              Budget& budget) {
    if (!Get(index)) ++size_;
    if (index == 1 && dense_.empty() && sparse_.empty()) {
      RETURN_IF_ERROR(budget.Append(dense_, kUnset, kValueMemory));
      return budget.Append(dense_, value, kValueMemory);
    }
    if (index < dense_.size()) {
      dense_[index] = value;
      return absl::OkStatus();
    }
    if (!sparse_.contains(index))
      RETURN_IF_ERROR(budget.Charge(kEntryBytes, kValueMemory));
    sparse_[index] = value;
    return absl::OkStatus();
  }

  LargeVector<Ref> dense_;
  absl::flat_hash_map<uint64_t, Ref> sparse_;
  uint64_t size_ = 0;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_MEMO_H_
