#include "writers/tensor_output.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/status_macros.h"
#include "model/read.h"

namespace tensorgate {

DType OutputDType(DType stored, std::optional<DType> float_dtype) {
  const DTypeKind kind = Info(stored).kind;
  if (kind == DTypeKind::kQuantized) return float_dtype.value_or(DType::kF32);
  // No output format has integers smaller than a byte.
  if (Info(stored).block_elements > 1 && kind != DTypeKind::kFloat)
    return kind == DTypeKind::kSigned ? DType::kI8 : DType::kU8;
  return kind == DTypeKind::kFloat ? float_dtype.value_or(stored) : stored;
}

absl::Status CheckFloatDType(std::optional<DType> float_dtype) {
  if (!float_dtype || (Info(*float_dtype).kind == DTypeKind::kFloat &&
                       Info(*float_dtype).block_elements == 1)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("floating-point tensors can become F64, F32, F16, BF16 or "
                   "an 8-bit float, not ",
                   *float_dtype));
}

absl::Status CannotCarry(const Tensor& tensor, std::string_view why) {
  return Located(tensor.path(),
                 At(absl::UnimplementedError(why), {.tensor = tensor.name()}));
}

absl::Status TensorOutput::WriteInPlaceOf(const Tensor& shown,
                                          const Tensor& tensor, DType dtype,
                                          Sink& sink,
                                          std::string_view file_name,
                                          uint64_t offset) {
  if (progress_ && !progress_({shown, index_, total_, file_name, offset,
                               bytes_written_, bytes_total_})) {
    return Located(file_name, absl::CancelledError("the write was cancelled"));
  }
  // A tensor that spans its storage is verified as it streams, in one pass.
  if (!SpansStorage(tensor.record())) RETURN_IF_ERROR(tensor.VerifyStorage());
  RETURN_IF_ERROR(tensor.WriteTo(sink, dtype));
  ++index_;
  bytes_written_ += *ByteLength(dtype, tensor.num_elements());
  return absl::OkStatus();
}

}  // namespace tensorgate
