// TFLite stores a sparse tensor as a tree with a level for each axis, and one
// more for each axis of its blocks. A node of a dense level has a child for
// every coordinate, and a node of a compressed level lists its children.
//
// Each read is a window of the dense tensor. It starts as zeros, and a walk of
// the tree sets the values, leaving out the nodes that cannot reach the window.
// With rows outermost, as the converter writes them, that is nearly all others.

#include "parsers/tflite/sparse.h"

#include <algorithm>
#include <utility>

#include "base/slice.h"
#include "base/work.h"

namespace tensorgate::tflite {
namespace {

constexpr uint64_t kWorkPerNode = 16;

class DenseStream final : public ByteStream {
 public:
  DenseStream(const Source& source, std::shared_ptr<const SparsePlan> plan)
      : in_(source), plan_(std::move(plan)) {}

  absl::Status Read(MutableByteSpan out) override {
    begin_ = end_;
    end_ += out.size();
    window_ = out;
    std::ranges::fill(out, 0);
    Visit(0, 0, 0);
    return in_.status();
  }

 private:
  // Visits the children of `node`, whose first byte is `base` in the tensor.
  void Visit(size_t depth, uint64_t node, uint64_t base) {
    in_.Update(ChargeWork(kWorkPerNode));
    if (depth == plan_->levels.size()) return Set(node, 1, base);
    const SparsePlan::Level& level = plan_->levels[depth];
    // The coordinates that reach the window.
    const uint64_t first =
        base + level.span > begin_
            ? 0
            : (begin_ - base - level.span) / level.stride + 1;
    const uint64_t last =
        std::min(level.extent, (end_ - base + level.stride - 1) / level.stride);
    if (level.format == SparseLevel::kCompressed) {
      const uint64_t stop = in_.Unsigned(level.segments, node + 1);
      for (uint64_t child = in_.Unsigned(level.segments, node);
           child < stop && in_.ok(); ++child) {
        const uint64_t i = in_.Unsigned(level.indexes, child);
        if (i >= first && i < last)
          Visit(depth + 1, child, base + i * level.stride);
      }
    } else if (depth + 1 == plan_->levels.size() &&
               level.stride == plan_->values.width) {
      Set(node * level.extent, level.extent, base);
    } else {
      for (uint64_t i = first; i < last && in_.ok(); ++i)
        Visit(depth + 1, node * level.extent + i, base + i * level.stride);
    }
  }

  // Copies what the window has of `count` values that lie side by side.
  void Set(uint64_t first, uint64_t count, uint64_t base) {
    const Vector& values = plan_->values;
    const uint64_t from = std::max(base, begin_);
    const uint64_t to = base + count * values.width;
    if (to <= from) return;
    in_.Copy(values.offset + first * values.width + (from - base),
             Prefix(DropPrefix(window_, from - begin_), to - from),
             "a sparse tensor");
  }

  flatbuffers::Reader in_;
  const std::shared_ptr<const SparsePlan> plan_;
  MutableByteSpan window_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> Densify(const Source& source,
                                    std::shared_ptr<const SparsePlan> plan) {
  return std::make_unique<DenseStream>(source, std::move(plan));
}

}  // namespace tensorgate::tflite
