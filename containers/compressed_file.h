#ifndef TENSORGATE_CONTAINERS_COMPRESSED_FILE_H_
#define TENSORGATE_CONTAINERS_COMPRESSED_FILE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/opened_file.h"
#include "containers/container.h"
#include "parsers/codecs/codecs.h"

namespace tensorgate {

// A compressed stream as a container of one member, which is named as gunzip
// would name it. Fails with `unsupported-format` for a codec that is not read.
absl::StatusOr<std::unique_ptr<Container>> OpenCompressedFile(
    const Codec& codec, const OpenedFile& file, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_COMPRESSED_FILE_H_
