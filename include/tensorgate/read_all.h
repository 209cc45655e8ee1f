#ifndef TENSORGATE_READ_ALL_H_
#define TENSORGATE_READ_ALL_H_

#include <atomic>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"
#include "tensorgate/tensor.h"

namespace tensorgate {
struct ReadAllOptions {
  // What each tensor is read as, like Tensor::ReadAs(). Empty keeps the types.
  std::span<const DType> dtypes;
  // Use Tensor::Map() where the type is kept. A process has only some 65,000
  // mappings, so of very many tensors the smaller ones are copied.
  bool map = false;
  // Once this is true, the reads stop and the result is Cancelled.
  const std::atomic<bool>* cancel = nullptr;
};

// One buffer for each tensor, in order. Faster than a loop over Read(), because
// small tensors are spread over the threads that their model was opened with.
// A tensor that is not readable() fails the call before anything is read.
absl::StatusOr<std::vector<Buffer>> ReadAll(std::span<const Tensor> tensors,
                                            const ReadAllOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_READ_ALL_H_
