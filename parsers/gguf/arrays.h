// The arrays in one file's metadata. Their elements stay as the file encodes
// them, and nesting is by index, so no depth can exhaust the stack.
#ifndef TENSORGATE_PARSERS_GGUF_ARRAYS_H_
#define TENSORGATE_PARSERS_GGUF_ARRAYS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/record_reader.h"
#include "parsers/gguf/encoding.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

struct GgufArray {
  GgufType element_type;
  uint64_t count = 0;
  // The elements, if they have a fixed size.
  ByteSpan bytes;
  // For strings, the index of the first run in GgufArrays::runs. For arrays,
  // the index of the first element in GgufArrays::children.
  size_t first = 0;
};

// Up to kStrings strings with their lengths. Finding one string walks one run,
// and a vocabulary's index takes less than a byte a token.
struct GgufStringRun {
  static constexpr uint64_t kStrings = 32;

  ByteSpan bytes;
  // Whether every string is shorter than 128 bytes. The lengths then read as
  // ASCII, so one UTF-8 check of the whole run covers all its strings.
  bool ascii_lengths = false;
};

struct GgufArrays {
  GgufEncoding encoding;
  // Each array is followed by those nested in it.
  std::vector<GgufArray> all;
  std::vector<GgufStringRun> runs;
  // Indexes into `all`.
  std::vector<size_t> children;

  // Every array in `value`, itself included, however deeply nested.
  std::span<const GgufArray> Within(const GgufValue& value) const;
  // The runs of an array of strings.
  std::span<const GgufStringRun> RunsOf(const GgufArray& array) const;
  // Calls `visit(std::string_view)` for each string of a run.
  template <typename Visit>
  void ForEachString(const GgufStringRun& run, Visit visit) const {
    for (Cursor in(run.bytes); !in.at_end();) {
      const absl::StatusOr<std::string_view> text =
          encoding.ReadString(in, "a string");
      if (!text.ok()) return;
      visit(*text);
    }
  }
};

// Reads a value type. Fails with `gguf-value-type` on an unknown one.
absl::StatusOr<GgufType> ParseGgufType(Cursor& in,
                                       const GgufEncoding& encoding);

// Parses an array, from its element type on, into `arrays`, and returns its
// index. The reader's arena must outlive them. A failure adds no array.
absl::StatusOr<size_t> ParseGgufArray(RecordReader& reader, Budget& budget,
                                      GgufArrays& arrays);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_ARRAYS_H_
