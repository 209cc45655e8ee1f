// Joins chunks by merging them, as one merges sorted lists.
//
// In the row-major order of the whole, a chunk is a series of runs of equal
// length, and those come in the chunk's own order. So each chunk is read once,
// from start to end, and a heap says whose run is next. A chunk is opened at
// its first run and closed after its last: shards of rows are open one at a
// time, and shards of columns share a fixed amount of buffer.

#include "model/joined.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <queue>
#include <utility>

#include "base/budget.h"
#include "base/checked.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/normalize.h"
#include "model/model_reads.h"
#include "model/read.h"

namespace tensorgate {
namespace {

constexpr uint64_t kAllBufferBytes = 16 << 20;
// A multiple of the size of every element.
constexpr uint64_t kLeastBufferBytes = 4 << 10;
// What gathering a strided chunk holds, unless it is very large.
constexpr uint64_t kBandBytes = 16 << 20;
constexpr uint64_t kWorkPerRun = 16;

struct Plan {
  Shape shape;
  std::vector<JoinedChunk> chunks;
};

// The bytes of one chunk, in pieces of any length.
class ChunkReader {
 public:
  ChunkReader(const TensorRecord& record, uint64_t buffer_bytes)
      : record_(record),
        is_contiguous_(IsContiguous(record.layout)),
        // StreamRecord() must be read in pieces of its own size.
        buffer_bytes_(std::min(record.bytes,
                               is_contiguous_ ? buffer_bytes : kChunkBytes)),
        left_(record.bytes) {}

  // About what it holds while it is open.
  uint64_t memory() const {
    const Storage& storage = *record_.storage;
    CheckedU64 bytes = buffer_bytes_;
    if (!is_contiguous_) bytes += std::min(record_.bytes, kBandBytes);
    if (storage.decoder) {
      bytes += 2 * kChunkBytes;
      bytes += is_contiguous_ ? std::min(storage.length, kChunkDecoderBytes)
                              : storage.length;
    }
    return bytes.Saturated();
  }

  absl::Status Read(MutableByteSpan out) {
    while (!out.empty()) {
      if (unread_.empty())
        RETURN_IF_ERROR(InStorage(*record_.storage, Refill()));
      const ByteSpan piece = Prefix(unread_, out.size());
      std::ranges::copy(piece, out.begin());
      unread_ = DropPrefix(unread_, piece.size());
      out = DropPrefix(out, piece.size());
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::unique_ptr<ByteStream>> Open() {
    ASSIGN_OR_RETURN(buffer_, Buffer::Allocate(buffer_bytes_));
    if (!is_contiguous_) return StreamRecord(record_, record_.layout.dtype);
    ASSIGN_OR_RETURN(source_, Pin(*record_.storage));
    return OpenStream(*record_.storage, *source_, record_.layout.byte_offset,
                      SpansStorage(record_));
  }

  absl::Status Refill() {
    if (stream_ == nullptr) {
      ASSIGN_OR_RETURN(stream_, Open());
    }
    const MutableByteSpan piece = Prefix(buffer_.bytes(), left_);
    RETURN_IF_ERROR(stream_->Read(piece));
    if (is_contiguous_) Normalize(record_.layout, piece);
    unread_ = piece;
    left_ -= piece.size();
    return left_ == 0 && SpansStorage(record_) ? stream_->Finish()
                                               : absl::OkStatus();
  }

  const TensorRecord& record_;
  const bool is_contiguous_;
  const uint64_t buffer_bytes_;
  uint64_t left_;
  std::shared_ptr<const Source> source_;
  std::unique_ptr<ByteStream> stream_;
  Buffer buffer_;
  ByteSpan unread_;
};

class JoinedStream final : public ByteStream {
 public:
  explicit JoinedStream(std::shared_ptr<const Plan> plan)
      : plan_(std::move(plan)),
        strides_(RowMajorStrides(plan_->shape)),
        progress_(plan_->chunks.size()) {
    for (size_t index = 0; index < progress_.size(); ++index) {
      const JoinedChunk& chunk = plan_->chunks[index];
      Progress& progress = progress_[index];
      // A run ends with the last axis that the chunk does not fill.
      for (size_t axis = 0; axis < chunk.sizes.size(); ++axis) {
        if (chunk.sizes[axis] != plan_->shape[axis]) progress.outer_axes = axis;
        progress.first += chunk.offsets[axis] * strides_[axis];
      }
      progress.runs =
          Product(Prefix(chunk.sizes, progress.outer_axes)).Saturated();
      next_.emplace(progress.first, index);
    }
  }

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (run_left_ == 0) RETURN_IF_ERROR(StartRun());
      const MutableByteSpan piece = Prefix(out, run_left_);
      RETURN_IF_ERROR(progress_[current_].reader->Read(piece));
      out = DropPrefix(out, piece.size());
      run_left_ -= piece.size();
      if (run_left_ == 0) EndRun();
    }
    return absl::OkStatus();
  }

 private:
  struct Progress {
    // The place of the chunk's first element in the whole.
    uint64_t first = 0;
    // Each index along these axes is one run.
    size_t outer_axes = 0;
    uint64_t runs = 0;
    uint64_t runs_done = 0;
    std::unique_ptr<ChunkReader> reader;
  };
  // The place of a run in the whole, and its chunk.
  using Run = std::pair<uint64_t, size_t>;

  absl::Status StartRun() {
    current_ = next_.top().second;
    next_.pop();
    Progress& progress = progress_[current_];
    const TensorRecord& record = *plan_->chunks[current_].record;
    run_left_ = record.bytes / progress.runs;
    RETURN_IF_ERROR(ChargeWork(kWorkPerRun + progress.outer_axes));
    if (progress.reader != nullptr) return absl::OkStatus();

    const uint64_t share = std::clamp(kAllBufferBytes / progress_.size(),
                                      kLeastBufferBytes, kChunkBytes);
    progress.reader = std::make_unique<ChunkReader>(
        record, share - share % kLeastBufferBytes);
    const Limits& limits = record.storage->file->reads().limits();
    if (progress.reader->memory() > limits.max_memory_bytes - memory_) {
      return OverLimit(limits, &Limits::max_memory_bytes,
                       "memory for joining its chunks");
    }
    memory_ += progress.reader->memory();
    return absl::OkStatus();
  }

  void EndRun() {
    Progress& progress = progress_[current_];
    if (++progress.runs_done == progress.runs) {
      memory_ -= progress.reader->memory();
      progress.reader.reset();
      return;
    }
    const Shape& sizes = plan_->chunks[current_].sizes;
    uint64_t place = progress.first;
    uint64_t rest = progress.runs_done;
    for (size_t axis = progress.outer_axes; axis-- > 0; rest /= sizes[axis])
      place += rest % sizes[axis] * strides_[axis];
    next_.emplace(place, current_);
  }

  const std::shared_ptr<const Plan> plan_;
  const Shape strides_;
  std::vector<Progress> progress_;
  std::priority_queue<Run, std::vector<Run>, std::greater<>> next_;
  size_t current_ = 0;
  uint64_t run_left_ = 0;
  // What the open readers hold.
  uint64_t memory_ = 0;
};

}  // namespace

Decoder JoinChunks(Shape shape, std::vector<JoinedChunk> chunks) {
  return [plan = std::make_shared<const Plan>(
              Plan{std::move(shape), std::move(chunks)})](const Source&) {
    return absl::StatusOr<std::unique_ptr<ByteStream>>(
        std::make_unique<JoinedStream>(plan));
  };
}

}  // namespace tensorgate
