#ifndef TENSORGATE_WRITERS_RENAMING_H_
#define TENSORGATE_WRITERS_RENAMING_H_

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "tensorgate/report.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

// Takes the prefixes that wrappers such as DataParallel add off the names of
// one model or several.
class PrefixStripper {
 public:
  explicit PrefixStripper(std::span<const std::string> prefixes)
      : prefixes_(prefixes), is_used_(prefixes.size()) {}

  // Fails if two tensors would get one name.
  absl::Status Rename(std::span<Tensor> tensors);

  // `on_warning` may be empty.
  void WarnOfUnused(
      const std::function<void(const Finding&)>& on_warning) const;

 private:
  std::string_view Strip(std::string_view name);

  std::span<const std::string> prefixes_;
  std::vector<bool> is_used_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_RENAMING_H_
