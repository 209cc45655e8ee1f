// Chunks are boxes of one shape that tile a dataset. Each is stored whole and
// in row-major order, also where it sticks out over the dataset's edge.
//
// The stream assembles one window at a time. A window is a box too: one index
// on each of the first axes, a range on the next, and all of the others. So it
// is a run of the output, and the chunks that it meets are a run of the grid.
//
// A window ends where chunks end if it can. Otherwise later windows need the
// same chunks: a few of those stay open, and the rest are decoded again, which
// counts as work.
#include "parsers/hdf5/chunks.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::hdf5 {
namespace {

// Copies ranges out of one chunk, at rising offsets.
class ChunkReader {
 public:
  ChunkReader(std::unique_ptr<ByteStream> stream, uint64_t length)
      : stream_(std::move(stream)), length_(length) {}

  absl::Status Copy(uint64_t offset, MutableByteSpan out) {
    while (!out.empty()) {
      while (offset >= end_) RETURN_IF_ERROR(NextBlock());
      const ByteSpan part = Prefix(Suffix(block_, end_ - offset), out.size());
      std::ranges::copy(part, out.begin());
      offset += part.size();
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

  absl::Status Finish() {
    while (end_ < length_) RETURN_IF_ERROR(NextBlock());
    return stream_->Finish();
  }

 private:
  absl::Status NextBlock() {
    block_.resize(std::min<uint64_t>(length_ - end_, 128 << 10));
    end_ += block_.size();
    return stream_->Read(block_);
  }

  std::unique_ptr<ByteStream> stream_;
  uint64_t length_;
  std::vector<uint8_t> block_;
  // The offset in the chunk at which block_ ends.
  uint64_t end_ = 0;
};

// Steps `at` through the box [begin, end) in row-major order, on its first
// `axes` axes. Returns false once it is back at the start.
bool Advance(Shape& at, const Shape& begin, const Shape& end, size_t axes) {
  while (axes-- > 0) {
    if (++at[axes] < end[axes]) return true;
    at[axes] = begin[axes];
  }
  return false;
}

class ChunkStream final : public ByteStream {
 public:
  ChunkStream(const Source& source, std::shared_ptr<const ChunkGrid> grid,
              uint64_t window_bytes)
      : source_(source),
        grid_(std::move(grid)),
        rank_(grid_->shape.size()),
        axis_(rank_ - 1),
        step_bytes_(grid_->element_bytes),
        begin_(rank_, 0) {
    // Small chunks are gathered into windows of about this size.
    constexpr uint64_t kUsualWindow = 256 << 10;
    if (Product(grid_->shape).Saturated() == 0) return;
    while (axis_ > 0 && grid_->shape[axis_] <= window_bytes / step_bytes_)
      step_bytes_ *= grid_->shape[axis_--];
    // Windows are as large as they may be if chunks reach across several.
    const bool is_thin = Product(Prefix(grid_->chunk, axis_)).AtMost(1);
    const uint64_t wanted =
        is_thin ? std::max(kUsualWindow / step_bytes_,
                           grid_->chunks.empty() ? 1 : grid_->chunk[axis_])
                : UINT64_MAX;
    most_steps_ =
        std::max<uint64_t>(1, std::min(wanted, window_bytes / step_bytes_));
  }

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (ready_.empty()) RETURN_IF_ERROR(NextWindow());
      const ByteSpan part = Prefix(ready_, out.size());
      std::ranges::copy(part, out.begin());
      ready_ = DropPrefix(ready_, part.size());
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kMostOpenChunks = 8;

  void SetEndOfWindow() {
    end_ = grid_->shape;
    for (size_t axis = 0; axis < axis_; ++axis) end_[axis] = begin_[axis] + 1;
    if (end_[axis_] - begin_[axis_] <= most_steps_) return;
    const uint64_t end = begin_[axis_] + most_steps_;
    const uint64_t aligned = end - end % grid_->chunk[axis_];
    end_[axis_] = aligned > begin_[axis_] ? aligned : end;
  }

  // The index of the chunk with the element at `corner`, less `back` on each
  // axis.
  uint64_t ChunkAt(const Shape& corner, uint64_t back) const {
    uint64_t index = 0;
    for (size_t axis = 0; axis < rank_; ++axis) {
      index = index * grid_->ChunksAlong(axis) +
              (corner[axis] - back) / grid_->chunk[axis];
    }
    return index;
  }

  void Fill() {
    if (grid_->fill.empty()) return (void)std::ranges::fill(window_, 0);
    for (MutableByteSpan rest = window_; !rest.empty();
         rest = DropPrefix(rest, grid_->fill.size()))
      std::ranges::copy(AsBytes(grid_->fill), rest.begin());
  }

  absl::Status NextWindow() {
    SetEndOfWindow();
    window_.resize((end_[axis_] - begin_[axis_]) * step_bytes_);
    RETURN_IF_ERROR(ChargeWork(window_.size()));
    const uint64_t first = ChunkAt(begin_, 0);
    const uint64_t last = ChunkAt(end_, 1);
    const std::span<const Chunk> stored(
        std::ranges::lower_bound(grid_->chunks, first, {}, &Chunk::index),
        std::ranges::upper_bound(grid_->chunks, last, {}, &Chunk::index));
    if (stored.size() <= last - first) Fill();
    for (const Chunk& chunk : stored) RETURN_IF_ERROR(CopyChunk(chunk));
    ready_ = window_;
    begin_[axis_] = end_[axis_] - 1;
    Advance(begin_, Shape(rank_, 0), grid_->shape, axis_ + 1);
    return absl::OkStatus();
  }

  absl::StatusOr<ChunkReader> ReaderOf(const Chunk& chunk) {
    if (auto kept = open_.extract(chunk.index)) return std::move(kept.mapped());
    const uint64_t length = grid_->chunk_bytes();
    ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> stream,
                     OpenChunk(source_, chunk, grid_->filters, length));
    return ChunkReader(std::move(stream), length);
  }

  // Copies what the chunk and the window have in common, a row at a time.
  absl::Status CopyChunk(const Chunk& chunk) {
    Shape origin(rank_);
    Shape from(rank_);
    Shape to(rank_);
    bool is_last_use = true;
    uint64_t index = chunk.index;
    for (size_t axis = rank_; axis-- > 0;) {
      origin[axis] = index % grid_->ChunksAlong(axis) * grid_->chunk[axis];
      index /= grid_->ChunksAlong(axis);
      const uint64_t end =
          origin[axis] +
          std::min(grid_->chunk[axis], grid_->shape[axis] - origin[axis]);
      from[axis] = std::max(origin[axis], begin_[axis]);
      to[axis] = std::min(end, end_[axis]);
      is_last_use &= to[axis] == end;
    }
    ASSIGN_OR_RETURN(ChunkReader reader, ReaderOf(chunk));
    const uint64_t width = grid_->element_bytes;
    const uint64_t row_bytes = (to.back() - from.back()) * width;
    Shape at = from;
    do {
      uint64_t in_chunk = 0;
      uint64_t in_window = 0;
      for (size_t axis = 0; axis < rank_; ++axis) {
        in_chunk = in_chunk * grid_->chunk[axis] + (at[axis] - origin[axis]);
        in_window =
            in_window * (end_[axis] - begin_[axis]) + (at[axis] - begin_[axis]);
      }
      RETURN_IF_ERROR(reader.Copy(
          in_chunk * width,
          Prefix(DropPrefix(window_, in_window * width), row_bytes)));
    } while (Advance(at, from, to, rank_ - 1));
    if (is_last_use) return reader.Finish();
    if (open_.size() < kMostOpenChunks)
      open_.emplace(chunk.index, std::move(reader));
    return absl::OkStatus();
  }

  const Source& source_;
  const std::shared_ptr<const ChunkGrid> grid_;
  const size_t rank_;
  // The axis on which a window is a range, the bytes of one step along it, and
  // the steps that a window may take.
  size_t axis_;
  uint64_t step_bytes_;
  uint64_t most_steps_ = 1;
  // The corners of the window.
  Shape begin_;
  Shape end_;
  std::vector<uint8_t> window_;
  ByteSpan ready_;
  std::map<uint64_t, ChunkReader> open_;
};

}  // namespace

std::unique_ptr<ByteStream> StreamChunks(const Source& source,
                                         std::shared_ptr<const ChunkGrid> grid,
                                         uint64_t window_bytes) {
  return std::make_unique<ChunkStream>(source, std::move(grid), window_bytes);
}

}  // namespace tensorgate::hdf5
