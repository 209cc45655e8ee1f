// Compares bytes with the checksums that a file declares for them.
#ifndef TENSORGATE_VALIDATORS_CHECKSUM_H_
#define TENSORGATE_VALIDATORS_CHECKSUM_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"

namespace tensorgate {

// torch.load ignores a member's CRC, so damage would load as wrong weights.
// Fails with `bad-crc`. `what` names the bytes, which start at `offset`.
absl::Status CheckCrc(std::string_view what, uint32_t expected, uint32_t actual,
                      uint64_t offset);

enum class Hash : uint8_t {
  kSha256,
  kSha512,
  kGit,  // The SHA-1 of "blob SIZE", a NUL and the content.
  kSha1,
};

// For messages: "SHA-256", "Git hash".
std::string_view Name(Hash kind);

// Of all the source's bytes, in lower-case hexadecimal.
absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash);

using Digests = std::map<Hash, std::string>;

// The same for several hashes, in one read. Beside kGit, kSha1 is left empty if
// the content starts like a Git object, whose SHA-1 is another file's Git hash.
absl::StatusOr<Digests> DigestsOf(const Source& source,
                                  const std::set<Hash>& kinds);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CHECKSUM_H_
