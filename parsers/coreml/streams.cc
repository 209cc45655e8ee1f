#include "parsers/coreml/streams.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/protobuf/number_reader.h"

namespace tensorgate::coreml {
namespace {

// A multiple of eight, so that a batch of packed elements fills whole bytes.
constexpr size_t kBatch = 4096;

// Decodes a batch of elements at a time, and hands it out in any portions.
class BatchStream : public ByteStream {
 public:
  explicit BatchStream(uint64_t count) : unread_(count) {}

  absl::Status Read(MutableByteSpan out) final {
    while (!out.empty()) {
      if (pending_.empty()) {
        if (unread_ == 0) return absl::InternalError("read past an array");
        const size_t count = std::min<uint64_t>(unread_, kBatch);
        ASSIGN_OR_RETURN(pending_, Decode(count));
        unread_ -= count;
      }
      const ByteSpan part = Prefix(pending_, out.size());
      std::ranges::copy(part, out.begin());
      pending_ = DropPrefix(pending_, part.size());
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

 private:
  // The result stays valid until the next call.
  virtual absl::StatusOr<ByteSpan> Decode(size_t count) = 0;

  uint64_t unread_;
  ByteSpan pending_;
};

class BitStream final : public BatchStream {
 public:
  BitStream(const Source& source, uint64_t offset, uint64_t count,
            Packing packing, bool is_signed)
      : BatchStream(count),
        in_(source, offset),
        packing_(packing),
        sign_bit_(is_signed ? 1U << (packing.bits - 1) : 0) {}

 private:
  absl::StatusOr<ByteSpan> Decode(size_t count) override {
    const size_t bits = packing_.bits;
    RETURN_IF_ERROR(in_.Read(Prefix(packed_, (count * bits + 7) / 8)));
    const uint32_t mask = (1U << bits) - 1;
    for (size_t index = 0; index < count; ++index) {
      // An element lies within two bytes.
      const size_t position = index * bits;
      const uint32_t first = packed_[position / 8];
      const uint32_t second = packed_[position / 8 + 1];
      const uint32_t shifted =
          packing_.from_the_top
              ? (first << 8 | second) >> (16 - bits - position % 8)
              : (second << 8 | first) >> (position % 8);
      elements_[index] =
          static_cast<uint8_t>(((shifted & mask) ^ sign_bit_) - sign_bit_);
    }
    return Prefix(elements_, count);
  }

  RangeStream in_;
  const Packing packing_;
  const uint32_t sign_bit_;
  // Seven bits an element leave room for the byte after the last.
  std::array<uint8_t, kBatch> packed_ = {};
  std::array<uint8_t, kBatch> elements_;
};

class NumberStream final : public BatchStream {
 public:
  NumberStream(const Source& source, const protobuf::Field& first,
               uint64_t count, DType dtype)
      : BatchStream(count), in_(source, &first), dtype_(dtype) {}

 private:
  absl::StatusOr<ByteSpan> Decode(size_t count) override {
    RETURN_IF_ERROR(in_.Read(Prefix(numbers_, count)));
    const size_t width = Info(dtype_).block_bytes;
    for (size_t index = 0; index < count; ++index) {
      uint64_t number = numbers_[index];
      if (dtype_ == DType::kBool) number = number != 0 ? 1 : 0;
      // The next element overwrites the high bytes.
      std::memcpy(&elements_[index * width], &number, sizeof(number));
    }
    return Prefix(elements_, count * width);
  }

  protobuf::NumberReader in_;
  const DType dtype_;
  std::array<uint64_t, kBatch> numbers_;
  std::array<uint8_t, kBatch * sizeof(uint64_t)> elements_;
};

}  // namespace

std::unique_ptr<ByteStream> UnpackBits(const Source& source, uint64_t offset,
                                       uint64_t count, Packing packing,
                                       DType dtype) {
  return std::make_unique<BitStream>(source, offset, count, packing,
                                     dtype == DType::kI8);
}

std::unique_ptr<ByteStream> DecodeNumbers(const Source& source,
                                          const protobuf::Field& first,
                                          uint64_t count, DType dtype) {
  return std::make_unique<NumberStream>(source, first, count, dtype);
}

}  // namespace tensorgate::coreml
