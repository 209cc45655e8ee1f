#include "base/read_ahead.h"

#include <algorithm>

#include "base/status_macros.h"

namespace tensorgate {

absl::StatusOr<ByteSpan> ReadAhead::From(uint64_t offset, uint64_t length,
                                         uint64_t wanted_end) {
  if (Has(offset, length)) return window_.subspan(offset - offset_);
  const uint64_t end = std::min(wanted_end, source_.size());
  const uint64_t size =
      std::clamp(end > offset ? end - offset : 0, length, kCapacity);
  window_ = {};
  if (size > buffer_.size()) {
    ASSIGN_OR_RETURN(buffer_, Buffer::Allocate(size));
  }
  RETURN_IF_ERROR(source_.ReadAt(offset, buffer_.bytes().first(size)));
  window_ = buffer_.bytes().first(size);
  offset_ = offset;
  return window_;
}

}  // namespace tensorgate
