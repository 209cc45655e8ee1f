#ifndef TENSORGATE_LOADERS_ARCHIVE_ZIP_MEMBER_H_
#define TENSORGATE_LOADERS_ARCHIVE_ZIP_MEMBER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "parsers/zip/headers.h"

namespace tensorgate {

struct ZipMember : ZipCentralHeader {
  // Where its stored or deflated bytes start. Zero if they were not found.
  uint64_t data_offset = 0;
  // False if the archive was saved without checksums.
  bool has_crc = true;

  bool is_folder() const { return size == 0 && name.ends_with('/'); }
  bool deflated() const { return method == kZipDeflated; }
  // `member "name"`, for messages.
  std::string label() const;

  // Why its bytes cannot be read. Opening the archive reported the cause.
  absl::Status readable() const;
  // Fails with `bad-crc` unless `actual` is its CRC, or it has none.
  absl::Status CheckCrc(uint32_t actual) const;
};

// The bytes of a member of the archive in `source`, inflated if need be.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipMember(
    const Source& source, const ZipMember& member);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_ARCHIVE_ZIP_MEMBER_H_
