#ifndef TENSORGATE_VALIDATORS_FLAX_CONTENTS_H_
#define TENSORGATE_VALIDATORS_FLAX_CONTENTS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "base/arena.h"
#include "base/scan_context.h"
#include "parsers/flax/tree.h"
#include "tensorgate/dtype.h"

namespace tensorgate::flax {

struct NamedArray {
  std::string_view name;
  uint64_t declared_at = 0;
  // An error makes the array unreadable.
  absl::StatusOr<DType> dtype;
  Shape shape;
  // Their data, end to end, is the array's.
  absl::InlinedVector<const Array*, 1> chunks;
};

// A subtree that has no array in it.
struct NamedValue {
  std::string_view name;
  const Node* node = nullptr;
};

struct Contents {
  std::vector<NamedArray> arrays;
  std::vector<NamedValue> values;
};

// Judges a tree, and names its leaves by their dotted paths, which are kept in
// `arena`. It fails only over a limit; other faults become findings.
absl::StatusOr<Contents> ValidateTree(const Node& root, Arena& arena,
                                      const ScanContext& scan);

// A map's key as a step of a path.
std::string KeyText(const Node& key);

}  // namespace tensorgate::flax

#endif  // TENSORGATE_VALIDATORS_FLAX_CONTENTS_H_
