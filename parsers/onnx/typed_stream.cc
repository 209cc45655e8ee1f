#include "parsers/onnx/typed_stream.h"

#include <algorithm>
#include <cstring>

#include "base/slice.h"
#include "base/status_macros.h"

namespace tensorgate::onnx {

absl::Status TypedStream::Read(MutableByteSpan out) {
  while (!out.empty()) {
    if (pending_.empty()) RETURN_IF_ERROR(Refill());
    const size_t size = std::min(out.size(), pending_.size());
    std::ranges::copy(Prefix(pending_, size), out.begin());
    pending_ = DropPrefix(pending_, size);
    out = DropPrefix(out, size);
  }
  return absl::OkStatus();
}

absl::Status TypedStream::Refill() {
  if (unread_ == 0)
    return absl::InternalError("read past the last value of a tensor");
  std::array<uint64_t, kBatch> batch;
  const std::span<uint64_t> values = Prefix(batch, unread_);
  RETURN_IF_ERROR(numbers_.Read(values));
  unread_ -= values.size();

  const uint64_t mask = UINT64_MAX >> (64 - value_bits_);
  uint64_t bits = 0;
  for (const uint64_t value : values) {
    // Only 6-bit values start inside a byte, so the shift loses nothing.
    const uint64_t begun = bits % 8 == 0 ? 0 : packed_[bits / 8];
    const uint64_t word = begun | (value & mask) << (bits % 8);
    std::memcpy(&packed_[bits / 8], &word, sizeof(word));
    bits += value_bits_;
  }
  pending_ = Prefix(packed_, (bits + 7) / 8);
  return absl::OkStatus();
}

}  // namespace tensorgate::onnx
