#ifndef TENSORGATE_VALIDATORS_ONNX_MODEL_H_
#define TENSORGATE_VALIDATORS_ONNX_MODEL_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "parsers/onnx/model.h"
#include "validators/onnx/context.h"
#include "validators/onnx/nodes.h"
#include "validators/onnx/tensor.h"

namespace tensorgate::onnx {

struct ValidTensor {
  const TensorClaim* claim = nullptr;
  Shape shape;
  // The tensor itself, or a sparse one's values and then its indices.
  absl::InlinedVector<DenseTensor, 1> parts;
  // Why it was not fully checked.
  absl::Status understood;
};

// Every path that the model names, and every node that runs code. It suits a
// model whose parse failed too, so that damage cannot hide them.
std::vector<NodeFile> ValidateReach(ModelClaims& claims, Context& context);

// Everything else. The result lacks a tensor only if the findings refuse the
// model. Fails if a limit or the system keeps it from finishing.
absl::StatusOr<std::vector<ValidTensor>> ValidateModel(
    const ModelClaims& claims, Context& context);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_MODEL_H_
