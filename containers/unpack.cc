#include "containers/unpack.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/ambient.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/shared_map.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "kernels/crc32.h"
#include "parsers/codecs/stream.h"

namespace tensorgate {
namespace {

constexpr std::string_view kMemory = "memory for decompressing";
constexpr uint64_t kBlockBytes = 64 << 10;
// Also the least distance between restart points, until there are too many.
constexpr uint64_t kSmallCacheBlocks = 16;
// A loader passes over a checkpoint about half as often.
constexpr uint64_t kMostReaders = 12;
// How often a byte may be decompressed for each time that it is asked for.
constexpr uint64_t kMostPasses = 32;

// A stream, and the number of the block that it gives next.
struct Reader {
  CompressedStream stream;
  uint64_t block = 0;
};

class UnpackedSource final : public Source {
 public:
  // Half of what is unspent is for decompressors, an eighth for the cache, and
  // a sixteenth for restart points. The rest stays for the model's metadata.
  UnpackedSource(Packed packed, uint64_t unspent)
      : packed_(std::move(packed)),
        reader_memory_(unspent / 2),
        restart_memory_(unspent / 16),
        cache_blocks_(std::max<uint64_t>(unspent / 8 / kBlockBytes, 1)) {}

  uint64_t size() const override { return size_; }

  absl::StatusOr<UnpackedBytes> FirstPass(Budget& budget) {
    UnpackedBytes result;
    Reader reader = NewReader();
    for (bool more = true; more && result.damage.ok();) {
      ASSIGN_OR_RETURN(const ByteSpan bytes, ReadBlock(reader));
      result.damage = reader.stream.status();
      result.damage.Update(PayFor(bytes.size(), reader.stream, budget));
      result.crc = Crc32(bytes, result.crc);
      size_ += bytes.size();
      more = bytes.size() == kBlockBytes;
      if (more && reader.block % restart_blocks_ == 0) AddRestart(reader);
    }
    if (size_ < packed_.unpacked_size.value_or(0)) {
      result.damage.Update(
          reader.stream.Damaged("inflates to fewer bytes than declared"));
    }
    RETURN_IF_ERROR(PayForLaterReads(reader, budget));
    return result;
  }

 private:
  struct Block {
    Buffer buffer;
    size_t length = 0;
  };

  Reader NewReader() const {
    return {{*packed_.codec, *packed_.source, packed_.offset, packed_.length,
             reader_memory_}};
  }

  absl::Status PayFor(uint64_t bytes, const CompressedStream& stream,
                      Budget& budget) const {
    if (!packed_.unpacked_size) {
      return budget.ChargeExpansion(Expansion::kUnpacking, bytes,
                                    "decompressing the file");
    }
    if (size_ + bytes <= *packed_.unpacked_size) return absl::OkStatus();
    return stream.Damaged("inflates to more bytes than declared");
  }

  // When there are too many restart points, every second one goes.
  void AddRestart(const Reader& reader) {
    std::optional<CompressedStream> fork = reader.stream.Fork();
    if (!fork) return;
    cache_blocks_ = std::min(cache_blocks_, kSmallCacheBlocks);
    restarts_.push_back({*std::move(fork), reader.block});
    if ((restarts_.size() - 1) * reader.stream.peak_memory() <= restart_memory_)
      return;
    restart_blocks_ *= 2;
    std::erase_if(restarts_, [this](const Reader& restart) {
      return restart.block % restart_blocks_ != 0;
    });
  }

  absl::Status PayForLaterReads(const Reader& first, Budget& budget) {
    CheckedU64 bytes;
    for (const uint64_t number : cache_order_)
      bytes += cache_.at(number).buffer.size();
    if (cache_.size() < first.block) {
      const uint64_t each =
          first.stream.peak_memory() + CompressedStream::kInputBytes;
      const uint64_t fitting =
          std::clamp<uint64_t>(reader_memory_ / each, 1, kMostReaders);
      max_readers_ = restarts_.empty() ? fitting : 2;
      bytes += max_readers_ * each;
    }
    bytes += restarts_.size() * first.stream.peak_memory();
    return budget.Charge(bytes, kMemory);
  }

