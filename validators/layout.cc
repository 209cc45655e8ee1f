#include "validators/layout.h"

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

absl::StatusOr<uint64_t> DenseLength(DType dtype, const Shape& shape) {
  if (Info(dtype).kind == DTypeKind::kOpaque) {
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("elements of type ", dtype, " cannot be read"));
  }
  const std::optional<uint64_t> elements = Product(shape).ToOptional();
  const std::optional<uint64_t> bytes =
      elements ? ByteLength(dtype, *elements) : std::nullopt;
  if (bytes) return *bytes;
  return Fault(rules::kShapeOverflow,
               absl::StrCat("the size of ", dtype, " ", ShapeText(shape),
                            " overflows 64 bits"));
}

}  // namespace

absl::Status ValidateLayout(const Layout& layout, uint64_t storage_length) {
  ASSIGN_OR_RETURN(const uint64_t dense,
                   DenseLength(layout.dtype, layout.shape));
  if (!layout.strides.empty() && layout.strides.size() != layout.shape.size()) {
    return Fault(rules::kViewBounds,
                 absl::StrCat("the view of its storage has ",
                              Count(layout.shape.size(), "dimension"), " and ",
                              Count(layout.strides.size(), "stride")));
  }
  // Elements that share a byte or a block cannot be moved or negated one by
  // one.
  if (Info(layout.dtype).block_elements > 1 &&
      (layout.negated || !IsContiguous(layout))) {
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("a strided or negated view of ", layout.dtype,
                              " cannot be read"));
  }
  const std::optional<uint64_t> extent =
      layout.strides.empty() ? dense : ExtentBytes(layout);
  if (!extent)
    return Fault(rules::kShapeOverflow,
                 "the view's extent in its storage overflows 64 bits");
  const CheckedU64 end = CheckedU64(layout.byte_offset) + *extent;
  // An empty view touches nothing, and slicing can leave it past the end.
  if (*extent == 0 || end.AtMost(storage_length)) return absl::OkStatus();
  return Fault(
      rules::kViewBounds,
      absl::StrCat("the view ends at byte ", end.Saturated(),
                   " of a storage of ", Count(storage_length, "byte")));
}

absl::Status ValidateByteLength(DType dtype, const Shape& shape,
                                uint64_t length) {
  ASSIGN_OR_RETURN(const uint64_t expected, DenseLength(dtype, shape));
  if (expected == length) return absl::OkStatus();
  return Fault(rules::kByteLength,
               absl::StrCat("expected ", expected, " data bytes for ", dtype,
                            " ", ShapeText(shape), ", found ", length));
}

}  // namespace tensorgate
