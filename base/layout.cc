#include "base/layout.h"

#include <algorithm>

#include "base/checked.h"

namespace tensorgate {

Shape RowMajorStrides(const Shape& shape) {
  Shape strides(shape.size());
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

bool IsContiguous(const Layout& layout) {
  if (layout.strides.empty() || std::ranges::count(layout.shape, 0) > 0)
    return true;
  const Shape row_major = RowMajorStrides(layout.shape);
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] != 1 && layout.strides[axis] != row_major[axis])
      return false;
  }
  return true;
}

std::optional<uint64_t> ExtentBytes(const Layout& layout) {
  const std::optional<uint64_t> elements = Product(layout.shape).ToOptional();
  if (!elements) return std::nullopt;
  if (!layout.strides.empty() && layout.strides.size() != layout.shape.size())
    return std::nullopt;
  if (IsContiguous(layout)) return ByteLength(layout.dtype, *elements);
  const DTypeInfo& info = Info(layout.dtype);
  if (info.block_elements != 1) return std::nullopt;
  CheckedU64 extent = 1;
  for (size_t axis = 0; axis < layout.shape.size(); ++axis) {
    extent += CheckedU64(layout.shape[axis] - 1) * layout.strides[axis];
  }
  return (extent * info.block_bytes).ToOptional();
}

}  // namespace tensorgate