  // Decompresses the reader's next block into the cache, in place of the
  // oldest.
  absl::StatusOr<ByteSpan> ReadBlock(Reader& reader) const {
    if (!cache_.contains(reader.block)) {
      Buffer buffer;
      if (cache_order_.size() >= cache_blocks_) {
        buffer =
            std::move(cache_.extract(cache_order_.front()).mapped().buffer);
        cache_order_.pop_front();
      } else {
        // One byte more than is declared shows whether the stream goes on.
        const uint64_t most = packed_.unpacked_size.value_or(kBlockBytes);
        ASSIGN_OR_RETURN(buffer,
                         Buffer::Allocate(std::min(most, kBlockBytes - 1) + 1));
      }
      cache_.emplace(reader.block, Block{std::move(buffer)});
      cache_order_.push_back(reader.block);
    }
    Block& block = cache_.at(reader.block++);
    block.length = reader.stream.Read(block.buffer.bytes());
    decompressed_ += kBlockBytes;
    return Prefix(block.buffer.bytes(), block.length);
  }

  // The reader that has the least way to go to `block`.
  Reader& ReaderFor(uint64_t block) const {
    std::erase_if(readers_, [](const Reader& reader) {
      return !reader.stream.status().ok();
    });
    Reader* nearest = nullptr;
    for (Reader& reader : readers_) {
      if (reader.block <= block &&
          (nearest == nullptr || reader.block > nearest->block))
        nearest = &reader;
    }
    const auto after =
        std::ranges::upper_bound(restarts_, block, {}, &Reader::block);
    const Reader* restart =
        after == restarts_.begin() ? nullptr : &*std::prev(after);
    if (nearest != nullptr &&
        (restart == nullptr || restart->block <= nearest->block))
      return *nearest;
    if (readers_.size() >= max_readers_) readers_.pop_front();
    std::optional<CompressedStream> fork =
        restart != nullptr ? restart->stream.Fork() : std::nullopt;
    return readers_.emplace_back(fork ? Reader{*std::move(fork), restart->block}
                                      : NewReader());
  }

  absl::Status CheckStillLinear() const {
    if (!restarts_.empty() || decompressed_ / kMostPasses <= size_ + asked_)
      return absl::OkStatus();
    return Fault(rules::kOverLimit,
                 absl::StrCat("reading the ", packed_.codec->name,
                              " stream in this order would decompress it more "
                              "than ",
                              kMostPasses,
                              " times; unpack it, or let more of it be kept "
                              "with --max-memory"));
  }

  // At least one byte, from `offset` to the end of its block.
  absl::StatusOr<ByteSpan> From(uint64_t offset) const {
    const uint64_t number = offset / kBlockBytes;
    if (const auto found = cache_.find(number);
        found != cache_.end() && found->second.length > offset % kBlockBytes) {
      const Block& block = found->second;
      return DropPrefix(Prefix(block.buffer.bytes(), block.length),
                        offset % kBlockBytes);
    }
    RETURN_IF_ERROR(CheckStillLinear());
    Reader& reader = ReaderFor(number);
    ByteSpan bytes;
    while (reader.block <= number) {
      RETURN_IF_ERROR(reader.stream.status());
      ASSIGN_OR_RETURN(bytes, ReadBlock(reader));
    }
    bytes = DropPrefix(bytes, offset % kBlockBytes);
    if (!bytes.empty()) return bytes;
    RETURN_IF_ERROR(reader.stream.status());
    return Fault(rules::kTruncated, "the file changed after it was opened");
  }

  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override {
    RETURN_IF_ERROR(ChargeWork(out.size() + kWorkPerRead));
    return ResultWithLock(mutex_, [&] { return Copy(offset, out); });
  }

  absl::Status Copy(uint64_t offset, MutableByteSpan out) const {
    asked_ += out.size();
    while (!out.empty()) {
      ASSIGN_OR_RETURN(ByteSpan bytes, From(offset));
      bytes = Prefix(bytes, out.size());
      std::ranges::copy(bytes, out.begin());
      out = DropPrefix(out, bytes.size());
      offset += bytes.size();
    }
    return absl::OkStatus();
  }

  const Packed packed_;
  const uint64_t reader_memory_;
  const uint64_t restart_memory_;
  uint64_t cache_blocks_;
  uint64_t size_ = 0;
  uint64_t max_readers_ = 1;
  uint64_t restart_blocks_ = kSmallCacheBlocks;
  std::vector<Reader> restarts_;

  mutable std::mutex mutex_;
  mutable std::deque<Reader> readers_;
  mutable SharedMap<uint64_t, Block> cache_;
  mutable std::deque<uint64_t> cache_order_;
  mutable uint64_t decompressed_ = 0;
  mutable uint64_t asked_ = 0;
};

}  // namespace

absl::StatusOr<UnpackedBytes> Unpack(Packed packed, Budget& budget) {
  auto source =
      std::make_shared<UnpackedSource>(std::move(packed), budget.unspent());
  ASSIGN_OR_RETURN(UnpackedBytes result, source->FirstPass(budget));
  result.source = std::move(source);
  return result;
}

}  // namespace tensorgate
