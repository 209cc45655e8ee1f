#include "parsers/pickle/joblib.h"

#include "absl/strings/match.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"

namespace tensorgate::pickle {

bool IsJoblibArray(const Global& global) {
  // Longer names cannot be admitted, and so are unsafe anyway.
  constexpr size_t kLongestName = 512;
  const auto mentions_joblib = [](std::string_view name) {
    return absl::StrContains(Prefix(name, kLongestName), "joblib");
  };
  return (global.name.ends_with("NumpyArrayWrapper") ||
          global.name.ends_with("NDArrayWrapper")) &&
         (mentions_joblib(global.module) || mentions_joblib(global.name));
}

absl::Status JoblibArrayFault(uint64_t offset) {
  return Fault(rules::kUnsupportedFormat,
               "tensorgate does not read the arrays that joblib writes into a "
               "pickle, so nothing after the first one was checked",
               {offset});
}

}  // namespace tensorgate::pickle
