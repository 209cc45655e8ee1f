#include "containers/zip_late_crc.h"

#include "base/ambient.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "containers/zip_data.h"

namespace tensorgate {

void LateVerifiedMember::Arm(const ZipMember& member, unsigned threads) {
  name_ = member.name;
  member_ = member;
  member_.name = name_;
  member_.unicode_name = {};
  threads_ = threads;
  is_due_ = true;
}

absl::Status LateVerifiedMember::Verify() const {
  if (!is_due_) return absl::OkStatus();
  return ResultWithLock(mutex_, [this] {
    absl::Status status = damage_;
    if (!is_due_ || !status.ok()) return status;
    EarnWork(size() * kWorkPerDecodedByte);
    // The tensors are read next, so a remote source should not fetch them anew.
    KeepingBytes(
        true, [&] { status = VerifyStoredData(*bytes_, member_, threads_); });
    // A read that failed or was cancelled may succeed the next time.
    if (RuleOf(status) == &rules::kBadCrc) damage_ = status;
    is_due_ = !status.ok();
    return status;
  });
}

std::optional<Buffer> LateVerifiedMember::Map(uint64_t offset,
                                              uint64_t length) const {
  // The copying read that follows a failure reports it.
  return Verify().ok() ? bytes_->Map(offset, length) : std::nullopt;
}

absl::Status LateVerifiedMember::ReadRange(uint64_t offset,
                                           MutableByteSpan out) const {
  RETURN_IF_ERROR(Verify());
  return bytes_->ReadAt(offset, out);
}

}  // namespace tensorgate
