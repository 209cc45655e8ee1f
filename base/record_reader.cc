#include "base/record_reader.h"

#include <algorithm>

#include "base/fault.h"

namespace tensorgate {

absl::Status RecordReader::Skip(uint64_t length, std::string_view what) {
  if (length > remaining())
    return Truncated(what, length - remaining(), {offset_});
  if (length > window_.size()) {
    // Records between payloads are short, so reading far ahead would be wasted.
    next_window_ = kFirstWindow;
    window_ = {};
  } else {
    window_ = window_.subspan(length);
  }
  offset_ += length;
  return absl::OkStatus();
}

absl::Status RecordReader::Refill(uint64_t needed) {
  constexpr std::string_view kWhat = "memory for metadata";
  // Doubling keeps the cost of parsing a long record again linear.
  const uint64_t length =
      std::min(remaining(),
               std::max({needed - offset_, 2 * window_.size(), next_window_}));
  next_window_ = std::min(4 * next_window_, kLargestWindow);
  window_ = {};
  if (arena_ != nullptr) {
    ASSIGN_OR_RETURN(window_,
                     source_->Fetch(offset_, length, *arena_, budget_, kWhat));
    return absl::OkStatus();
  }
  if (length > scratch_.size()) {
    RETURN_IF_ERROR(budget_.Charge(length - scratch_.size(), kWhat));
    ASSIGN_OR_RETURN(scratch_, Buffer::Allocate(length));
  }
  RETURN_IF_ERROR(source_->ReadAt(offset_, scratch_.bytes().first(length)));
  window_ = scratch_.bytes().first(length);
  return absl::OkStatus();
}

}  // namespace tensorgate
