#include "model/neighbours.h"

#include <atomic>
#include <cstdint>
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

uint64_t StartOf(const TensorRecord& record) {
  return record.storage->offset + record.layout.byte_offset;
}

uint64_t Padded(uint64_t length) {
  return CheckedU64(length).RoundUp(kAlignment).Saturated();
}

struct SharedBlock {
  static void Release(void* base, size_t /*length*/) {
    auto* block = static_cast<SharedBlock*>(base);
    if (--block->users == 0) delete block;
  }

  Buffer memory;
  std::atomic<size_t> users;
};

}  // namespace

size_t EndOfNeighbours(const TensorReads& reads, size_t first, size_t last) {
  if (!MayHaveNeighbours(reads, first)) return first + 1;
  const TensorRecord& leader = reads.tensor(first).record();
  uint64_t end = StartOf(leader);
  uint64_t length = 0;
  size_t next = first;
  for (; next < last && MayHaveNeighbours(reads, next); ++next) {
    const TensorRecord& record = reads.tensor(next).record();
    const uint64_t start = StartOf(record);
    length += Padded(reads.length(next));
    if (record.storage->file != leader.storage->file || start < end ||
        start - end > kLargestGap || length > kChunkBytes ||
        start - StartOf(leader) + record.bytes > kChunkBytes)
      break;
    end = start + record.bytes;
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
  MutableByteSpan free = block->memory.bytes();
  for (Buffer& buffer : buffers) {
    const uint64_t length = reads.length(first++);
    buffer = Buffer(Buffer::Owner(block, {SharedBlock::Release, 0}),
                    free.first(length), /*mapped=*/false);
    free = free.subspan(Padded(length));
  }
  return absl::OkStatus();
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
