// The one policy for the names in an archive.
#ifndef TENSORGATE_VALIDATORS_MEMBER_NAME_H_
#define TENSORGATE_VALIDATORS_MEMBER_NAME_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace tensorgate {

// Fails with `unsafe-path` if unpacking a member of this name would write
// outside the folder, on any system.
absl::Status CheckMemberName(std::string_view name, uint64_t offset);

// Whether two names could be one path in two encodings: they differ only in
// steps where the `unicode` one is not ASCII.
bool IsSamePath(std::string_view raw, std::string_view unicode);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_MEMBER_NAME_H_
