#ifndef TENSORGATE_VALIDATORS_LAYOUT_H_
#define TENSORGATE_VALIDATORS_LAYOUT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/layout.h"

namespace tensorgate {

// A view must lie inside its storage, or a read would return other bytes.
// Fails with `shape-overflow`, `view-bounds` or `unsupported-dtype`.
absl::Status ValidateLayout(const Layout& layout, uint64_t storage_length);

// For a format that gives a dense tensor a byte range: a range shorter than its
// shape would let a loader read the next tensor. Fails with `shape-overflow` or
// `byte-length`.
absl::Status ValidateByteLength(DType dtype, const Shape& shape,
                                uint64_t length);

}  // namespace tensorgate

#endif  // TENSORGATE_VALIDATORS_LAYOUT_H_
