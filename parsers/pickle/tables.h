// Grows the vectors that hold a pickle's values, at the budget's cost.
#ifndef TENSORGATE_PARSERS_PICKLE_TABLES_H_
#define TENSORGATE_PARSERS_PICKLE_TABLES_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/fault.h"
#include "base/huge_pages.h"
#include "base/rules/common.h"
#include "base/status_macros.h"

namespace tensorgate::pickle {

inline constexpr std::string_view kValueMemory = "memory for a pickle's values";

// Indices into the tables are narrow, so a table stops at `most` entries
// however much memory is allowed. `offset` is that of the opcode.
inline absl::Status CheckTableSize(uint64_t size, uint64_t most,
                                   uint64_t offset) {
  if (size > most) [[unlikely]]
    return Fault(rules::kOverLimit,
                 "the pickle has more values than can be held", {offset});
  return absl::OkStatus();
}

template <typename T>
[[gnu::noinline]] absl::Status Reserve(LargeVector<T>& table, size_t capacity,
                                       Budget& budget) {
  if (capacity <= table.capacity()) return absl::OkStatus();
  RETURN_IF_ERROR(budget.Charge(
      CheckedU64(capacity - table.capacity()) * sizeof(T), kValueMemory));
  table.reserve(capacity);
  return absl::OkStatus();
}

// Nearly every opcode does this, so all but the growing is inlined.
template <typename T>
[[gnu::always_inline]] inline absl::Status Append(LargeVector<T>& table,
                                                  T entry, Budget& budget) {
  if (table.size() == table.capacity()) [[unlikely]]
    RETURN_IF_ERROR(Reserve(table, 2 * table.size() + 8, budget));
  table.push_back(entry);
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_TABLES_H_
