// Lets a model in a ZIP archive open without reading its weights through.
#ifndef TENSORGATE_CONTAINERS_ZIP_LATE_CRC_H_
#define TENSORGATE_CONTAINERS_ZIP_LATE_CRC_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/source.h"
#include "parsers/zip/directory.h"

namespace tensorgate {

// A smaller member is verified at once. It may be an index or a configuration.
inline constexpr uint64_t kLateVerifiedBytes = 1 << 20;

// The bytes of a stored member. Once it is armed, it gives none of them before
// all have matched the member's CRC.
class LateVerifiedMember final : public Source {
 public:
  explicit LateVerifiedMember(std::shared_ptr<const Source> bytes)
      : bytes_(std::move(bytes)) {}

  // Call it at most once, while no other thread reads.
  void Arm(const ZipMember& member, unsigned threads);

  uint64_t size() const override { return bytes_->size(); }
  std::optional<Buffer> Map(uint64_t offset, uint64_t length) const override;
  bool is_remote() const override { return bytes_->is_remote(); }
  void Prefetch(std::span<const ByteRange> ranges) const override {
    bytes_->Prefetch(ranges);
  }

 private:
  absl::Status ReadRange(uint64_t offset, MutableByteSpan out) const override;
  absl::Status Verify() const;

  const std::shared_ptr<const Source> bytes_;
  // The member's own name points into memory that does not last.
  std::string name_;
  ZipMember member_;
  unsigned threads_ = 1;
  mutable std::atomic<bool> is_due_ = false;
  mutable std::mutex mutex_;
  mutable absl::Status damage_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_CONTAINERS_ZIP_LATE_CRC_H_
