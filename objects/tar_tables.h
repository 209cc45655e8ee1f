// The TAR format of PyTorch before 0.1.10: a table of storages, a table of
// tensors, and a pickle that refers to both by key.
#ifndef TENSORGATE_OBJECTS_TAR_TABLES_H_
#define TENSORGATE_OBJECTS_TAR_TABLES_H_

#include "absl/status/statusor.h"
#include "containers/tar_archive.h"
#include "objects/checkpoint_reader.h"

namespace tensorgate::objects {

// Whether it has a table of storages or of tensors.
bool IsTarCheckpoint(const TarArchive& archive);

// Whether ReadTarCheckpoint() reads this member.
bool IsTarTable(const TarArchive& archive, const TarMember& member);

// `archive` covers the whole source of `region`. Each member is scanned even if
// an earlier one fails.
absl::StatusOr<Ref> ReadTarCheckpoint(CheckpointReader& reader,
                                      const Region& region,
                                      const TarArchive& archive);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_TAR_TABLES_H_
