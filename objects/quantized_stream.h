#ifndef TENSORGATE_OBJECTS_QUANTIZED_STREAM_H_
#define TENSORGATE_OBJECTS_QUANTIZED_STREAM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "model/tensor_record.h"

namespace tensorgate::objects {

// Scales or zero points: numbers of the pickle, or else a tensor of real ones.
struct QuantizerTable {
  std::vector<double> numbers;
  const TensorRecord* tensor = nullptr;

  // Takes eight bytes for each, which the caller has made room for.
  absl::StatusOr<std::vector<double>> Read() const;
};

// A quantized tensor whose tables have been found to fit its shape.
struct QuantizedForm {
  Shape shape;
  // I8, U8 or I32. For a sub-byte type, the bytes that hold the values.
  const TensorRecord* integers = nullptr;
  uint8_t values_per_integer = 1;
  // Without an axis there is one of each, and the zero point fits 32 bits.
  QuantizerTable scales;
  QuantizerTable zero_points;
  std::optional<uint64_t> axis;
  bool has_float_zero_points = false;
};

// Decodes to the F32 values that torch's dequantize() gives.
Decoder QuantizedDecoder(std::shared_ptr<const QuantizedForm> form);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_QUANTIZED_STREAM_H_
