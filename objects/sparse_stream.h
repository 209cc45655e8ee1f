#ifndef TENSORGATE_OBJECTS_SPARSE_STREAM_H_
#define TENSORGATE_OBJECTS_SPARSE_STREAM_H_

#include <optional>
#include <vector>

#include "base/layout.h"
#include "model/tensor_record.h"
#include "validators/torch/composite.h"

namespace tensorgate::objects {

// A sparse tensor whose parts' shapes have been found to fit together.
struct SparseForm {
  // The number of its bytes fits 64 bits.
  Shape shape;
  // Empty for COO.
  std::optional<torch::Compression> compression;
  // The indices, or the compressed and the plain ones, and then the values.
  std::vector<const TensorRecord*> parts;
};

// Whether the type has a zero, and elements that fill whole bytes.
bool CanBeDense(DType dtype);

// Decodes to what torch's to_dense() gives.
Decoder SparseDecoder(SparseForm form);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_SPARSE_STREAM_H_
