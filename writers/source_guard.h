// Keeps a write from breaking the model that it reads. Files are compared by
// identity, so no link and no other spelling of a name gets past.
#ifndef TENSORGATE_WRITERS_SOURCE_GUARD_H_
#define TENSORGATE_WRITERS_SOURCE_GUARD_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "model/storage.h"
#include "tensorgate/model.h"

namespace tensorgate {

// The file of `model` that `path` leads to; null if there is none.
const ModelFile* FindModelFile(const Model& model, const std::string& path);

// Whether a file renamed to `path` takes the place of the model's own.
bool ReplacesModel(const Model& model, const std::string& path);

// The `destination-in-source` fault for a write to `path`, which is `file`.
absl::Status WouldBreakSource(const std::string& path, const ModelFile& file);

// Fails if `path` is a shard or a data file of the model.
absl::Status CheckNotPartOf(const Model& model, const std::string& path);

// The same for the files that the tensors are read from.
absl::Status CheckNotPartOf(std::span<const Tensor> tensors,
                            const std::string& path);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_SOURCE_GUARD_H_
