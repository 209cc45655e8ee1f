#ifndef TENSORGATE_LOADERS_COREML_MODEL_LOADER_H_
#define TENSORGATE_LOADERS_COREML_MODEL_LOADER_H_

#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "loaders/load_context.h"

namespace tensorgate::coreml {

// What a package says of the model in it. Paths count from the package.
struct Surroundings {
  // The model's folder, with its slash.
  std::string_view folder;
  // Where coremltools looks for the weight files.
  std::optional<std::string_view> weights_folder;
};

absl::Status LoadModel(LoadContext& context, const Input& input,
                       const Surroundings& surroundings);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_LOADERS_COREML_MODEL_LOADER_H_
