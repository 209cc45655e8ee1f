#ifndef TENSORGATE_CONTAINERS_ZIP_DATA_H_
#define TENSORGATE_CONTAINERS_ZIP_DATA_H_

#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

// The bytes of a member of the archive in `source`, inflated if need be.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipMember(
    const Source& source, const ZipMember& member);

// Reads each of `members`, which are readable, and compares it with its CRC and
// size. Then calls `report`, on this thread, for each that failed. Short
// members share reads, and long ones are split among the threads.
void VerifyZipMembers(
    const Source& source, std::span<const ZipMember* const> members,
    unsigned threads,
    absl::FunctionRef<void(const ZipMember&, const absl::Status&)> report);

// The same for one stored member, whose bytes are all of `data`.
absl::Status VerifyStoredData(const Source& data, const ZipMember& member,
                              unsigned threads);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_DATA_H_
