#ifndef TENSORGATE_LOADERS_TENSORFLOW_CHECKPOINT_H_
#define TENSORGATE_LOADERS_TENSORFLOW_CHECKPOINT_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "loaders/load_context.h"
#include "loaders/tensorflow/details.h"
#include "parsers/tensorflow/bundle.h"

namespace tensorgate::tensorflow {

// Parses and validates an index. Its keys live as long as the model.
absl::StatusOr<BundleIndex> ReadIndex(LoadContext& context, const Input& input);

// Opens the shards PREFIX.data-*, and adds the tensors that `index` finds in
// them. `input` is the model's own file, to which `prefix` is relative.
absl::Status AddCheckpoint(LoadContext& context, const Input& input,
                           const BundleIndex& index, std::string_view prefix,
                           Details& details);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_LOADERS_TENSORFLOW_CHECKPOINT_H_
