#include "tensorgate/read_all.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/neighbours.h"
#include "model/read.h"
#include "model/tensor_reads.h"

namespace tensorgate {
namespace {

// A read of this size keeps every thread busy by itself.
constexpr uint64_t kLargeBytes = 16 * kPartBytes;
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

Plan PlanReads(const TensorReads& reads) {
  Plan plan;
  uint64_t room = 0;
  for (size_t index = 0; index < reads.size(); ++index) {
    const uint64_t bytes = reads.tensor(index).byte_length();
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
    room -= std::min(room, bytes + kReadOverheadBytes);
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

// Gives `read` each tensor, alone or with its neighbours.
absl::Status ReadEach(
    const TensorReads& reads, const std::atomic<bool>* cancel,
    absl::FunctionRef<absl::Status(size_t first, size_t count)> read) {
  const Plan plan = PlanReads(reads);
  const auto read_batch = [&](Batch batch) {
    for (size_t first = batch.begin; first < batch.end;) {
      RETURN_IF_ERROR(CheckNotCancelled());
      const size_t end = EndOfNeighbours(reads, first, batch.end);
      RETURN_IF_ERROR(read(first, end - first));
      first = end;
    }
    return absl::OkStatus();
  };
  return reads.Run(cancel, [&](unsigned threads) {
    RETURN_IF_ERROR(ParallelFor(
        plan.batches.size(), threads,
        [&](size_t number) { return read_batch(plan.batches[number]); }));
    for (const size_t index : plan.large)
      RETURN_IF_ERROR(read_batch({index, index + 1}));
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<std::vector<Buffer>> ReadAll(std::span<const Tensor> tensors,
                                            const ReadAllOptions& options) {
  ASSIGN_OR_RETURN(const TensorReads reads,
                   TensorReads::Of(tensors, options.dtypes));
  std::vector<Buffer> buffers(tensors.size());
  if (options.map) MapTogether(reads, kMostMappings, buffers);
  const uint64_t largest_copied =
      options.map ? LargestCopied(tensors) : UINT64_MAX;
  const auto is_mapped = [&](size_t index) {
    return reads.dtype(index) == tensors[index].dtype() &&
           tensors[index].byte_length() > largest_copied;
  };
  const auto read = [&](size_t first, size_t count) {
    if (count > 1 && !options.map) {
      const std::span<Buffer> own = std::span(buffers).subspan(first, count);
      RETURN_IF_ERROR(AllocateTogether(reads, first, own));
      std::vector<MutableByteSpan> destinations;
      destinations.reserve(count);
      for (Buffer& buffer : own) destinations.push_back(buffer.bytes());
      return ReadTogether(reads, first, destinations);
    }
    for (size_t index = first; index < first + count; ++index) {
      if (buffers[index].mapped()) continue;
      const Tensor& tensor = tensors[index];
      ASSIGN_OR_RETURN(buffers[index], is_mapped(index)
                                           ? tensor.Map()
                                           : tensor.ReadAs(reads.dtype(index)));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadEach(reads, options.cancel, read));
  return buffers;
}

absl::Status ReadAllInto(std::span<const Tensor> tensors,
                         std::span<const MutableByteSpan> destinations,
                         const ReadAllOptions& options) {
  if (destinations.size() != tensors.size())
    return absl::InvalidArgumentError("needs one destination for each tensor");
  ASSIGN_OR_RETURN(const TensorReads reads,
                   TensorReads::Of(tensors, options.dtypes));
  for (size_t index = 0; index < reads.size(); ++index) {
    RETURN_IF_ERROR(
        CheckRoom(tensors[index], reads.length(index), destinations[index]));
  }
  return ReadEach(reads, options.cancel, [&](size_t first, size_t count) {
    return count > 1
               ? ReadTogether(reads, first, destinations.subspan(first, count))
               : tensors[first].ReadAsInto(reads.dtype(first),
                                           destinations[first]);
  });
}

}  // namespace tensorgate
