#include "tensorgate/read_all.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/fault.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/model_reads.h"
#include "model/tensor_record.h"

namespace tensorgate {
namespace {

// A read of this size keeps every thread busy by itself.
constexpr uint64_t kLargeBytes = 16 * kPartBytes;
// What a read costs besides its bytes, as the bytes that take as long.
constexpr uint64_t kOverheadBytes = 4096;
constexpr size_t kMostMappings = 16384;

// Neighbouring tensors that one thread reads.
struct Batch {
  size_t begin;
  size_t end;
};

struct Plan {
  std::vector<Batch> batches;
  std::vector<size_t> large;
};

Plan PlanReads(std::span<const Tensor> tensors) {
  Plan plan;
  uint64_t room = 0;
  for (size_t index = 0; index < tensors.size(); ++index) {
    const uint64_t bytes = tensors[index].byte_length();
    if (bytes >= kLargeBytes) {
      plan.large.push_back(index);
      room = 0;
      continue;
    }
    if (room == 0) {
      plan.batches.push_back({index, index});
      room = kPartBytes;
    }
    ++plan.batches.back().end;
    room -= std::min(room, bytes + kOverheadBytes);
  }
  return plan;
}

// Only tensors of more bytes than this get a mapping.
uint64_t LargestCopied(std::span<const Tensor> tensors) {
  if (tensors.size() <= kMostMappings) return 0;
  std::vector<uint64_t> sizes(tensors.size());
  std::ranges::transform(tensors, sizes.begin(), &Tensor::byte_length);
  std::ranges::nth_element(sizes, sizes.begin() + kMostMappings,
                           std::greater());
  return sizes[kMostMappings];
}

}  // namespace

absl::StatusOr<std::vector<Buffer>> ReadAll(std::span<const Tensor> tensors,
                                            const ReadAllOptions& options) {
  if (!options.dtypes.empty() && options.dtypes.size() != tensors.size())
    return absl::InvalidArgumentError(
        "ReadAll needs one dtype for each tensor");
  for (const Tensor& tensor : tensors) RETURN_IF_ERROR(tensor.readable());
  std::vector<Buffer> buffers(tensors.size());
  if (tensors.empty()) return buffers;

  const uint64_t largest_copied =
      options.map ? LargestCopied(tensors) : UINT64_MAX;
  const auto read = [&](size_t index) -> absl::Status {
    RETURN_IF_ERROR(CheckNotCancelled());
    const Tensor& tensor = tensors[index];
    const DType dtype =
        options.dtypes.empty() ? tensor.dtype() : options.dtypes[index];
    const bool map =
        dtype == tensor.dtype() && tensor.byte_length() > largest_copied;
    ASSIGN_OR_RETURN(buffers[index], map ? tensor.Map() : tensor.ReadAs(dtype));
    return absl::OkStatus();
  };

  const Plan plan = PlanReads(tensors);
  const ModelFile& file = *tensors.front().record().storage->file;
  const auto read_batch = [&](size_t number) {
    const Batch batch = plan.batches[number];
    for (size_t index = batch.begin; index < batch.end; ++index)
      RETURN_IF_ERROR(read(index));
    return absl::OkStatus();
  };
  const absl::Status status = RunReads(file.reads(), options.cancel, [&] {
    RETURN_IF_ERROR(
        ParallelFor(plan.batches.size(), file.threads(), read_batch));
    for (const size_t index : plan.large) RETURN_IF_ERROR(read(index));
    return absl::OkStatus();
  });
  RETURN_IF_ERROR(Located(file.path(), status));
  return buffers;
}

}  // namespace tensorgate
