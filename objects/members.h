// Accounts for the members of an archive that no loader asks for.
#ifndef TENSORGATE_OBJECTS_MEMBERS_H_
#define TENSORGATE_OBJECTS_MEMBERS_H_

#include <string_view>

#include "containers/tar_archive.h"
#include "containers/zip_archive.h"
#include "objects/checkpoint_reader.h"

namespace tensorgate::torch {

// Scans whatever the bytes turn out to be. An archive is scanned member by
// member, and leaves the verdict `unchecked` at best.
void ScanUnexpected(const ScanContext& scan, const Region& region);

// `archive` covers the whole source of `region`.
void ScanMember(const ScanContext& scan, const Region& region,
                ZipArchive& archive, const ZipMember& member);

// These scan an archive as torch.load would read it, and its other members too.
// `region` is a whole source. The archive's own defects count only if unsafe.
absl::Status ScanZip(const ScanContext& scan, const Region& region);
// Returns whether it is a checkpoint.
bool ScanTar(const ScanContext& scan, const Region& region);

// Where a member lies, for an archive that covers the whole source of `region`.
Region RegionOf(const Region& region, const TarMember& member);
// A deflated member is inflated into `arena`, and `inflated` is set.
absl::StatusOr<Region> RegionOf(const Region& region, ZipArchive& archive,
                                const ZipMember& member, ZipRole role,
                                Arena& arena,
                                std::shared_ptr<const Source>& inflated);

}  // namespace tensorgate::torch

#endif  // TENSORGATE_OBJECTS_MEMBERS_H_
