// The metadata that safetensors files and shard indexes share.
#ifndef TENSORGATE_LOADERS_STRING_METADATA_H_
#define TENSORGATE_LOADERS_STRING_METADATA_H_

#include <span>

#include "absl/status/status.h"
#include "loaders/load_context.h"
#include "parsers/safetensors/header.h"

namespace tensorgate {

// Makes string fields, which point into the arena, the file's metadata.
absl::Status AddTextMetadata(LoadContext& context,
                             std::span<const safetensors::Field> fields);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_STRING_METADATA_H_
