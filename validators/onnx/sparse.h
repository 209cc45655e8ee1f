#ifndef TENSORGATE_VALIDATORS_ONNX_SPARSE_H_
#define TENSORGATE_VALIDATORS_ONNX_SPARSE_H_

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "validators/onnx/context.h"
#include "validators/onnx/tensor.h"

namespace tensorgate::onnx {

// Checks that `indices` gives each of `values` a place within `shape`, in
// rising order. Streams the indices. They may be absent if there are no values.
absl::Status ValidateSparse(const Shape& shape, const DenseTensor& values,
                            const DenseTensor* indices, Context& context);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_SPARSE_H_
