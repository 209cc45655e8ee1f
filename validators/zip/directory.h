#ifndef TENSORGATE_VALIDATORS_ZIP_DIRECTORY_H_
#define TENSORGATE_VALIDATORS_ZIP_DIRECTORY_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/huge_pages.h"
#include "base/source.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

// Reads and checks the end records and both headers of every member, and finds
// each member's data. Fails only if there is no list of members to give. Names
// point into `arena`. If `may_skip`, and the rest of the archive is flawless,
// it leaves out the headers of skipped_headers.h.
absl::StatusOr<LargeVector<ZipMember>> CheckZipDirectory(const Source& source,
                                                         Arena& arena,
                                                         Budget& budget,
                                                         Findings& findings,
                                                         bool may_skip = false);

// Makes up for what that left out.
absl::Status CheckSkippedZipHeaders(const Source& source,
                                    LargeVector<ZipMember>& members,
                                    Findings& findings);

// Why a member's bytes cannot be read. CheckZipDirectory() reported the cause.
absl::Status CheckZipReadable(const ZipMember& member);

// Fails with `bad-crc` unless `actual` is the member's CRC, or it has none.
absl::Status CheckZipCrc(const ZipMember& member, uint32_t actual);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_ZIP_DIRECTORY_H_
