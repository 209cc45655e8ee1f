#ifndef TENSORGATE_PARSERS_GGUF_ENCODING_H_
#define TENSORGATE_PARSERS_GGUF_ENCODING_H_

#include <bit>
#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/cursor.h"
#include "base/status_macros.h"

namespace tensorgate {

// How one file writes its numbers and strings.
struct GgufEncoding {
  std::endian order = std::endian::little;
  // The width of counts, lengths and dimensions. It is four in version 1.
  uint64_t count_bytes = 8;

  [[gnu::always_inline]] absl::StatusOr<uint64_t> ReadCount(
      Cursor& in, std::string_view what) const {
    if (count_bytes == 8) [[likely]]
      return in.Read<uint64_t>(what, order);
    return in.Read<uint32_t>(what, order);
  }

  [[gnu::always_inline]] absl::StatusOr<std::string_view> ReadString(
      Cursor& in, std::string_view what) const {
    ASSIGN_OR_RETURN(const uint64_t length, ReadCount(in, what));
    return in.ReadString(length, what);
  }
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_ENCODING_H_
