#ifndef TENSORGATE_WRITERS_GGUF_WRITER_H_
#define TENSORGATE_WRITERS_GGUF_WRITER_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tensorgate/convert.h"
#include "writers/gguf/plan.h"

namespace tensorgate::gguf {

// Gives each part in turn to `take`, with a function that streams its bytes.
absl::Status ForEachPart(
    const Plan& plan, const ProgressCallback& progress,
    absl::FunctionRef<absl::Status(const Part&, WriteContents)> take);

// Writes a GGUF model again, as one file or as a split set.
absl::Status Write(const Model& model, const std::string& destination,
                   const ConvertOptions& options);

}  // namespace tensorgate::gguf

#endif  // TENSORGATE_WRITERS_GGUF_WRITER_H_
