#include "parsers/codecs/inflate.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/archive.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "zlib-ng.h"

namespace tensorgate {
namespace {

// Reads start small, since sniffing wants only a member's first bytes.
constexpr uint64_t kFirstReadBytes = 4 << 10;
constexpr uint64_t kInputBytes = 128 << 10;
constexpr uint64_t kMaxOutputPerCall = 1 << 30;

absl::Status NoMemory() {
  return Fault(rules::kOutOfMemory, "cannot allocate memory for inflating");
}

class InflateStream final : public ByteStream {
 public:
  InflateStream(const Source& source, uint64_t offset, uint64_t length)
      : source_(source),
        start_(offset),
        next_(offset),
        left_(length),
        ended_(length == 0) {}
  InflateStream(const InflateStream&) = delete;
  InflateStream& operator=(const InflateStream&) = delete;
  ~InflateStream() override { zng_inflateEnd(&stream_); }

  absl::Status Start() {
    ASSIGN_OR_RETURN(input_, Buffer::Allocate(std::min(left_, kInputBytes)));
    return zng_inflateInit2(&stream_, -MAX_WBITS) == Z_OK ? absl::OkStatus()
                                                          : NoMemory();
  }

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (ended_) return Damaged("inflates to fewer bytes than declared");
      ASSIGN_OR_RETURN(const size_t written, Step(out));
      out = out.subspan(written);
    }
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    uint8_t extra = 0;
    while (!ended_) {
      ASSIGN_OR_RETURN(const size_t written, Step({&extra, 1}));
      if (written != 0) return Damaged("inflates to more bytes than declared");
    }
    if (left_ != 0 || stream_.avail_in != 0)
      return Damaged("has bytes after its end");
    return absl::OkStatus();
  }

 private:
  // Consumes input or produces output, or fails.
  absl::StatusOr<size_t> Step(MutableByteSpan out) {
    if (stream_.avail_in == 0 && left_ != 0) RETURN_IF_ERROR(Refill());
    const auto room =
        static_cast<uint32_t>(std::min(out.size(), kMaxOutputPerCall));
    stream_.next_out = out.data();
    stream_.avail_out = room;
    const int result = zng_inflate(&stream_, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) return NoMemory();
    if (result == Z_BUF_ERROR)
      return Damaged("stops before its last block ends");
    if (result != Z_OK && result != Z_STREAM_END) {
      return Damaged(absl::StrCat("is corrupt: ", stream_.msg != nullptr
                                                      ? stream_.msg
                                                      : "invalid data"));
    }
    ended_ = result == Z_STREAM_END;
    return room - stream_.avail_out;
  }

  absl::Status Refill() {
    const uint64_t length =
        std::min({left_, input_.size(),
                  next_ == start_ ? kFirstReadBytes : kInputBytes});
    RETURN_IF_ERROR(source_.ReadAt(next_, input_.bytes().first(length)));
    stream_.next_in = input_.data();
    stream_.avail_in = static_cast<uint32_t>(length);
    next_ += length;
    left_ -= length;
    return absl::OkStatus();
  }

  absl::Status Damaged(std::string_view predicate) const {
    return Fault(rules::kBadDeflate,
                 absl::StrCat("the deflate stream ", predicate), {start_});
  }

  const Source& source_;
  uint64_t start_;
  uint64_t next_;
  uint64_t left_;
  bool ended_;
  Buffer input_;
  zng_stream stream_{};
};

}  // namespace

absl::StatusOr<std::unique_ptr<ByteStream>> Inflate(const Source& source,
                                                    uint64_t offset,
                                                    uint64_t length) {
  auto stream = std::make_unique<InflateStream>(source, offset, length);
  RETURN_IF_ERROR(stream->Start());
  return stream;
}

}  // namespace tensorgate
