#ifndef TENSORGATE_CONVERT_H_
#define TENSORGATE_CONVERT_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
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
  // For ONNX output: as in SaveSafetensorsOptions.
  bool replace_unrelated_data = true;
  // Told of each metadata value that the output holds only in part, and of
  // scales that are not applied.
  std::function<void(const Finding&)> on_warning;
};

// Writes a model in another format, with its metadata, verifying checksums on
// the way. A failure leaves no file behind. The destination may be the source,
// but not one of its shards or data files (the rule `destination-in-source`).
absl::Status Convert(const Model& model, const std::string& destination,
                     const ConvertOptions& options = {});

// Fails with `destination-in-source` if `path` is, or links to, any file of the
// model. Call it before writing something there that is not the whole model.
absl::Status CheckOutsideModel(const Model& model, const std::string& path);

// Whether a model with an error under this rule may hold more tensors than it
// lists. Convert() then fails, unless it may skip what is unreadable.
bool MayHideTensors(const Rule& rule);

// The warning `scales-not-applied`, if reading `tensors` as `dtype` casts FP8
// weights for which the model has a tensor of scales.
std::optional<Finding> FindUnappliedScales(const Model& model,
                                           std::span<const Tensor> tensors,
                                           DType dtype);

// Writes one tensor, as `dtype`, in NumPy's .npy format.
absl::Status WriteNpy(const Tensor& tensor, DType dtype, Sink& sink);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_CONVERT_H_
