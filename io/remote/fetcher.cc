#include "io/remote/fetcher.h"

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "base/rules/remote.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "base/work.h"
#include "tensorgate/text.h"

namespace tensorgate {

absl::Status Fetcher::Read(const std::string& path, uint64_t offset,
                           MutableByteSpan out) {
  RETURN_IF_ERROR(CheckNotCancelled());
  ++requests_;
  RETURN_IF_ERROR(transport_->Read(path, offset, out));
  bytes_fetched_ += out.size();
  return absl::OkStatus();
}

absl::Status TransportFault(const absl::Status& status,
                            std::string_view action) {
  // The message may repeat what a server said.
  constexpr size_t kLongest = 1000;
  if (status.ok()) return status;
  RETURN_IF_ERROR(CheckNotCancelled());
  return Fault(
      absl::IsAborted(status) ? rules::kFileChanged : rules::kFetchFailed,
      absl::StrCat(action, ": ", Escape(Prefix(status.message(), kLongest))));
}

}  // namespace tensorgate
