// The three filters that every libhdf5 has:
//
//   deflate      a zlib stream
//   shuffle      the first byte of every element, then the second, and so on;
//                bytes that make no whole element stay at the end
//   Fletcher-32  the bytes, and then a checksum of their big-endian 16-bit
//   words
//
// Each is undone by a stream that reads from the stream of the next filter.
#include "parsers/hdf5/filters.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "base/fault.h"
#include "base/rules/hdf5.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/codecs/codecs.h"
#include "parsers/codecs/stream.h"

namespace tensorgate::hdf5 {
namespace {

using Stream = std::unique_ptr<ByteStream>;

constexpr Codec kZlib = {.name = "zlib",
                         .kind = Codec::Kind::kDeflate,
                         .decompressor = NewZlib,
                         .is_single = true};

constexpr uint64_t kBlockBytes = 64 << 10;
// A shuffled chunk up to this size is held whole, which takes one pass.
constexpr uint64_t kLargestHeld = 2 << 20;

absl::Status Discard(ByteStream& stream, uint64_t length) {
  std::vector<uint8_t> unused(std::min(length, kBlockBytes));
  for (uint64_t done = 0; done < length; done += unused.size())
    RETURN_IF_ERROR(stream.Read(Prefix(unused, length - done)));
  return absl::OkStatus();
}

class Fletcher32Stream final : public ByteStream {
 public:
  Fletcher32Stream(Stream inner, uint64_t offset)
      : inner_(std::move(inner)), offset_(offset) {}

  absl::Status Read(MutableByteSpan out) override {
    RETURN_IF_ERROR(inner_->Read(out));
    for (ByteSpan rest = out; !rest.empty();
         rest = DropPrefix(rest, kBlockBytes)) {
      for (const uint8_t byte : Prefix(rest, kBlockBytes)) Add(byte);
      sum_ = Folded(sum_);
      sum_of_sums_ = Folded(sum_of_sums_);
    }
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    if (is_within_word_) Add(0);
    std::array<uint8_t, kChecksumBytes> bytes;
    RETURN_IF_ERROR(inner_->Read(bytes));
    const uint64_t stored = Fields(bytes, offset_).U32();
    const uint64_t actual = Folded(sum_of_sums_) << 16 | Folded(sum_);
    // libhdf5 also accepts what its versions before 1.6.3 wrote.
    const uint64_t swapped =
        (actual & 0x00FF00FF) << 8 | ((actual >> 8) & 0x00FF00FF);
    if (stored == actual || stored == swapped) return inner_->Finish();
    return Fault(rules::kHdf5Checksum,
                 "a chunk does not match its Fletcher-32 checksum", {offset_});
  }

 private:
  // Modulo 65,535, except that only zero gives zero.
  static uint64_t Folded(uint64_t sum) {
    return sum == 0 ? 0 : (sum - 1) % 0xFFFF + 1;
  }

  void Add(uint64_t byte) {
    sum_ += is_within_word_ ? byte : byte << 8;
    if (is_within_word_) sum_of_sums_ += sum_;
    is_within_word_ = !is_within_word_;
  }

  Stream inner_;
  uint64_t offset_;
  uint64_t sum_ = 0;
  uint64_t sum_of_sums_ = 0;
  bool is_within_word_ = false;
};

class HeldStream final : public ByteStream {
 public:
  HeldStream(std::shared_ptr<const Buffer> held, uint64_t offset)
      : held_(std::move(held)), rest_(DropPrefix(held_->bytes(), offset)) {}

  absl::Status Read(MutableByteSpan out) override {
    std::ranges::copy(Prefix(rest_, out.size()), out.begin());
    rest_ = DropPrefix(rest_, out.size());
    return absl::OkStatus();
  }

 private:
  std::shared_ptr<const Buffer> held_;
  ByteSpan rest_;
};

// Takes a byte from each plane in turn. The last plane goes on to the end.
class UnshuffleStream final : public ByteStream {
 public:
  UnshuffleStream(std::vector<Stream> planes, uint64_t elements)
      : planes_(std::move(planes)), elements_left_(elements) {}

