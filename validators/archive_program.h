#ifndef TENSORGATE_VALIDATORS_ARCHIVE_PROGRAM_H_
#define TENSORGATE_VALIDATORS_ARCHIVE_PROGRAM_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tensorgate {

// Some frameworks load an archive as a whole, and run what a member of plain
// text names. That member is harmless alone, so only the archive's layout shows
// it. Fails with `unchecked-configuration`. `kind` is "zip" or "tar", `path` is
// where one member is unpacked to, and `has` says whether there is one of some
// name.
absl::Status CheckArchiveProgram(std::string_view kind, std::string_view path,
                                 absl::FunctionRef<bool(std::string_view)> has);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_ARCHIVE_PROGRAM_H_
