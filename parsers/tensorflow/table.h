#ifndef TENSORGATE_PARSERS_TENSORFLOW_TABLE_H_
#define TENSORGATE_PARSERS_TENSORFLOW_TABLE_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"

namespace tensorgate::tensorflow {

// The last bytes of a table.
inline constexpr std::string_view kTableMagic =
    "\x57\xFB\x80\x8B\x24\x75\x47\xDB";

using VisitEntry = absl::FunctionRef<absl::Status(std::string_view key,
                                                  std::string_view value)>;

// Visits each entry of a sorted table, in order, until that fails. `source` may
// hold any bytes. The key and the value last only as long as the call.
absl::Status ParseTable(const Source& source, Budget& budget, VisitEntry visit);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_TABLE_H_
