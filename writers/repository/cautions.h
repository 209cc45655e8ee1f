// The ways in which a clean repository may load otherwise than its source.
#ifndef TENSORGATE_WRITERS_REPOSITORY_CAUTIONS_H_
#define TENSORGATE_WRITERS_REPOSITORY_CAUTIONS_H_

#include <optional>
#include <span>
#include <string_view>

#include "tensorgate/report.h"
#include "tensorgate/tensor.h"

namespace tensorgate::repository {

// Names that a wrapper or a trainer's dict has put a step before.
std::optional<Finding> FindWrapperPrefix(std::span<const Tensor> tensors);

// Without a type in the configuration, transformers gives the whole model that
// of the first float: by a pickle's order, but by name in safetensors.
std::optional<Finding> FindOtherFirstFloat(std::span<const Tensor> tensors);

// For a file that was left out. Loaders go on without a tokenizer's settings.
std::optional<Finding> FindMissedSettings(std::string_view path);

}  // namespace tensorgate::repository

#endif  // TENSORGATE_WRITERS_REPOSITORY_CAUTIONS_H_
