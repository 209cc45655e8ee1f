#ifndef TENSORGATE_PARSERS_GGUF_GGUF_H_
#define TENSORGATE_PARSERS_GGUF_GGUF_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/slice.h"
#include "base/source.h"
#include "parsers/gguf/arrays.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

inline constexpr std::string_view kGgufMagic = "GGUF";

// What one file claims. The header's alignment and data offset follow from the
// metadata, and are left to the validators.
struct GgufFile {
  GgufHeader header;
  std::vector<GgufEntry> metadata;
  std::vector<GgufTensorInfo> tensors;
  // The end of the last tensor record.
  uint64_t table_end = 0;
  uint64_t size = 0;
  // On the heap because every value points to it.
  std::unique_ptr<GgufArrays> arrays = std::make_unique<GgufArrays>();
};

// Parses everything before the tensor data, in versions 1 to 3 and either byte
// order. `source` may hold any bytes. Text in `file` points into `arena`. After
// a failure, `file` has the records that came before it.
absl::Status ParseGguf(const Source& source, Arena& arena, Budget& budget,
                       GgufFile& file);

// A key or name as ggml sees it, which compares C strings.
inline std::string_view BeforeNul(std::string_view text) {
  return Before(text, '\0');
}

// The first entry that ggml would take for `key`; null if there is none.
const GgufEntry* FindGgufEntry(std::span<const GgufEntry> metadata,
                               std::string_view key);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_GGUF_H_
