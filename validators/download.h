// Recognizes what a failed download leaves under a model's name.
#ifndef TENSORGATE_VALIDATORS_DOWNLOAD_H_
#define TENSORGATE_VALIDATORS_DOWNLOAD_H_

#include <cstdint>

#include "absl/status/status.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// How much of a file's start the checks below need.
inline constexpr uint64_t kDownloadHeadBytes = 4 << 10;

// `head` is the start of a file of `size` bytes. Fails for an empty file, a Git
// LFS pointer, a web page and a run of zeros, which no format starts like.
absl::Status CheckNotFailedDownload(ByteSpan head, uint64_t size);

// The same for a vocabulary or a template, which may well start with a tag.
absl::Status CheckNotFailedTextDownload(ByteSpan head, uint64_t size);

// For a file that no format claimed: fails if it is all a short message.
absl::Status CheckNotErrorText(ByteSpan head, uint64_t size);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_DOWNLOAD_H_
