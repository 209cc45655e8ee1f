#ifndef TENSORGATE_PARSERS_ONNX_DATA_TYPE_H_
#define TENSORGATE_PARSERS_ONNX_DATA_TYPE_H_

#include <cstdint>
#include <span>

#include "tensorgate/dtype.h"

namespace tensorgate::onnx {

// An ONNX element type, and how its typed field holds it.
struct DataType {
  int32_t code;
  DType dtype;
  // The TensorProto field that holds the values when raw_data does not.
  uint32_t field;
  // How many bits of the packed tensor one value of that field gives: half an
  // element for a complex type, and two or four elements for I4 or I2.
  uint32_t value_bits;
};

std::span<const DataType> AllDataTypes();

// Null for UNDEFINED and for a code from a later ONNX.
const DataType* FindDataType(int64_t code);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_PARSERS_ONNX_DATA_TYPE_H_
