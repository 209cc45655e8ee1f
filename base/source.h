#ifndef TENSORGATE_BASE_SOURCE_H_
#define TENSORGATE_BASE_SOURCE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// What the file system says of a file. Every write and every rename moves the
// time of the last change, which no program can set back.
struct FileStamp {
  uint64_t device;
  uint64_t inode;
  int64_t size;
  std::pair<int64_t, int64_t> modified;
  std::pair<int64_t, int64_t> changed;

  // The same under every name of a file.
  using Identity = std::pair<uint64_t, uint64_t>;
  Identity identity() const { return {device, inode}; }

  bool operator==(const FileStamp&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const FileStamp& stamp) {
    return Hash::combine(std::move(hash), stamp.identity());
  }
};

struct ByteRange {
  uint64_t offset;
  uint64_t length;
};

// Bytes that can be read at any offset, from many threads at once.
class Source {
 public:
  virtual ~Source() = default;

  // The size when the source was opened.
  virtual uint64_t size() const = 0;

  // Fills `out` or fails. A file that has shrunk since is `truncated`.
  absl::Status ReadAt(uint64_t offset, MutableByteSpan out) const;

  // As many of the bytes from `offset` on as there are and `buffer` takes.
  absl::StatusOr<ByteSpan> ReadUpTo(uint64_t offset,
                                    MutableByteSpan buffer) const;

  // Reads a range into memory that `arena` owns and `budget` pays for.
  absl::StatusOr<ByteSpan> Fetch(uint64_t offset, uint64_t length, Arena& arena,
                                 Budget& budget, std::string_view what) const;

  // The same for all of a text that is parsed at once, within max_header_bytes.
  absl::StatusOr<ByteSpan> FetchText(Arena& arena, Budget& budget,
                                     std::string_view what) const;

  // A copy-on-write view of a range within size(), if the source can make one.
  virtual std::optional<Buffer> Map(uint64_t /*offset*/,
                                    uint64_t /*length*/) const {
    return std::nullopt;
  }

  // As it is now. Empty unless the source is all of a file on disk.
  virtual std::optional<FileStamp> Stamp() const { return std::nullopt; }

  // Whether a read may wait for a network, so that Prefetch() is worth it.
  virtual bool is_remote() const { return false; }
  // A hint that these ranges, at rising offsets, are about to be read.
  virtual void Prefetch(std::span<const ByteRange> /*ranges*/) const {}

 private:
  // The range is within size() and not empty. A source that does more than
  // pass the read on charges it as work (work.h).
  virtual absl::Status ReadRange(uint64_t offset,
                                 MutableByteSpan out) const = 0;
};

class MemorySource final : public Source {
 public:
  // `bytes` must outlive the source unless `owner` keeps them alive.
  explicit MemorySource(ByteSpan bytes,
                        std::shared_ptr<const void> owner = nullptr)
      : bytes_(bytes), owner_(std::move(owner)) {}

  static std::shared_ptr<const Source> Owning(Buffer buffer);

  uint64_t size() const override { return bytes_.size(); }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override;

  ByteSpan bytes_;
  std::shared_ptr<const void> owner_;
};

// The base of a source that only watches the reads of another.
class WrappedSource : public Source {
 public:
  explicit WrappedSource(std::shared_ptr<const Source> inner)
      : inner_(std::move(inner)) {}

  uint64_t size() const final { return inner_->size(); }
  std::optional<Buffer> Map(uint64_t offset, uint64_t length) const final {
    return inner_->Map(offset, length);
  }
  std::optional<FileStamp> Stamp() const final { return inner_->Stamp(); }
  bool is_remote() const final { return inner_->is_remote(); }
  void Prefetch(std::span<const ByteRange> ranges) const final {
    inner_->Prefetch(ranges);
  }

 protected:
  const Source& inner() const { return *inner_; }

 private:
  std::shared_ptr<const Source> inner_;
};

// A range of another source.
class SliceSource final : public Source {
 public:
  // Reads fail where the range lies outside `whole`.
  SliceSource(std::shared_ptr<const Source> whole, uint64_t offset,
              uint64_t size)
      : whole_(std::move(whole)), offset_(offset), size_(size) {}

  uint64_t size() const override { return size_; }
  std::optional<Buffer> Map(uint64_t offset, uint64_t length) const override;
  bool is_remote() const override { return whole_->is_remote(); }
  void Prefetch(std::span<const ByteRange> ranges) const override;

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override;

  std::shared_ptr<const Source> whole_;
  uint64_t offset_;
  uint64_t size_;
};

// Bytes that can only be read in order, such as the output of a decompressor.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Fills `out` with the next bytes or fails.
  virtual absl::Status Read(MutableByteSpan out) = 0;
  // Called after the last declared byte; fails if the stream does not end
  // there.
  virtual absl::Status Finish() { return absl::OkStatus(); }
};

// The bytes of a source from `offset` on.
class RangeStream final : public ByteStream {
 public:
  RangeStream(const Source& source, uint64_t offset)
      : source_(source), offset_(offset) {}

  absl::Status Read(MutableByteSpan out) override {
    return source_.ReadAt(std::exchange(offset_, offset_ + out.size()), out);
  }

 private:
  const Source& source_;
  uint64_t offset_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_SOURCE_H_
