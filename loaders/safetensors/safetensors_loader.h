#ifndef TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_
#define TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_

#include <span>

#include "absl/status/status.h"
#include "loaders/format.h"
#include "parsers/safetensors/header.h"

namespace tensorgate {

extern const Format kSafetensorsFormat;

// Makes string fields, which point into the arena, the file's metadata.
absl::Status AddTextMetadata(LoadContext& context,
                             std::span<const safetensors::Field> fields);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_SAFETENSORS_SAFETENSORS_LOADER_H_
