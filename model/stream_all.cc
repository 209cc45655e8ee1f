// Reads many tensors through a ring of the caller's buffers.
//
//   1. Cut the tensors into steps, and lay those out in chunks. Chunk n goes to
//      buffer n modulo the ring's size.
//   2. Threads run the steps of as many chunks as the ring has room for.
//   3. The caller's thread joins the checksums of a finished chunk's steps, and
//      hands the chunk on.
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "model/read.h"
#include "model/tensor_reads.h"
#include "tensorgate/read_all.h"

namespace tensorgate {
namespace {

constexpr uint64_t kPieceAlignment = 64;

enum class Route : uint8_t {
  // All of a tensor at once.
  kWhole,
  // Of a plain run, whose parts are read in any order.
  kPart,
  // Of a tensor that is decoded or gathered, and larger than a buffer. These
  // steps run one after the other, so only one such stream holds memory.
  kStream,
};

struct Step {
  size_t tensor;
  Route route;
  Part part;
  size_t chunk;
  MutableByteSpan out;
  uint32_t crc = 0;
};

class Planner {
 public:
  Planner(const TensorReads& reads, std::span<const MutableByteSpan> ring)
      : reads_(reads),
        ring_(ring),
        smallest_(std::ranges::min(ring, {}, &MutableByteSpan::size).size()),
        free_(ring.front()) {}

  absl::StatusOr<std::vector<Step>> Plan() && {
    for (size_t index = 0; index < reads_.size(); ++index) {
      const Tensor& tensor = reads_.tensor(index);
      const uint64_t length = reads_.length(index);
      const bool is_plain = IsPlainRun(tensor.record());
      if (length > smallest_ || (is_plain && length > kPartBytes)) {
        RETURN_IF_ERROR(ReadFailure(
            tensor, Split(index, is_plain ? Route::kPart : Route::kStream)));
        continue;
      }
      MakeRoom(length);
      Add(index, Route::kWhole, {0, tensor.num_elements()});
    }
    return std::move(steps_);
  }

 private:
  absl::Status Split(size_t index, Route route) {
    const Tensor& tensor = reads_.tensor(index);
    const uint64_t grain = ChunkElements(tensor.dtype(), reads_.dtype(index));
    const uint64_t grain_bytes = *ByteLength(reads_.dtype(index), grain);
    if (grain_bytes > smallest_) {
      return absl::InvalidArgumentError(absl::StrCat(
          "needs buffers of ", std::min(grain_bytes, reads_.length(index)),
          " bytes, not ", smallest_));
    }
    for (uint64_t first = 0; first < tensor.num_elements();) {
      MakeRoom(grain_bytes);
      const uint64_t grains = std::min(free_.size(), kPartBytes) / grain_bytes;
      const uint64_t count =
          std::min(grains * grain, tensor.num_elements() - first);
      Add(index, route, {first, count});
      first += count;
    }
    return absl::OkStatus();
  }

  void MakeRoom(uint64_t length) {
    if (length > free_.size()) free_ = ring_[++chunk_ % ring_.size()];
  }

  void Add(size_t index, Route route, Part part) {
    const uint64_t length = *ByteLength(reads_.dtype(index), part.count);
    steps_.push_back({index, route, part, chunk_, free_.first(length)});
    free_ = free_.subspan(std::min<uint64_t>(
        CheckedU64(length).RoundUp(kPieceAlignment).Saturated(), free_.size()));
  }

  const TensorReads& reads_;
  const std::span<const MutableByteSpan> ring_;
  const uint64_t smallest_;
  std::vector<Step> steps_;
  size_t chunk_ = 0;
  MutableByteSpan free_;
};

class Streamer {
 public:
  Streamer(const TensorReads& reads, std::vector<Step> steps)
      : reads_(reads), steps_(std::move(steps)) {
    // Neighbouring small tensors share a task.
    uint64_t room = 0;
    for (size_t index = 0; const Step& step : steps_) {
      if (step.route != Route::kWhole || room == 0 ||
          step.chunk != tasks_.back().batch) {
        tasks_.push_back({step.chunk, step.route == Route::kStream});
        first_steps_.push_back(index);
        room = step.route == Route::kWhole ? kPartBytes : 0;
      }
      room -= std::min(room, step.out.size() + kReadOverheadBytes);
      ++index;
    }
    first_steps_.push_back(steps_.size());
  }

