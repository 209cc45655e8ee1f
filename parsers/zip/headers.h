// The records that describe one ZIP member. Names point into the cursor's span.
#ifndef TENSORGATE_PARSERS_ZIP_HEADERS_H_
#define TENSORGATE_PARSERS_ZIP_HEADERS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/cursor.h"

namespace tensorgate {

inline constexpr uint16_t kZipStored = 0;
inline constexpr uint16_t kZipDeflated = 8;

inline constexpr uint16_t kZipDescriptorFlag = 1 << 3;
inline constexpr uint16_t kZipPatchFlag = 1 << 5;
inline constexpr uint16_t kZipUtf8Flag = 1 << 11;
// Classic, strong, and of the directory.
inline constexpr uint16_t kZipEncryptionFlags = 1 | 1 << 6 | 1 << 13;

inline constexpr uint64_t kZipLocalHeaderBytes = 30;
inline constexpr uint64_t kZipCentralHeaderBytes = 46;
inline constexpr uint64_t kZipLongestDescriptor = 24;

// What both headers of a member say, with ZIP64 placeholders resolved.
struct ZipHeader {
  std::string_view name;
  uint64_t size = 0;
  uint64_t compressed_size = 0;
  uint32_t crc = 0;
  uint16_t flags = 0;
  uint16_t method = 0;
};

struct ZipCentralHeader : ZipHeader {
  // From Info-ZIP's Unicode Path field, which Python prefers and PyTorch
  // ignores. Empty if there is none for this name.
  std::string_view unicode_name;
  uint64_t header_offset = 0;
  bool has_folder_attribute = false;
  // By its Unix mode. Its data is then the link's target.
  bool is_link = false;
};

absl::StatusOr<ZipCentralHeader> ParseZipCentralHeader(Cursor& in);

// Leaves `in` at the member's data.
absl::StatusOr<ZipHeader> ParseZipLocalHeader(Cursor& in);

// A data descriptor has four forms and does not say which. Returns the length
// of the longest that repeats the CRC and sizes of `expected`, if any does.
std::optional<uint64_t> MatchZipDescriptor(const Cursor& in,
                                           const ZipHeader& expected);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_ZIP_HEADERS_H_
