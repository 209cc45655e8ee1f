#ifndef TENSORGATE_VALIDATORS_TORCHLEAN_CHECKPOINT_H_
#define TENSORGATE_VALIDATORS_TORCHLEAN_CHECKPOINT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/source.h"
#include "parsers/torchlean/checkpoint.h"

namespace tensorgate::torchlean {

// The count says where the next tensor starts, and must be the shape's product.
absl::Status ValidateCount(const TensorHead& head);

// Looks through `length` bytes of F32 or F64 words for a NaN that TorchLean
// would refuse.
absl::Status ValidateNans(const Source& source, uint64_t offset,
                          uint64_t length, DType dtype);

}  // namespace tensorgate::torchlean

#endif  // TENSORGATE_VALIDATORS_TORCHLEAN_CHECKPOINT_H_
