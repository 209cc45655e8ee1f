#ifndef TENSORGATE_BASE_READ_AHEAD_H_
#define TENSORGATE_BASE_READ_AHEAD_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Serves many small reads at rising offsets from few large ones.
class ReadAhead {
 public:
  // Fits the processor's cache, and the longest ZIP header.
  static constexpr uint64_t kCapacity = 256 << 10;

  explicit ReadAhead(const Source& source) : source_(source) {}

  bool Has(uint64_t offset, uint64_t length) const {
    return offset >= offset_ &&
           (CheckedU64(offset - offset_) + length).AtMost(window_.size());
  }

  // At least `length` bytes from `offset`, valid until the next call. If they
  // must be read, those up to `wanted_end` are too, as far as they fit.
  // `length` is at most kCapacity.
  absl::StatusOr<ByteSpan> From(uint64_t offset, uint64_t length,
                                uint64_t wanted_end);

 private:
  const Source& source_;
  Buffer buffer_;
  ByteSpan window_;
  uint64_t offset_ = 0;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_READ_AHEAD_H_
