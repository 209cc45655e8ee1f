#ifndef TENSORGATE_LOADERS_ARCHIVE_STORAGE_H_
#define TENSORGATE_LOADERS_ARCHIVE_STORAGE_H_

#include "absl/status/statusor.h"
#include "loaders/archive/zip_member.h"
#include "loaders/load_context.h"
#include "model/storage.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// A member as a storage, named like it, that reads inflate and verify. If the
// member is unreadable, so is the storage. `header` is the member's first
// bytes, which the storage leaves out; its checksum still covers them.
absl::StatusOr<Storage*> AddZipStorage(LoadContext& context, const Input& input,
                                       const ZipMember& member,
                                       ByteSpan header = {});

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_STORAGE_H_
