#ifndef TENSORGATE_VALIDATORS_GGUF_BLOCK_SIZE_H_
#define TENSORGATE_VALIDATORS_GGUF_BLOCK_SIZE_H_

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/gguf/gguf.h"

namespace tensorgate {

// Whether the file's Q8_1 tensors have the gguf Python package's blocks of 40
// bytes, and not ggml's of 36. The file has passed CheckGgufTensors().
absl::StatusOr<bool> HasLongQ8_1Blocks(const GgufFile& file,
                                       const Source& source, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_GGUF_BLOCK_SIZE_H_
