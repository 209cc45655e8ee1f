// Decides every byte of a GGUF file or split set before any is written.
#ifndef TENSORGATE_WRITERS_GGUF_PLAN_H_
#define TENSORGATE_WRITERS_GGUF_PLAN_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorgate/convert.h"
#include "tensorgate/gguf.h"

namespace tensorgate::gguf {

// A tensor's stored bytes, which are copied and never interpreted.
struct Payload {
  const Tensor* tensor;
  const GgufTensorInfo* info;
  uint64_t length;
};

struct Part {
  std::string path;
  // All that precedes the padding before the tensor data.
  std::string header;
  std::vector<Payload> payloads;
  uint64_t size = 0;
};

// It points into its model.
struct Plan {
  // A single one has the destination's path.
  std::vector<Part> parts;
  uint64_t alignment = 0;
  // The errors and warnings that the new metadata has.
  std::vector<Finding> findings;
};

// Of the options it uses `edits` and `max_shard_size_bytes`.
absl::StatusOr<Plan> MakePlan(const Model& model, std::string_view destination,
                              const ConvertOptions& options);

}  // namespace tensorgate::gguf

#endif  // TENSORGATE_WRITERS_GGUF_PLAN_H_
