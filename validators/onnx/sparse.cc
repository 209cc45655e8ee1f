// Checks the indices of a SparseTensorProto. For N values, onnx/onnx.proto
// allows indices of shape [N], which are row-major positions, or [N, rank],
// which are coordinates. They must rise strictly.
//
// A loader makes the tensor dense by writing each value at its index, so an
// index outside the shape writes outside its buffer.
#include "validators/onnx/sparse.h"

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/rules/onnx.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/onnx/typed_stream.h"
#include "tensorgate/text.h"

namespace tensorgate::onnx {
namespace {

// Folds coordinates into row-major positions, which must rise.
class IndexChecker {
 public:
  explicit IndexChecker(Shape bounds) : bounds_(std::move(bounds)) {}

  absl::Status Add(int64_t coordinate) {
    if (coordinate < 0 || static_cast<uint64_t>(coordinate) >= bounds_[axis_]) {
      return Fault(rules::kOnnxSparse,
                   absl::StrCat("sparse index ", entry_, " has ", coordinate,
                                ", outside [0, ", bounds_[axis_], ")"));
    }
    position_ = position_ * bounds_[axis_] + coordinate;
    if (++axis_ < bounds_.size()) return absl::OkStatus();
    if (position_ < next_free_) {
      return Fault(rules::kOnnxSparse,
                   absl::StrCat("sparse index ", entry_,
                                " is repeated or out of order"));
    }
    next_free_ = position_ + 1;
    position_ = axis_ = 0;
    ++entry_;
    return absl::OkStatus();
  }

 private:
  Shape bounds_;  // Their product fits.
  size_t axis_ = 0;
  uint64_t position_ = 0;
  uint64_t next_free_ = 0;
  uint64_t entry_ = 0;
};

// Decodes a little-endian integer of any width. ONNX asks for I64 indices, but
// onnxruntime writes the narrowest signed type that holds them.
int64_t SignedAt(ByteSpan bytes) {
  int64_t value = ByteAt(Suffix(bytes, 1), 0) >= 0x80 ? -1 : 0;
  for (size_t index = bytes.size(); index-- > 0;)
    value = value * 256 + ByteAt(bytes, index);
  return value;
}

absl::Status ScanIndices(const DenseTensor& indices, IndexChecker checker,
                         Context& context) {
  std::shared_ptr<const Source> external;
  if (indices.file != nullptr) {
    ASSIGN_OR_RETURN(external, context.files.SourceOf(*indices.file));
  }
  const Source& source = external != nullptr ? *external : context.source;
  TypedStream decoder(context.source, *indices.proto, *indices.type);
  const size_t width = Info(indices.type->dtype).block_bytes;
  std::array<uint8_t, 16 << 10> buffer;
  for (uint64_t done = 0; done < indices.byte_length; done += buffer.size()) {
    const MutableByteSpan chunk = Prefix(buffer, indices.byte_length - done);
    RETURN_IF_ERROR(indices.encoded
                        ? decoder.Read(chunk)
                        : source.ReadAt(indices.offset + done, chunk));
    for (Cursor in(chunk); in.available() > 0;) {
      ASSIGN_OR_RETURN(const ByteSpan index, in.ReadBytes(width, "an index"));
      RETURN_IF_ERROR(checker.Add(SignedAt(index)));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ValidateSparse(const Shape& shape, const DenseTensor& values,
                            const DenseTensor* indices, Context& context) {
  if (values.shape.size() != 1) {
    return Fault(rules::kOnnxSparse,
                 absl::StrCat("the sparse values have shape ",
                              ShapeText(values.shape), ", not one axis"));
  }
  const uint64_t count = values.shape[0];
  if (indices == nullptr) {
    return count == 0
               ? absl::OkStatus()
               : Fault(rules::kOnnxSparse, "the sparse values have no indices");
  }
  const DTypeInfo& type = Info(indices->type->dtype);
  if (type.kind != DTypeKind::kSigned || type.block_elements != 1) {
    return Fault(
        rules::kOnnxSparse,
        absl::StrCat("the sparse indices have type ", type.name, ", not I64"));
  }
  if (indices->shape == Shape{count})
    return ScanIndices(*indices, IndexChecker({Product(shape).Saturated()}),
                       context);
  if (!shape.empty() && indices->shape == Shape{count, shape.size()})
    return ScanIndices(*indices, IndexChecker(shape), context);
  return Fault(rules::kOnnxSparse,
               absl::StrCat("sparse indices of shape ",
                            ShapeText(indices->shape), " do not fit ",
                            Count(count, "value"), " in ", ShapeText(shape)));
}

}  // namespace tensorgate::onnx
