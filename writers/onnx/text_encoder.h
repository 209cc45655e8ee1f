#ifndef TENSORGATE_WRITERS_ONNX_TEXT_ENCODER_H_
#define TENSORGATE_WRITERS_ONNX_TEXT_ENCODER_H_

#include "absl/status/status.h"
#include "tensorgate/sink.h"
#include "writers/onnx/edited_model.h"
#include "writers/onnx/text_values.h"

namespace tensorgate::onnx {

// Fails with Unimplemented if text would lose something of the model: a field
// without a known name, or a string that is not UTF-8.
absl::Status CheckFitsText(const EditedModel& model);

// For a model that passed that check. Makes many small writes, so `sink` should
// buffer.
absl::Status WriteText(const EditedModel& model, Syntax syntax, Sink& sink);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_TEXT_ENCODER_H_
