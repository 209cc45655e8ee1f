// Decompresses a range of a source, in order.
//
//   [stream]... [zeros]
//
// gzip, bzip2, xz, LZ4 and zstd all read on after a stream's end, and parallel
// compressors write several. Tools differ on whether they read on after zeros,
// and after a zlib or LZMA stream, so we refuse anything that follows those.
#ifndef TENSORGATE_PARSERS_CODECS_STREAM_H_
#define TENSORGATE_PARSERS_CODECS_STREAM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "parsers/codecs/codecs.h"
#include "parsers/codecs/decompressor.h"

namespace tensorgate {

class CompressedStream {
 public:
  // What a stream holds besides its decompressor.
  static constexpr uint64_t kInputBytes = 128 << 10;

  // `source` must outlive it. `codec` has a decompressor.
  CompressedStream(const Codec& codec, const Source& source, uint64_t offset,
                   uint64_t length, uint64_t max_memory);

  // Returns how much of `out` it filled: less than all only at the end or at a
  // fault. Nothing is decompressed beyond what is read.
  size_t Read(MutableByteSpan out);
  const absl::Status& status() const { return status_; }

  // The most that the decompressor has held.
  uint64_t peak_memory() const { return peak_memory_; }
  // A stream that goes on from the same place, if the codec allows that.
  std::optional<CompressedStream> Fork() const;

  // A fault in this stream: "the gzip stream `predicate`".
  absl::Status Damaged(std::string_view predicate) const;

 private:
  absl::Status Step(MutableByteSpan& out);
  absl::Status Refill();
  absl::Status StartNext();
  absl::Status Explain(const absl::Status& error) const;

  const Codec* codec_;
  const Source* source_;
  uint64_t start_;
  uint64_t next_;
  uint64_t end_;
  uint64_t max_memory_;
  uint64_t peak_memory_ = 0;
  std::unique_ptr<Decompressor> decompressor_;
  Buffer buffer_;
  ByteSpan input_;  // Ends at next_.
  enum class State : uint8_t { kBetween, kInside, kEnded };
  State state_ = State::kBetween;
  bool padded_ = false;
  absl::Status status_;
};

// A stream of a declared size. Finish() fails unless the stream ends there and
// fills the range. A damaged raw deflate stream is `bad-deflate`.
absl::StatusOr<std::unique_ptr<ByteStream>> Inflate(
    const Source& source, uint64_t offset, uint64_t length,
    const Codec& codec = kRawDeflate);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_CODECS_STREAM_H_
