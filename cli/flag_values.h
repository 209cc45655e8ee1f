// Reads the values of flags, and the files that they name.
#ifndef TENSORGATE_CLI_FLAG_VALUES_H_
#define TENSORGATE_CLI_FLAG_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/convert.h"

namespace tensorgate::cli {

// "5GB", "1.5 GiB" or a plain number. KB is 1000 bytes and KiB is 1024.
std::optional<uint64_t> ParseSize(std::string_view text);

// Why `name` could never match a global. Empty if it could.
std::string ProblemWithGlobal(std::string_view name);

// Whether --allow-globals-from reads this line as exactly this name, and a
// terminal shows it as it is.
bool IsListableGlobal(std::string_view name);

// One name on each line; `#` starts a comment. `path` may be a pipe.
absl::Status ReadGlobals(const std::string& path,
                         std::vector<std::string>& globals);

// "KEY=VALUE" or "KEY:TYPE=VALUE".
absl::StatusOr<MetadataEdit> ParseSetting(std::string_view text);

// The same with the path of a text file, or a pipe, in the place of the value.
absl::StatusOr<MetadataEdit> ReadSetting(std::string_view text);

}  // namespace tensorgate::cli

#endif  // TENSORGATE_CLI_FLAG_VALUES_H_
