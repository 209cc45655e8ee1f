#ifndef TENSORGATE_LOADERS_ARCHIVE_ZIP_DIRECTORY_H_
#define TENSORGATE_LOADERS_ARCHIVE_ZIP_DIRECTORY_H_

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/huge_pages.h"
#include "base/source.h"
#include "loaders/archive/zip_member.h"

namespace tensorgate {

// False if the source has no end record where readers look for one.
bool MayEndInZip(const Source& source);

// Reads and checks the end records and both headers of every member. Fails only
// if there is no list of members to give. Names point into `arena`.
absl::StatusOr<LargeVector<ZipMember>> ReadZipDirectory(const Source& source,
                                                        Arena& arena,
                                                        Budget& budget,
                                                        Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_ZIP_DIRECTORY_H_
