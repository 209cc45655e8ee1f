// What a conversion takes from its source.
#ifndef TENSORGATE_WRITERS_CONVERSION_H_
#define TENSORGATE_WRITERS_CONVERSION_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tensorgate/convert.h"
#include "writers/renaming.h"
#include "writers/ties.h"

namespace tensorgate {

// The options that only some outputs take.
enum OwnOptions : uint8_t { kNoOwnOptions, kOfSafetensors, kOfGguf, kOfOnnx };

// Fails if an option is set that belongs to another output.
absl::Status CheckOptionsApply(const ConvertOptions& options, OwnOptions own);

// Fails for a tensor that the output format cannot hold.
using CheckCarried = absl::FunctionRef<absl::Status(const Tensor&)>;

// All of the model's tensors, or with `skip_unreadable` those that pass.
absl::StatusOr<std::vector<Tensor>> ChooseTensors(const Model& model,
                                                  const ConvertOptions& options,
                                                  CheckCarried check);

struct SafetensorsContent {
  std::vector<Tensor> tensors;
  SafetensorsOptions options;
};

// `loader` is null unless the output is part of a repository.
absl::StatusOr<SafetensorsContent> ContentForSafetensors(
    const Model& model, const ConvertOptions& options, PrefixStripper& stripper,
    const LoaderTies* loader);

absl::Status WithSkipHint(const absl::Status& status);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_CONVERSION_H_
