// TAR headers, read as Python's tarfile reads them, since torch.load uses it.
#ifndef TENSORGATE_PARSERS_TAR_HEADER_H_
#define TENSORGATE_PARSERS_TAR_HEADER_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/cursor.h"
#include "base/slice.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

inline constexpr uint64_t kTarBlockBytes = 512;

enum class TarKind : uint8_t {
  kFile,  // Unknown types too.
  kFolder,
  kLink,
  kDevice,  // Pipes too.
  kSparse,
  // These describe the header that follows them.
  kLongName,
  kLongLink,
  kPax,
  kGlobalPax,
};

struct TarHeader {
  TarKind kind = TarKind::kFile;
  // A folder only by the old convention of a file whose name ends in a slash.
  bool folder_by_name = false;
  // Whether it has the mark of POSIX, without which GNU tar reads no prefix.
  bool is_posix = false;
  // Whether the size and the checksum are spelled as every reader takes them.
  bool has_plain_numbers = false;
  // These point into the cursor's span.
  std::string_view prefix;
  std::string_view name;
  uint64_t size = 0;
};

// What a PAX header changes about the members that it applies to.
struct TarOverrides {
  std::optional<std::string_view> name;
  std::optional<uint64_t> size;
  bool sparse = false;
  // Whether text goes on in the padding, where only tarfile reads it.
  bool spills = false;
};

// Whether `head` starts with a block whose checksum is right, which is all that
// tarfile asks of a TAR archive: it never looks for "ustar".
bool HasTarChecksum(ByteSpan head);

// Whether tarfile finds no more than one empty file, because the first header
// has no size, type or prefix, and no header follows it. `head` is at least the
// first two blocks, or the whole file.
bool IsTarOfOneEmptyFile(ByteSpan head);

absl::StatusOr<TarHeader> ParseTarHeader(Cursor& in);

// Applies the records "LENGTH KEY=VALUE\n" of a PAX header on top of `base`.
// `in` covers its whole blocks, because tarfile reads on into the padding.
absl::StatusOr<TarOverrides> ParsePaxRecords(Cursor in, TarOverrides base);

// `text` up to its first NUL.
inline std::string_view UntilNul(std::string_view text) {
  return Prefix(text, text.find('\0'));
}

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_TAR_HEADER_H_
