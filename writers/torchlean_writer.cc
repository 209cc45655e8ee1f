#include "writers/torchlean_writer.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "parsers/torchlean/checkpoint.h"
#include "tensorgate/framing.h"
#include "writers/tensor_output.h"

namespace tensorgate {

absl::Status CheckTorchLeanCarries(const Tensor& tensor,
                                   std::optional<DType> float_dtype) {
  RETURN_IF_ERROR(tensor.readable());
  if (OutputDType(tensor.dtype(), float_dtype) == DType::kF32)
    return absl::OkStatus();
  const bool convertible =
      OutputDType(tensor.dtype(), DType::kF32) == DType::kF32;
  return CannotCarry(
      tensor, absl::StrCat("TorchLean holds only F32, not ",
                           OutputDType(tensor.dtype(), float_dtype),
                           convertible ? "; --dtype F32 converts it" : ""));
}

absl::Status WriteTorchLean(std::span<const Tensor> tensors, Sink& sink,
                            std::string_view file_name,
                            const ProgressCallback& progress) {
  const FrameFormat& format = torchlean::kState32;
  uint64_t bytes = 0;
  for (const Tensor& tensor : tensors)
    bytes += tensor.num_elements() * sizeof(float);
  TensorOutput output(progress, tensors.size(), bytes);
  RETURN_IF_ERROR(WriteFrameHeader(format, sink));
  RETURN_IF_ERROR(WriteU64(format, sink, tensors.size()));
  uint64_t offset = format.magic.size() + 2 * sizeof(uint64_t);
  for (const Tensor& tensor : tensors) {
    RETURN_IF_ERROR(WriteU64(format, sink, tensor.shape().size()));
    for (const uint64_t extent : tensor.shape())
      RETURN_IF_ERROR(WriteU64(format, sink, extent));
    RETURN_IF_ERROR(WriteU64(format, sink, tensor.num_elements()));
    offset += (tensor.shape().size() + 2) * sizeof(uint64_t);
    RETURN_IF_ERROR(output.Write(tensor, DType::kF32, sink, file_name, offset));
    offset += tensor.num_elements() * sizeof(float);
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
