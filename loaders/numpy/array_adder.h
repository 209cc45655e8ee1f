#ifndef TENSORGATE_LOADERS_NUMPY_ARRAY_ADDER_H_
#define TENSORGATE_LOADERS_NUMPY_ARRAY_ADDER_H_

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "loaders/load_context.h"
#include "loaders/numpy/array.h"
#include "loaders/numpy/array_metadata.h"

namespace tensorgate {

// Gives a model the arrays of one file: numbers as tensors, strings and objects
// as metadata, and records field by field.
class ArrayAdder {
 public:
  ArrayAdder(LoadContext& context, const Input& input)
      : context_(context),
        input_(input),
        metadata_(std::make_unique<ArrayMetadata>(*input.file)) {}

  // `claim` is the array's own, with its storage. It is not pickled.
  absl::Status Add(const NpyArray& array, TensorClaim claim);

  // Judges the pickle of an object array, and adds the tensors in it beneath
  // the array's name. `inflated` is the region's source, unless that is the
  // file.
  absl::Status AddObjects(
      TensorClaim claim, const Region& region,
      const std::shared_ptr<const Source>& inflated = nullptr);

  // Hands over the metadata. Call it once, after the last array.
  void Finish();

 private:
  absl::Status AddField(const NpyArray& array, const NpyField& field,
                        const TensorClaim& whole);

  LoadContext& context_;
  const Input& input_;
  std::unique_ptr<ArrayMetadata> metadata_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_ARRAY_ADDER_H_
