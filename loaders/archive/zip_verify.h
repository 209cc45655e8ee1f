#ifndef TENSORGATE_LOADERS_ARCHIVE_ZIP_VERIFY_H_
#define TENSORGATE_LOADERS_ARCHIVE_ZIP_VERIFY_H_

#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/source.h"
#include "loaders/archive/zip_member.h"

namespace tensorgate {

// Reads each of `members`, which are readable, and compares it with its CRC and
// size. Then calls `report`, on this thread, for each that failed. Short
// members share reads, and long ones are split among the threads.
void VerifyZipMembers(
    const Source& source, std::span<const ZipMember* const> members,
    unsigned threads,
    absl::FunctionRef<void(const ZipMember&, const absl::Status&)> report);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_ZIP_VERIFY_H_
