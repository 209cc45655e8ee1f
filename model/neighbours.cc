#include "model/neighbours.h"

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/checked.h"
#include "base/prefault.h"
#include "base/status_macros.h"
#include "model/read.h"

namespace tensorgate {
namespace {

constexpr uint64_t kLargestNeighbour = 16 << 10;
// Has room for the headers between two members of a ZIP archive.
constexpr uint64_t kLargestGap = 512;
constexpr uint64_t kAlignment = 64;

bool MayHaveNeighbours(const TensorReads& reads, size_t index) {
  const TensorRecord& record = reads.tensor(index).record();
  return record.bytes > 0 && record.bytes <= kLargestNeighbour &&
         reads.length(index) <= kLargestNeighbour &&
         record.storage->in_memory == nullptr && IsPlainRun(record);
}

uint64_t Padded(uint64_t length) {
  return CheckedU64(length).RoundUp(kAlignment).Saturated();
}

struct SharedBlock {
  static void Release(void* base, size_t /*length*/) {
    auto* block = static_cast<SharedBlock*>(base);
    if (--block->users == 0) delete block;
  }

  // Call once for each of the users.
  Buffer Share(uint64_t offset, uint64_t length) {
    return Buffer(Buffer::Owner(this, {Release, 0}),
                  memory.bytes().subspan(offset, length), memory.mapped());
  }

  Buffer memory;
  std::atomic<size_t> users;
};

bool IsMappableAsAsked(const TensorReads& reads, size_t index) {
  const TensorRecord& record = reads.tensor(index).record();
  return reads.dtype(index) == record.layout.dtype &&
         record.storage->in_memory == nullptr && IsMappable(record);
}

// Whether `next` lies just behind `record`, in the same file.
bool Follows(const TensorRecord& next, const TensorRecord& record) {
  const uint64_t end = StartOf(record) + record.bytes;
  return next.storage->file == record.storage->file && StartOf(next) >= end &&
         StartOf(next) - end <= kLargestGap;
}

// Leaves the buffers empty if the file cannot be mapped.
void MapRun(const TensorReads& reads, size_t first, std::span<Buffer> buffers) {
  const TensorRecord& leader = reads.tensor(first).record();
  const TensorRecord& last = reads.tensor(first + buffers.size() - 1).record();
  const auto source = Pin(*leader.storage);
  if (!source.ok()) return;
  std::optional<Buffer> view = (*source)->Map(
      StartOf(leader), StartOf(last) + last.bytes - StartOf(leader));
  if (!view) return;
  auto* block = new SharedBlock{*std::move(view), buffers.size()};
  for (Buffer& buffer : buffers) {
    const TensorRecord& record = reads.tensor(first++).record();
    buffer = block->Share(StartOf(record) - StartOf(leader), record.bytes);
  }
  CountMapped(buffers.size());
}

}  // namespace

size_t EndOfNeighbours(const TensorReads& reads, size_t first, size_t last) {
  if (!MayHaveNeighbours(reads, first)) return first + 1;
  const TensorRecord& leader = reads.tensor(first).record();
  uint64_t length = Padded(reads.length(first));
  size_t next = first + 1;
  for (; next < last && MayHaveNeighbours(reads, next); ++next) {
    const TensorRecord& record = reads.tensor(next).record();
    length += Padded(reads.length(next));
    if (!Follows(record, reads.tensor(next - 1).record()) ||
        length > kChunkBytes ||
        StartOf(record) - StartOf(leader) + record.bytes > kChunkBytes)
      break;
  }
  return next;
}

absl::Status AllocateTogether(const TensorReads& reads, size_t first,
                              std::span<Buffer> buffers) {
  uint64_t total = 0;
  for (size_t index = 0; index < buffers.size(); ++index)
    total += Padded(reads.length(first + index));
  absl::StatusOr<Buffer> memory = Buffer::Allocate(total);
  RETURN_IF_ERROR(ReadFailure(reads.tensor(first), memory.status()));
  Prefault(memory->data(), total);
  auto* block = new SharedBlock{*std::move(memory), buffers.size()};
  for (uint64_t offset = 0; Buffer& buffer : buffers) {
    const uint64_t length = reads.length(first++);
    buffer = block->Share(offset, length);
    offset += Padded(length);
  }
  return absl::OkStatus();
}

void MapTogether(const TensorReads& reads, size_t most_mappings,
                 std::span<Buffer> buffers) {
  for (size_t first = 0, end = 1; first < reads.size() && most_mappings > 0;
       first = end++) {
    if (!IsMappableAsAsked(reads, first)) continue;
    while (end < reads.size() && IsMappableAsAsked(reads, end) &&
           Follows(reads.tensor(end).record(), reads.tensor(end - 1).record()))
      ++end;
    if (end - first == 1) continue;
    MapRun(reads, first, buffers.subspan(first, end - first));
    --most_mappings;
  }
}

absl::Status ReadTogether(const TensorReads& reads, size_t first,
                          std::span<const MutableByteSpan> destinations) {
  const TensorRecord& leader = reads.tensor(first).record();
  const TensorRecord& last =
      reads.tensor(first + destinations.size() - 1).record();
  // Each earns what a read of its own would, which pays for the gaps.
  uint64_t wanted = 0;
  for (size_t index = 0; index < destinations.size(); ++index)
    wanted += reads.tensor(first + index).byte_length() + kLargestGap;
  const uint64_t start = StartOf(leader);
  absl::StatusOr<Buffer> stored =
      Buffer::Allocate(StartOf(last) + last.bytes - start);
  const bool is_read =
      stored.ok() &&
      ReadAround(*leader.storage, start, wanted, stored->bytes()).ok();
  for (const MutableByteSpan out : destinations) {
    const Tensor& tensor = reads.tensor(first);
    const TensorRecord& record = tensor.record();
    const DType dtype = reads.dtype(first++);
    // After a failure, reading them one by one finds the tensor that it hits.
    const absl::Status status =
        is_read
            ? ReadRecordFrom(stored->bytes().subspan(StartOf(record) - start),
                             record, dtype, out)
            : ReadRecord(record, dtype, out);
    if (!status.ok()) return ReadFailure(tensor, status);
  }
  return absl::OkStatus();
}

}  // namespace tensorgate
