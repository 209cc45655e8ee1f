// The JSON from which Keras builds a model, its optimizer and its metrics.
#ifndef TENSORGATE_VALIDATORS_KERAS_CONFIGURATION_H_
#define TENSORGATE_VALIDATORS_KERAS_CONFIGURATION_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/scan_context.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Reports whatever in `json` would make Keras 2 or 3 import a module, run
// Python or reach a file. `json` may hold any bytes. `what` reads like "the
// attribute model_config", and `offset` is where the text starts in the file.
void CheckKerasConfiguration(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan);

// The same for one node of a SavedModel's keras_metadata.pb. A layer of a class
// that Keras does not know is revived from the graph there, which is ordinary.
void CheckKerasSavedMetadata(ByteSpan json, std::string_view what,
                             std::optional<uint64_t> offset,
                             const ScanContext& scan);

// Whether Keras or KerasHub builds objects from a folder's file of this name.
bool IsNamedLikeKerasConfiguration(std::string_view path);

// Checks such a file. Most belong to other frameworks, so only the objects in
// it that Keras could build are judged.
void CheckKerasSideFile(std::string_view path, ByteSpan json,
                        const ScanContext& scan);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_KERAS_CONFIGURATION_H_
