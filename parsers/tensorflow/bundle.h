// The index of a checkpoint, which TensorFlow calls a tensor bundle.
#ifndef TENSORGATE_PARSERS_TENSORFLOW_BUNDLE_H_
#define TENSORGATE_PARSERS_TENSORFLOW_BUNDLE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/layout.h"
#include "base/source.h"

namespace tensorgate::tensorflow {

// The part of one axis that a slice covers.
struct Extent {
  static constexpr int64_t kWhole = -1;

  int64_t start = 0;
  int64_t length = kWhole;
};
using TensorSlice = std::vector<Extent>;

// What the index claims of one tensor, or of one slice of a tensor.
struct BundleEntry {
  std::string_view key;
  int64_t type_code = 0;
  // Empty if a size is negative.
  std::optional<Shape> shape;
  // A negative number reads as a huge one.
  uint64_t shard = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint32_t masked_crc = 0;
  // A partitioned variable has no data of its own, and an entry for each slice.
  std::vector<TensorSlice> slices;

  bool is_slice() const { return key.starts_with('\0'); }
};

struct BundleIndex {
  uint64_t shards = 0;
  int64_t endianness = 0;
  int64_t min_consumer = 0;
  // Sorted by key, and without the header.
  std::vector<BundleEntry> entries;
};

// Whether a table is a checkpoint of the first version, which holds its data.
bool IsFirstVersion(const Source& source);

// `source` may hold any bytes. The keys point into `arena`.
absl::StatusOr<BundleIndex> ParseBundleIndex(const Source& source, Arena& arena,
                                             Budget& budget);

// The key of the entry that holds a slice of the tensor `name`.
std::string SliceKey(std::string_view name, const TensorSlice& slice);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_BUNDLE_H_
