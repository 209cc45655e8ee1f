#include "model/gather.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/checked.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/strided_copy.h"
#include "model/storage.h"

namespace tensorgate {
namespace {

// The most input that is held at once by one thread.
constexpr uint64_t kWindowBytes = 1 << 20;
// Copying this much costs about as much as one more system call.
constexpr uint64_t kCheapReadBytes = 8 << 10;
// Between copies of this size, a cancellation is noticed.
constexpr uint64_t kLargestCopyBytes = 16 << 20;

// A part of the view: where it starts in the source and in the output.
struct Block {
  uint64_t offset;
  MutableByteSpan out;
  CopyAxes axes;
  size_t element_bytes;

  uint64_t spanned_bytes() const {
    return SpannedBytes(axes, &CopyAxis::in_stride, element_bytes);
  }
  uint64_t wanted_bytes() const {
    uint64_t bytes = element_bytes;
    for (const CopyAxis& axis : axes) bytes *= axis.count;
    return bytes;
  }

  // The axis to cut so that the halves lie apart in the source.
  size_t OutermostAxis() const {
    const auto stride = [](const CopyAxis& axis) {
      return axis.count > 1 ? axis.in_stride + 1 : 0;
    };
    return std::ranges::max_element(axes, {}, stride) - axes.begin();
  }

  Block Cut(size_t axis, uint64_t begin, uint64_t end) const {
    Block part{offset + begin * axes[axis].in_stride,
               out.subspan(begin * axes[axis].out_stride), axes, element_bytes};
    part.axes[axis].count = end - begin;
    return part;
  }
};

CopyAxes AxesOf(const Layout& layout) {
  const size_t element_bytes = Info(layout.dtype).block_bytes;
  const Shape row_major = RowMajorStrides(layout.shape);
  CopyAxes axes;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] == 1) continue;
    axes.push_back({layout.shape[axis], layout.strides[axis] * element_bytes,
                    row_major[axis] * element_bytes});
  }
  return axes;
}

// Halves a block until it fits the window and is mostly bytes that are wanted.
// A HeldSource has no window.
absl::Status CopyBlock(const Source& source, const Block& block,
                       MutableByteSpan window) {
  const uint64_t spanned = block.spanned_bytes();
  const uint64_t wanted = block.wanted_bytes();
  if (window.empty() && wanted <= kWindowBytes) {
    RETURN_IF_ERROR(ChargeWork(wanted));
    StridedCopy(
        dynamic_cast<const HeldSource&>(source).bytes().subspan(block.offset),
        block.out, block.axes, block.element_bytes);
    return absl::OkStatus();
  }
  if (spanned <= window.size() && wanted <= kLargestCopyBytes &&
      (spanned <= kCheapReadBytes || spanned / 4 <= wanted)) {
    RETURN_IF_ERROR(source.ReadAt(block.offset, window.first(spanned)));
    StridedCopy(window, block.out, block.axes, block.element_bytes);
    return absl::OkStatus();
  }
  const size_t axis = block.OutermostAxis();
  const uint64_t count = block.axes[axis].count;
  // Cutting at a power of two keeps the kernel's tiles whole.
  const uint64_t middle = std::bit_floor(count - 1);
  RETURN_IF_ERROR(CopyBlock(source, block.Cut(axis, 0, middle), window));
  return CopyBlock(source, block.Cut(axis, middle, count), window);
}

absl::Status CopyInParallel(const Source& source, const Block& block,
                            unsigned threads) {
  const size_t axis = block.OutermostAxis();
  const uint64_t count = block.axes[axis].count;
  const uint64_t parts = block.wanted_bytes() < 2 * kPartBytes
                             ? 1
                             : std::min<uint64_t>(count, ThreadCount(threads));
  const bool is_held = dynamic_cast<const HeldSource*>(&source) != nullptr;
  return ParallelFor(parts, threads, [&](size_t index) -> absl::Status {
    const Block part =
        block.Cut(axis, count / parts * index,
                  index + 1 == parts ? count : count / parts * (index + 1));
    ASSIGN_OR_RETURN(
        Buffer window,
        Buffer::Allocate(
            is_held ? 0 : std::min(part.spanned_bytes(), kWindowBytes)));
    return CopyBlock(source, part, window.bytes());
  });
}

class BandStream final : public ByteStream {
 public:
  BandStream(const Source& source, Block view, unsigned threads,
             uint64_t band_bytes)
      : source_(source),
        view_(std::move(view)),
        threads_(threads),
        band_bytes_(std::clamp<uint64_t>(band_bytes, view_.element_bytes,
                                         view_.wanted_bytes())) {}

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (unread_.empty()) RETURN_IF_ERROR(GatherNextBand());
      const size_t length = std::min(out.size(), unread_.size());
      std::ranges::copy(unread_.first(length), out.begin());
      out = out.subspan(length);
      unread_ = unread_.subspan(length);
    }
    return absl::OkStatus();
  }

 private:
  // A band is a run of indices along the outermost axis whose step fits in it.
  absl::Status GatherNextBand() {
    if (band_.size() == 0) {
      ASSIGN_OR_RETURN(band_, Buffer::Allocate(band_bytes_));
    }
    Block band = view_;
    band.out = band_.bytes();
    for (CopyAxis& axis : band.axes) {
      const uint64_t index = gathered_ / axis.out_stride % axis.count;
      band.offset += index * axis.in_stride;
      axis.count = std::clamp<uint64_t>(band_bytes_ / axis.out_stride, 1,
                                        axis.count - index);
      if (axis.out_stride <= band_bytes_) break;
    }
    RETURN_IF_ERROR(CopyInParallel(source_, band, threads_));
    unread_ = band.out.first(band.wanted_bytes());
    gathered_ += unread_.size();
    return absl::OkStatus();
  }

  const Source& source_;
  const Block view_;
  const unsigned threads_;
  const uint64_t band_bytes_;
  Buffer band_;
  ByteSpan unread_;
  uint64_t gathered_ = 0;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Source>> HeldSource::Read(
    ByteStream& stream, uint64_t length) {
  ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(length));
  RETURN_IF_ERROR(stream.Read(buffer.bytes()));
  return std::make_shared<HeldSource>(std::move(buffer));
}

bool IsInterleaved(const Layout& layout) {
  CopyAxes axes = AxesOf(layout);
  std::ranges::sort(axes, {}, &CopyAxis::in_stride);
  uint64_t span = 0;
  for (const CopyAxis& axis : axes) {
    if (axis.in_stride <= span && axis.in_stride > 0) return true;
    span += (axis.count - 1) * axis.in_stride;
  }
  return false;
}

uint64_t GatherWork(const Layout& layout) {
  constexpr uint64_t kWorkPerRun = 8;
  CopyAxes axes = AxesOf(layout);
  if (!axes.empty() && axes.back().in_stride <= axes.back().out_stride)
    axes.pop_back();
  CheckedU64 work(kWorkPerRun);
  for (const CopyAxis& axis : axes) work = work * axis.count;
  return work.Saturated();
}

absl::Status Gather(const Source& source, uint64_t first, const Layout& layout,
                    MutableByteSpan out, unsigned threads) {
  return CopyInParallel(
      source, {first, out, AxesOf(layout), Info(layout.dtype).block_bytes},
      threads);
}

std::unique_ptr<ByteStream> GatherInBands(const Source& source, uint64_t first,
                                          const Layout& layout,
                                          unsigned threads,
                                          uint64_t band_bytes) {
  return std::make_unique<BandStream>(
      source, Block{first, {}, AxesOf(layout), Info(layout.dtype).block_bytes},
      threads, band_bytes);
}

}  // namespace tensorgate
