// Streams tensors into a file, for every writer.
#ifndef TENSORGATE_WRITERS_TENSOR_OUTPUT_H_
#define TENSORGATE_WRITERS_TENSOR_OUTPUT_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "tensorgate/safetensors_writer.h"

namespace tensorgate {

// What a tensor of `stored` is written as, when floats become `float_dtype`.
DType OutputDType(DType stored, std::optional<DType> float_dtype);

// InvalidArgument unless floats can be written as `float_dtype`.
absl::Status CheckFloatDType(std::optional<DType> float_dtype);

// The fault for a tensor that the output format cannot hold.
absl::Status CannotCarry(const Tensor& tensor, std::string_view why);

// Counts the tensors of one write, and tells the callback before each.
class TensorOutput {
 public:
  TensorOutput(const ProgressCallback& progress, size_t tensor_total,
               uint64_t bytes_total)
      : progress_(progress), total_(tensor_total), bytes_total_(bytes_total) {}

  // Writes `tensor` as `dtype` and verifies its storage. `file_name` and
  // `offset` are for the callback.
  absl::Status Write(const Tensor& tensor, DType dtype, Sink& sink,
                     std::string_view file_name, uint64_t offset) {
    return WriteInPlaceOf(tensor, tensor, dtype, sink, file_name, offset);
  }
  // The same, but the callback is told of `shown`.
  absl::Status WriteInPlaceOf(const Tensor& shown, const Tensor& tensor,
                              DType dtype, Sink& sink,
                              std::string_view file_name, uint64_t offset);

 private:
  const ProgressCallback& progress_;
  const size_t total_;
  const uint64_t bytes_total_;
  size_t index_ = 0;
  uint64_t bytes_written_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_TENSOR_OUTPUT_H_