  absl::Status Read(MutableByteSpan out) override {
    while (!out.empty()) {
      if (ready_.empty() && elements_left_ == 0)
        return planes_.back()->Read(out);
      if (ready_.empty()) RETURN_IF_ERROR(Refill());
      const ByteSpan part = Prefix(ready_, out.size());
      std::ranges::copy(part, out.begin());
      ready_ = DropPrefix(ready_, part.size());
      out = DropPrefix(out, part.size());
    }
    return absl::OkStatus();
  }

  absl::Status Finish() override { return planes_.back()->Finish(); }

 private:
  absl::Status Refill() {
    const size_t width = planes_.size();
    const uint64_t count = std::min(elements_left_, kBlockBytes / width);
    plane_.resize(count);
    block_.resize(count * width);
    for (size_t byte = 0; byte < width; ++byte) {
      RETURN_IF_ERROR(planes_[byte]->Read(plane_));
      for (size_t element = 0; element < count; ++element)
        block_[element * width + byte] = plane_[element];
    }
    elements_left_ -= count;
    ready_ = block_;
    return absl::OkStatus();
  }

  std::vector<Stream> planes_;
  uint64_t elements_left_;
  std::vector<uint8_t> plane_;
  std::vector<uint8_t> block_;
  ByteSpan ready_;
};

struct Opener {
  // The `length` bytes that went into the filter numbered `step`.
  absl::StatusOr<Stream> Open(size_t step, uint64_t length) const {
    if (step == filters.size())
      return std::make_unique<RangeStream>(source, chunk.offset);
    if (chunk.skips(step)) return Open(step + 1, length);
    if (filters[step].id == Filter::kDeflate) return OpenDeflated(step);
    if (filters[step].id == Filter::kShuffle) return OpenShuffled(step, length);
    ASSIGN_OR_RETURN(Stream inner, Open(step + 1, length + kChecksumBytes));
    return std::make_unique<Fletcher32Stream>(std::move(inner), chunk.offset);
  }

  // Only a checksum can follow, and it is verified in a pass of its own.
  absl::StatusOr<Stream> OpenDeflated(size_t step) const {
    uint64_t length = chunk.stored_bytes;
    if (step + 1 < filters.size() && !chunk.skips(step + 1)) {
      length -= kChecksumBytes;
      ASSIGN_OR_RETURN(const Stream stored, Open(step + 1, length));
      RETURN_IF_ERROR(Discard(*stored, length));
      RETURN_IF_ERROR(stored->Finish());
    }
    return Inflate(source, chunk.offset, length, kZlib);
  }

  absl::StatusOr<Stream> OpenShuffled(size_t step, uint64_t length) const {
    std::vector<Stream> planes(filters[step].parameter.value_or(1));
    const uint64_t elements = length / planes.size();
    std::shared_ptr<Buffer> held;
    if (length <= kLargestHeld) {
      ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(length));
      ASSIGN_OR_RETURN(const Stream inner, Open(step + 1, length));
      RETURN_IF_ERROR(inner->Read(buffer.bytes()));
      RETURN_IF_ERROR(inner->Finish());
      held = std::make_shared<Buffer>(std::move(buffer));
    }
    for (size_t byte = 0; byte < planes.size(); ++byte) {
      if (held != nullptr) {
        planes[byte] = std::make_unique<HeldStream>(held, byte * elements);
        continue;
      }
      ASSIGN_OR_RETURN(planes[byte], Open(step + 1, length));
      RETURN_IF_ERROR(Discard(*planes[byte], byte * elements));
    }
    return std::make_unique<UnshuffleStream>(std::move(planes), elements);
  }

  const Source& source;
  const Chunk& chunk;
  std::span<const Filter> filters;
};

}  // namespace

absl::StatusOr<Stream> OpenChunk(const Source& source, const Chunk& chunk,
                                 std::span<const Filter> filters,
                                 uint64_t length) {
  return Opener{source, chunk, filters}.Open(0, length);
}

}  // namespace tensorgate::hdf5
