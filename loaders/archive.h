#ifndef TENSORGATE_LOADERS_ARCHIVE_H_
#define TENSORGATE_LOADERS_ARCHIVE_H_

#include "absl/status/status.h"
#include "containers/container.h"
#include "loaders/format.h"

namespace tensorgate {

// The containers. One in which no other format is found opens as the models
// that it holds.
extern const Format kZipFormat;
extern const Format kTarFormat;
// The stream compressors, and 7z and RAR, which are recognized and not read.
extern const Format kCompressedFormat;

// Checks the members as those of a folder are checked, and gives the model the
// tensors of those that are models: under their own names if only one has any,
// and otherwise as MEMBER/NAME. Fails with `unknown-archive` if there is none.
absl::Status LoadArchive(LoadContext& context, const Input& input,
                         Container& members);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_H_