  std::span<const PipelineTask> tasks() const { return tasks_; }

  absl::Status RunTask(size_t task) {
    for (size_t at = first_steps_[task]; at < first_steps_[task + 1]; ++at) {
      Step& step = steps_[at];
      RETURN_IF_ERROR(ReadFailure(reads_.tensor(step.tensor), Run(step)));
    }
    return absl::OkStatus();
  }

  // Chunks are asked for in order. The result is valid until the next call.
  absl::StatusOr<std::span<const Piece>> PiecesOf(size_t chunk) {
    pieces_.clear();
    for (; next_ < steps_.size() && steps_[next_].chunk == chunk; ++next_) {
      const Step& step = steps_[next_];
      const Tensor& tensor = reads_.tensor(step.tensor);
      if (step.route == Route::kPart) {
        RETURN_IF_ERROR(ReadFailure(
            tensor, checker_.Add(tensor.record(), step.part, step.crc)));
      }
      if (pieces_.empty() || pieces_.back().tensor != step.tensor) {
        pieces_.push_back(
            {step.tensor,
             *ByteLength(reads_.dtype(step.tensor), step.part.first),
             step.out.first(0)});
      }
      // Whole grains are aligned, so a tensor's steps lie back to back.
      Piece& piece = pieces_.back();
      piece.bytes = {piece.bytes.data(), piece.bytes.size() + step.out.size()};
      piece.is_last = IsLast(step);
    }
    return pieces_;
  }

 private:
  bool IsLast(const Step& step) const {
    return step.part.first + step.part.count ==
           reads_.tensor(step.tensor).num_elements();
  }

  absl::Status Run(Step& step) {
    const TensorRecord& record = reads_.tensor(step.tensor).record();
    const DType dtype = reads_.dtype(step.tensor);
    if (step.route == Route::kWhole) return ReadRecord(record, dtype, step.out);
    if (step.route == Route::kPart) {
      ASSIGN_OR_RETURN(step.crc, ReadPart(record, dtype, step.part, step.out));
      return absl::OkStatus();
    }
    if (step.part.first == 0) {
      ASSIGN_OR_RETURN(stream_, StreamRecord(record, dtype));
    }
    RETURN_IF_ERROR(stream_->Read(step.out));
    return IsLast(step) ? std::exchange(stream_, nullptr)->Finish()
                        : absl::OkStatus();
  }

  const TensorReads& reads_;
  std::vector<Step> steps_;
  std::vector<PipelineTask> tasks_;
  // For each task, and then the end.
  std::vector<size_t> first_steps_;
  std::unique_ptr<ByteStream> stream_;
  // Only the caller's thread uses these.
  size_t next_ = 0;
  PartChecker checker_;
  std::vector<Piece> pieces_;
};

}  // namespace

absl::Status StreamAll(std::span<const Tensor> tensors,
                       std::span<const MutableByteSpan> ring,
                       absl::FunctionRef<absl::Status(const Chunk&)> take,
                       const StreamAllOptions& options) {
  if (ring.size() <= options.held_chunks) {
    return absl::InvalidArgumentError(
        "the ring needs more buffers than held_chunks");
  }
  ASSIGN_OR_RETURN(const TensorReads reads,
                   TensorReads::Of(tensors, options.dtypes));
  ASSIGN_OR_RETURN(std::vector<Step> steps, Planner(reads, ring).Plan());
  Streamer streamer(reads, std::move(steps));
  absl::Status taken;
  const auto deliver = [&](size_t chunk) {
    RETURN_IF_ERROR(CheckNotCancelled());
    ASSIGN_OR_RETURN(const auto pieces, streamer.PiecesOf(chunk));
    taken = take({chunk % ring.size(), pieces});
    return taken;
  };
  const absl::Status read = reads.Run(options.cancel, [&](unsigned threads) {
    return RunPipeline(
        streamer.tasks(), ring.size() - options.held_chunks, threads,
        [&](size_t task) { return streamer.RunTask(task); }, deliver);
  });
  return taken.ok() ? read : taken;
}

}  // namespace tensorgate
