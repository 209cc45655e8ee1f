#ifndef TENSORGATE_PARSERS_SAFETENSORS_HEADER_H_
#define TENSORGATE_PARSERS_SAFETENSORS_HEADER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/cursor.h"
#include "base/huge_pages.h"
#include "base/layout.h"

namespace tensorgate::safetensors {

// The header's length, a little-endian u64, comes before it.
inline constexpr uint64_t kHeaderOffset = 8;
inline constexpr std::string_view kMetadataKey = "__metadata__";

struct Entry {
  std::string_view name;
  uint64_t declared_at = 0;
  std::string_view dtype;
  Shape shape;
  // From the end of the header.
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct Field {
  std::string_view key;
  std::string_view value;
  uint64_t declared_at = 0;
};

struct Header {
  LargeVector<Entry> entries;
  std::vector<Field> metadata;
  // Fields of entries that the format does not define; `value` is the tensor.
  std::vector<Field> unknown_fields;
};

// Parses the JSON of a header, which is all of `in`. Strings point into `in` or
// `arena`. Everything is a claim: names may repeat and ranges may be anything.
absl::StatusOr<Header> ParseHeader(Cursor in, Arena& arena, Budget& budget);

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_PARSERS_SAFETENSORS_HEADER_H_
