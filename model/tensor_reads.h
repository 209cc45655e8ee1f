#ifndef TENSORGATE_MODEL_TENSOR_READS_H_
#define TENSORGATE_MODEL_TENSOR_READS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/dtype.h"
#include "tensorgate/tensor.h"

namespace tensorgate {

// What a read costs besides its bytes, as the bytes that take as long.
inline constexpr uint64_t kReadOverheadBytes = 4096;

// The tensors of one call, each known to be readable as its type.
class TensorReads {
 public:
  // Empty `dtypes` keep the types. Both spans must outlive the result.
  static absl::StatusOr<TensorReads> Of(std::span<const Tensor> tensors,
                                        std::span<const DType> dtypes);

  size_t size() const { return tensors_.size(); }
  const Tensor& tensor(size_t index) const { return tensors_[index]; }
  DType dtype(size_t index) const {
    return dtypes_.empty() ? tensors_[index].dtype() : dtypes_[index];
  }
  // How many bytes the read gives.
  uint64_t length(size_t index) const { return lengths_[index]; }

  // Runs `read` under the limits of the first tensor's model, and gives it that
  // model's threads. Without tensors it is not called.
  absl::Status Run(
      const std::atomic<bool>* cancel,
      absl::FunctionRef<absl::Status(unsigned threads)> read) const;

 private:
  std::span<const Tensor> tensors_;
  std::span<const DType> dtypes_;
  std::vector<uint64_t> lengths_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_TENSOR_READS_H_
