#ifndef TENSORGATE_CONVERT_H_
#define TENSORGATE_CONVERT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tensorgate/atomic_file.h"
#include "tensorgate/model.h"
#include "tensorgate/safetensors_writer.h"

namespace tensorgate {

struct ConvertOptions {
  // "safetensors" or "torchlean"; for an ONNX source also "protobuf" (or
  // "onnx"), "textproto" or "json". Empty goes by the destination's extension.
  std::string to;
  // What floating-point and quantized tensors become. Others keep their type.
  std::optional<DType> dtype;
  // As in SafetensorsOptions.
  std::optional<uint64_t> max_shard_size_bytes;
  // Leave out tensors that cannot be read or carried, instead of failing.
  bool skip_unreadable = false;
  // Told of each tensor that is left out, and why.
  std::function<void(const Tensor&, const absl::Status&)> on_skip;
  // For ONNX output: smaller tensors stay in the model file.
  std::optional<uint64_t> size_threshold_bytes;
  // For ONNX output: also move the tensors in node attributes out.
  bool convert_attributes = false;
  ProgressCallback progress;
  WriteOptions write;
};

// Writes a model in another format, with its metadata, verifying checksums on
// the way. The destination may be the source. A failure leaves no file behind.
absl::Status Convert(const Model& model, const std::string& destination,
                     const ConvertOptions& options = {});

// Writes one tensor, as `dtype`, in NumPy's .npy format.
absl::Status WriteNpy(const Tensor& tensor, DType dtype, Sink& sink);

}  // namespace tensorgate

#endif  // TENSORGATE_CONVERT_H_
