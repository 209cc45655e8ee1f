#ifndef TENSORGATE_VALIDATORS_GGUF_TENSORS_H_
#define TENSORGATE_VALIDATORS_GGUF_TENSORS_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "parsers/gguf/gguf.h"

namespace tensorgate {

// Checks each tensor's name, shape and range, and the ranges against each
// other. The header's alignment and data offset must have been filled in.
// Fails only over a limit.
absl::Status CheckGgufTensors(const GgufFile& file, Budget& budget,
                              Findings& findings);

// The bytes that a tensor occupies. Empty if its type is unknown, its rows are
// not whole blocks, or a number is too large for ggml's int64.
std::optional<uint64_t> GgufByteLength(const GgufTensorInfo& tensor);

// Why a tensor can be listed but not read; success if it can be read.
absl::Status GgufReadability(const GgufHeader& header,
                             const GgufTensorInfo& tensor);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_TENSORS_H_
