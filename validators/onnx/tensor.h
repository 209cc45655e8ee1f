#ifndef TENSORGATE_VALIDATORS_ONNX_TENSOR_H_
#define TENSORGATE_VALIDATORS_ONNX_TENSOR_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "parsers/onnx/data_type.h"
#include "parsers/protobuf/document.h"
#include "validators/onnx/context.h"

namespace tensorgate::onnx {

// A TensorProto whose data matches its type and shape, as far as they are
// understood.
struct DenseTensor {
  const protobuf::Field* proto = nullptr;
  // Null for a type from a later ONNX.
  const DataType* type = nullptr;
  Shape shape;
  // As raw_data would hold it; zero for strings.
  uint64_t byte_length = 0;
  // Null if the values are in the model's own file.
  DataFile* file = nullptr;
  // Where the bytes begin, unless they are `encoded` and need a TypedStream.
  uint64_t offset = 0;
  bool encoded = false;
  // The `checksum` key, if it has one.
  std::string_view checksum;
  // Why the values were not checked: an unknown type, a segment, or too high a
  // rank.
  absl::Status understood;
};

// The `dims` of a dense or sparse tensor, whose product fits 63 bits.
absl::StatusOr<Shape> ValidateDims(const protobuf::Field& proto,
                                   uint32_t number, const Budget& budget);

// Returns the first error, without a place, and records warnings under `place`.
absl::StatusOr<DenseTensor> ValidateTensor(const protobuf::Field& proto,
                                           Place place, Context& context);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_TENSOR_H_
