// Writes a model as protobuf: fields by number with the unknown ones last, as
// protobuf itself does, and payloads byte for byte.
#ifndef TENSORGATE_WRITERS_ONNX_BINARY_ENCODER_H_
#define TENSORGATE_WRITERS_ONNX_BINARY_ENCODER_H_

#include <cstdint>

#include "absl/status/status.h"
#include "tensorgate/sink.h"
#include "writers/onnx/edited_model.h"

namespace tensorgate::onnx {

uint64_t BinarySize(const EditedModel& model);

// Makes many small writes, so `sink` should buffer.
absl::Status WriteBinary(const EditedModel& model, Sink& sink);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_BINARY_ENCODER_H_
