// Compares bytes with the checksums that a file declares for them.
#ifndef TENSORGATE_VALIDATORS_CHECKSUM_H_
#define TENSORGATE_VALIDATORS_CHECKSUM_H_

#include <cstdint>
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

enum class Hash : uint8_t { kSha1, kSha256 };

// Of all the source's bytes, in lower-case hexadecimal.
absl::StatusOr<std::string> DigestOf(const Source& source, Hash hash);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_CHECKSUM_H_
