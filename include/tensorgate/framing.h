// Framing for binary checkpoints, as TorchLean uses it: a family's magic, a
// version, and a body of little-endian u64 fields and byte runs.
#ifndef TENSORGATE_FRAMING_H_
#define TENSORGATE_FRAMING_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/sink.h"

namespace tensorgate {

class Source;

struct FrameFormat {
  std::string_view name;   // For messages.
  std::string_view magic;  // The same in every version.
  uint64_t version;
};

std::array<uint8_t, 8> EncodeU64(uint64_t value);
// InvalidArgument unless there are exactly eight bytes.
absl::StatusOr<uint64_t> DecodeU64(const FrameFormat& format, ByteSpan bytes);

// Writes the magic and the version.
absl::Status WriteFrameHeader(const FrameFormat& format, Sink& sink);
// InvalidArgument if `value` is negative or needs more than 64 bits.
absl::Status WriteU64(const FrameFormat& format, Sink& sink,
                      absl::int128 value);

// Whether a file is of the family, in whatever version.
absl::StatusOr<bool> HasFrameMagic(const FrameFormat& format,
                                   const std::string& path);

// Reads a framed file from its start. A read past the end is OutOfRange, says
// "truncated", allocates nothing and moves nothing.
class FrameReader {
 public:
  // The strings in `format` must outlive the reader, and so must `bytes`.
  static absl::StatusOr<FrameReader> Open(const FrameFormat& format,
                                          const std::string& path);
  FrameReader(const FrameFormat& format, ByteSpan bytes);

  // A foreign file is InvalidArgument; another version is Unimplemented.
  absl::Status ReadHeader();
  absl::StatusOr<uint64_t> ReadU64();
  absl::StatusOr<Buffer> ReadExact(uint64_t length);

  uint64_t offset() const { return offset_; }
  uint64_t remaining() const;

 private:
  FrameReader(const FrameFormat& format, std::string path,
              std::shared_ptr<const Source> source)
      : format_(format), path_(std::move(path)), source_(std::move(source)) {}

  FrameFormat format_;
  std::string path_;
  std::shared_ptr<const Source> source_;
  uint64_t offset_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_FRAMING_H_
