// An ONNX model as metadata. Lists are shortened to `max_list_items`.
#ifndef TENSORGATE_LOADERS_ONNX_METADATA_H_
#define TENSORGATE_LOADERS_ONNX_METADATA_H_

#include <cstddef>

#include "base/checked.h"
#include "parsers/onnx/model.h"
#include "tensorgate/value.h"

namespace tensorgate::onnx {

// What DescribeModel needs beyond a small multiple of the tree's own size.
CheckedU64 DescriptionBytes(const ModelClaims& claims);

// The versions, the producer, the inputs and outputs, and the custom domains.
Value::Map DescribeModel(const ModelClaims& claims, size_t max_list_items);

// The elements of a TensorProto of strings, in row-major order.
Value DescribeStrings(const Field& tensor, size_t max_list_items);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_LOADERS_ONNX_METADATA_H_
