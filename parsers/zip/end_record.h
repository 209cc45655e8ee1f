// The records at the end of a ZIP archive, which locate its central directory.
#ifndef TENSORGATE_PARSERS_ZIP_END_RECORD_H_
#define TENSORGATE_PARSERS_ZIP_END_RECORD_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "base/cursor.h"

namespace tensorgate {

// The ZIP64 record and its locator, which precede the classic record.
inline constexpr uint64_t kZip64EndBytes = 56 + 20;
// The end records lie within this many bytes of the file's end: those two, the
// classic record and the longest comment.
inline constexpr uint64_t kZipTailBytes = kZip64EndBytes + 22 + 65535;

// What the classic or the ZIP64 end record says of the directory.
struct ZipDirectoryClaim {
  uint64_t declared_at = 0;
  uint64_t disk = 0;
  uint64_t first_disk = 0;
  uint64_t entries_on_disk = 0;
  uint64_t entries = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
};

struct ZipEnd {
  ZipDirectoryClaim classic;
  std::optional<ZipDirectoryClaim> zip64;
  // Where the locator says that the ZIP64 record is.
  uint64_t zip64_located_at = 0;
  uint64_t comment_end = 0;
  // An earlier end record whose comment reaches the end of the file.
  std::optional<uint64_t> rival_at;

  const ZipDirectoryClaim& directory() const {
    return zip64 ? *zip64 : classic;
  }
};

// Takes the last end record, as PyTorch and Python do, and the ZIP64 records
// directly before it. `tail` is the file's last kZipTailBytes, or all of it.
// Fails with `truncated` if there is none.
absl::StatusOr<ZipEnd> ParseZipEnd(Cursor tail);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_ZIP_END_RECORD_H_
