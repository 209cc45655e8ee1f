// Decides every byte of a safetensors file or shard set before any is written.
#ifndef TENSORGATE_WRITERS_SAFETENSORS_PLAN_H_
#define TENSORGATE_WRITERS_SAFETENSORS_PLAN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "tensorgate/safetensors_writer.h"
#include "writers/tensor_output.h"

namespace tensorgate {

struct PlannedTensor {
  // The payload is `source` read as `read_as`.
  Tensor source;
  DType read_as;
  // What the header says of it; any description of that many bytes will do.
  std::string key;
  DType dtype;
  Shape shape;
  // Set by PlanShards. The offset is in the file, counting the header.
  uint64_t bytes = 0;
  uint64_t offset = 0;
};

struct Shard {
  std::string file_name;
  std::vector<PlannedTensor> tensors;
  // The header's JSON up to the first tensor, which shards share, and its rest.
  std::shared_ptr<const std::string> opening;
  std::string entries;

  // The length, the JSON and its padding.
  std::string Header() const;
  // Of the whole file.
  uint64_t size() const;
};

// Under its own name and shape, or why safetensors cannot carry it.
absl::StatusOr<PlannedTensor> PlanTensor(const Tensor& tensor,
                                         std::optional<DType> float_dtype);

// Always at least one shard; a single one is called `file_name`. Of the options
// it uses those for the metadata, the shard size, the order and the alignment.
absl::StatusOr<std::vector<Shard>> PlanShards(
    std::vector<PlannedTensor> tensors, std::string_view file_name,
    const SafetensorsOptions& options);

// Plans each tensor with PlanTensor, and then the files with PlanShards.
absl::StatusOr<std::vector<Shard>> PlanFiles(std::span<const Tensor> tensors,
                                             std::string_view file_name,
                                             const SafetensorsOptions& options);

std::string IndexFileName(std::string_view file_name);
std::string IndexJson(std::span<const Shard> shards);

// Counts progress over all of `shards`.
TensorOutput OutputFor(std::span<const Shard> shards,
                       const ProgressCallback& progress);

absl::Status WriteShard(const Shard& shard, TensorOutput& output, Sink& sink);

}  // namespace tensorgate

#endif  // TENSORGATE_WRITERS_SAFETENSORS_PLAN_H_
