#ifndef TENSORGATE_WRITERS_TORCHLEAN_WRITER_H_
#define TENSORGATE_WRITERS_TORCHLEAN_WRITER_H_

#include <optional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "tensorgate/safetensors_writer.h"

namespace tensorgate {

// The format holds only F32, and no type changes without being asked for.
absl::Status CheckTorchLeanCarries(const Tensor& tensor,
                                   std::optional<DType> float_dtype);

// Writes TLSF32B. It has no names: the order is all that identifies a tensor.
absl::Status WriteTorchLean(std::span<const Tensor> tensors, Sink& sink,
                            std::string_view file_name,
                            const ProgressCallback& progress);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_TORCHLEAN_WRITER_H_
