// Element types and shapes, and the values of a TensorProto.
#ifndef TENSORGATE_PARSERS_TENSORFLOW_TENSOR_H_
#define TENSORGATE_PARSERS_TENSORFLOW_TENSOR_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "base/layout.h"
#include "base/source.h"
#include "parsers/protobuf/document.h"
#include "tensorgate/dtype.h"

namespace tensorgate::tensorflow {

inline constexpr int64_t kStringCode = 7;

// A value of TensorFlow's DataType.
struct DataType {
  int64_t code;
  DType dtype;
  // The field of a TensorProto that lists its values.
  uint32_t field;

  // A complex element is listed as two values.
  uint64_t values_per_element() const {
    return Info(dtype).kind == DTypeKind::kComplex ? 2 : 1;
  }
};

// Has the dtype kUnknown for a type that we cannot read.
const DataType& FindDataType(int64_t code);

// The sizes of a TensorShapeProto. Empty if one, or the rank, is left open.
std::optional<Shape> ParseShape(const protobuf::Field& shape);

// The elements that `tensor` lists, as raw bytes. As in TensorFlow, the stream
// goes on with the last element for ever, or with zeros if there is none. The
// list must hold whole elements of a numeric type. The arguments must outlive
// the stream.
std::unique_ptr<ByteStream> StreamListedValues(const Source& source,
                                               const protobuf::Field& tensor,
                                               const DataType& type);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_TENSOR_H_
