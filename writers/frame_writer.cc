#include <bit>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "tensorgate/framing.h"

namespace tensorgate {

std::array<uint8_t, 8> EncodeU64(uint64_t value) {
  return std::bit_cast<std::array<uint8_t, 8>>(value);
}

absl::Status WriteFrameHeader(const FrameFormat& format, Sink& sink) {
  RETURN_IF_ERROR(sink.Write(AsBytes(format.magic)));
  return WriteU64(format, sink, format.version);
}

absl::Status WriteU64(const FrameFormat& format, Sink& sink,
                      absl::int128 value) {
  if (absl::Int128High64(value) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        format.name, ": ", value, " does not fit in an unsigned 64-bit field"));
  }
  return sink.Write(EncodeU64(absl::Int128Low64(value)));
}

}  // namespace tensorgate
