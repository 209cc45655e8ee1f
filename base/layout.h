#ifndef TENSORGATE_BASE_LAYOUT_H_
#define TENSORGATE_BASE_LAYOUT_H_

#include <bit>
#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "tensorgate/dtype.h"

namespace tensorgate {

// A shape of up to this rank takes no memory of its own.
inline constexpr size_t kInlineRank = 4;
using Shape = absl::InlinedVector<uint64_t, kInlineRank>;

// How a tensor lies in its storage: the one description that every format
// yields. A claim until ValidateLayout accepts it.
struct Layout {
  DType dtype = DType::kUnknown;
  bool big_endian = false;
  // PyTorch's lazy flags, applied when reading.
  bool negated = false;
  bool conjugated = false;
  // Of the first element, from the start of the storage.
  uint64_t byte_offset = 0;
  Shape shape;
  // In elements. Empty means row-major.
  Shape strides;
};

// The strides of a row-major array, for a shape whose product fits.
Shape RowMajorStrides(const Shape& shape);

// Whether the elements lie in row-major order with nothing between them. The
// stride of an axis of length one does not count.
bool IsContiguous(const Layout& layout);

// The bytes from the first element to the end of the last. Empty on overflow,
// for an opaque type, and for strides that do not fit the shape or the type.
std::optional<uint64_t> ExtentBytes(const Layout& layout);

}  // namespace tensorgate

#endif  // TENSORGATE_BASE_LAYOUT_H_
