// Decides where each tensor of a model goes when it is saved.
#ifndef TENSORGATE_WRITERS_ONNX_SELECTION_H_
#define TENSORGATE_WRITERS_ONNX_SELECTION_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "loaders/onnx/details.h"
#include "writers/safetensors_plan.h"

namespace tensorgate::onnx {

// What becomes of a location of the source model in the destination's folder.
enum class Reference {
  kHolds,
  // It leads to the safetensors file that the save would replace.
  kHoldsUntilDataIsWritten,
  kBreaks,
};
using JudgeReference = absl::FunctionRef<Reference(std::string_view location,
                                                   const DataFile& file)>;

struct Selection {
  // In the order of writing: initializers, then the rest.
  std::vector<PlannedTensor> stored;
  std::vector<const Field*> stored_protos;
  // External tensors that move into the model.
  std::vector<const Field*> embedded;
  // Inline tensors with external_data entries that mean nothing.
  std::vector<const Field*> stale;
};

struct SelectionOptions {
  uint64_t size_threshold_bytes;
  bool convert_attributes;
};

// Fails on names that cannot be keys, and on a reference that can be neither
// kept nor moved.
absl::StatusOr<Selection> Select(const Details& model, SelectionOptions options,
                                 JudgeReference judge);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_SELECTION_H_
