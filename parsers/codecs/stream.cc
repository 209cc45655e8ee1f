#include "parsers/codecs/stream.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate {
namespace {

// Reads start small, since detection wants only a member's first bytes.
constexpr uint64_t kFirstReadBytes = 4 << 10;
// The slowest codec takes well under a second for this.
constexpr uint64_t kMaxOutputPerStep = 4 << 20;
// Setting a decompressor up, which a file can ask for every few bytes.
constexpr uint64_t kWorkPerStart = 4 << 10;

class InflateStream final : public ByteStream {
 public:
  InflateStream(const Source& source, uint64_t offset, uint64_t length,
                const Codec& codec)
      : stream_(codec, source, offset, length, UINT64_MAX) {}

  absl::Status Read(MutableByteSpan out) override {
    if (stream_.Read(out) == out.size()) return stream_.status();
    RETURN_IF_ERROR(stream_.status());
    return stream_.Damaged("inflates to fewer bytes than declared");
  }

  absl::Status Finish() override {
    uint8_t extra = 0;
    if (stream_.Read({&extra, 1}) == 0) return stream_.status();
    return stream_.Damaged("inflates to more bytes than declared");
  }

 private:
  CompressedStream stream_;
};

}  // namespace

CompressedStream::CompressedStream(const Codec& codec, const Source& source,
                                   uint64_t offset, uint64_t length,
                                   uint64_t max_memory)
    : codec_(&codec),
      source_(&source),
      start_(offset),
      next_(offset),
      end_((CheckedU64(offset) + length).Saturated()),
      max_memory_(max_memory) {}

size_t CompressedStream::Read(MutableByteSpan out) {
  MutableByteSpan rest = out;
  while (!rest.empty() && state_ != State::kEnded && status_.ok())
    status_ = Step(rest);
  return out.size() - rest.size();
}

// Consumes input, produces output, changes the state or fails.
absl::Status CompressedStream::Step(MutableByteSpan& out) {
  if (input_.empty() && next_ != end_) RETURN_IF_ERROR(Refill());
  if (state_ == State::kBetween) return StartNext();
  peak_memory_ = std::max(peak_memory_, decompressor_->memory());
  if (peak_memory_ > max_memory_)
    return Explain(absl::ResourceExhaustedError(""));
  const Decompressor::Progress progress =
      decompressor_->Step(input_, Prefix(out, kMaxOutputPerStep));
  input_ = DropPrefix(input_, progress.read);
  out = DropPrefix(out, progress.written);
  if (!progress.status.ok()) return Explain(progress.status);
  RETURN_IF_ERROR(ChargeWork(progress.written));
  peak_memory_ = std::max(peak_memory_, decompressor_->memory());
  if (progress.ended) state_ = State::kBetween;
  if (progress.ended || progress.read != 0 || progress.written != 0)
    return absl::OkStatus();
  if (codec_ == &kRawDeflate)
    return Damaged("stops before its last block ends");
  return Fault(rules::kTruncated,
               absl::StrCat("truncated: the ", codec_->name,
                            " stream stops before its end"),
               {end_});
}

absl::Status CompressedStream::StartNext() {
  if (input_.empty()) {
    state_ = State::kEnded;
    return absl::OkStatus();
  }
  if (decompressor_ == nullptr) {
    decompressor_ = codec_->decompressor(max_memory_);
  } else if (codec_ == &kRawDeflate) {
    return Damaged("has bytes after its end");
  } else {
    // tar pads its compressed output to whole records.
    Cursor in(input_);
    padded_ |= !in.TakeWhile([](uint8_t byte) { return byte == 0; }).empty();
    input_ = in.PeekRest();
    if (input_.empty()) return absl::OkStatus();
    if (padded_ || codec_->is_single) return Damaged("has bytes after its end");
  }
  RETURN_IF_ERROR(ChargeWork(kWorkPerStart));
  state_ = State::kInside;
  const absl::Status started = decompressor_->Start();
  return started.ok() ? started : Explain(started);
}

absl::Status CompressedStream::Refill() {
  const uint64_t left = end_ - next_;
  if (buffer_.size() == 0) {
    ASSIGN_OR_RETURN(buffer_, Buffer::Allocate(std::min(left, kInputBytes)));
  }
  const MutableByteSpan bytes =
      Prefix(buffer_.bytes(),
             std::min(left, next_ == start_ ? kFirstReadBytes : kInputBytes));
  RETURN_IF_ERROR(source_->ReadAt(next_, bytes));
  input_ = bytes;
  next_ += bytes.size();
  return absl::OkStatus();
}

std::optional<CompressedStream> CompressedStream::Fork() const {
  if (decompressor_ == nullptr) return std::nullopt;
  CompressedStream fork(*codec_, *source_, start_, end_ - start_, max_memory_);
  fork.decompressor_ = decompressor_->Fork();
  if (fork.decompressor_ == nullptr) return std::nullopt;
  fork.next_ = next_ - input_.size();
  fork.state_ = state_;
  return fork;
}

absl::Status CompressedStream::Damaged(std::string_view predicate) const {
  return Fault(
      codec_ == &kRawDeflate ? rules::kBadDeflate : rules::kBadCompression,
      absl::StrCat("the ", codec_->name, " stream ", predicate), {start_});
}

absl::Status CompressedStream::Explain(const absl::Status& error) const {
  if (absl::IsDataLoss(error))
    return Damaged(absl::StrCat("is corrupt: ", error.message()));
  return Fault(
      rules::kOverLimit,
      absl::StrCat("decompressing the ", codec_->name,
                   " stream needs more memory than is left of the "
                   "limit max_memory_bytes; raise it with --max-memory"),
      {start_});
}

absl::StatusOr<std::unique_ptr<ByteStream>> Inflate(const Source& source,
                                                    uint64_t offset,
                                                    uint64_t length,
                                                    const Codec& codec) {
  return std::make_unique<InflateStream>(source, offset, length, codec);
}

}  // namespace tensorgate
