#ifndef TENSORGATE_CHECK_FILE_DIGESTS_H_
#define TENSORGATE_CHECK_FILE_DIGESTS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/source.h"

namespace tensorgate {

enum class DigestKind : uint8_t {
  kSha256,
  kSha512,
  kGit,  // The SHA-1 of "blob SIZE", a NUL and the content.
  kSha1,
};

// For messages: "SHA-256", "Git hash".
std::string_view Name(DigestKind kind);

// In lower-case hexadecimal.
using FileDigests = std::map<DigestKind, std::string>;

// Reads the source once for all of `kinds`. Leaves kSha1 empty if the content
// starts like a Git object, whose SHA-1 is the Git hash of another file.
absl::StatusOr<FileDigests> ComputeDigests(const Source& source,
                                           const std::set<DigestKind>& kinds);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_FILE_DIGESTS_H_
