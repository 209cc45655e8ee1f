// A fault is a broken rule and its place. It travels as an absl::Status while
// it stops a parser or a read, and ends as a Finding or a full message.
#ifndef TENSORGATE_BASE_FAULT_H_
#define TENSORGATE_BASE_FAULT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "tensorgate/report.h"
#include "tensorgate/rule.h"

namespace tensorgate {

struct Place {
  std::optional<uint64_t> offset;
  std::optional<std::string_view> tensor;
};

// What a report keeps of a name or a message.
inline constexpr size_t kLongestReported = 4 << 10;
std::string_view Shortened(std::string_view text);

// `message` gives only the cause. Pass text from the file through Quote().
[[gnu::cold]] absl::Status Fault(const Rule& rule, std::string_view message,
                                 Place place = {});

// A failed system call: `action` reads like "cannot open".
[[gnu::cold]] absl::Status SystemFault(int error_number,
                                       std::string_view action);

// `what` runs `missing` bytes past the end of the file.
[[gnu::cold]] absl::Status Truncated(std::string_view what, uint64_t missing,
                                     Place place = {});

// Fills in the parts of a fault's place that it does not have yet.
[[gnu::cold]] absl::Status Placed(absl::Status fault, const Place& place);
// The same for a status that may be no fault.
inline absl::Status At(absl::Status status, const Place& place) {
  return status.ok() ? absl::OkStatus() : Placed(std::move(status), place);
}

// The same fault with another message.
absl::Status Reworded(const absl::Status& status, std::string_view message);

// Puts "`context`: " before the message.
absl::Status Within(std::string_view context, const absl::Status& status);

// A status without a rule becomes `internal-error`.
Finding ToFinding(const absl::Status& status);

// What the public API returns: `path: byte 8: tensor "w": cause [rule]`. A
// status that already went through here is returned as it is.
absl::Status Located(std::string_view path, const absl::Status& status);
absl::Status Located(std::string_view path, const Finding& finding);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_FAULT_H_
