#ifndef TENSORGATE_CONTAINERS_ZIP_STORAGE_H_
#define TENSORGATE_CONTAINERS_ZIP_STORAGE_H_

#include "absl/status/statusor.h"
#include "model/builder.h"
#include "model/storage.h"
#include "parsers/zip/directory.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Adds a member as a storage of the same name. Reading the storage inflates and
// verifies it, and fails if the member is unreadable. `header` is the member's
// first bytes, which the storage leaves out; its checksum still covers them.
absl::StatusOr<Storage*> AddZipStorage(ModelBuilder& model, const Input& input,
                                       const ZipMember& member,
                                       ByteSpan header = {});

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_STORAGE_H_
