// NumPy arrays that are several tensors: one of records gives a strided view
// for each field, and a masked one its data and its mask.
#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "objects/numpy_values.h"
#include "objects/tensor_maker.h"

namespace tensorgate::objects {
namespace {

using pickle::RecordField;

// In units of the array's items.
Shape StridesOf(Shape shape, bool fortran_order) {
  if (fortran_order) std::ranges::reverse(shape);
  Shape strides = RowMajorStrides(shape);
  if (fortran_order) std::ranges::reverse(strides);
  return strides;
}

bool IsNumeric(const pickle::ArrayDType* type) {
  return type != nullptr && type->descr.dtype != DType::kUnknown;
}

}  // namespace

absl::StatusOr<bool> TensorMaker::AddFields(std::string_view name, Ref ref) {
  const pickle::Meanings& meanings = checkpoint_.meanings();
  const pickle::Graph& graph = checkpoint_.graph();
  if (meanings.KindOf(ref).family == pickle::Family::kMaskedArray) {
    // (version, shape, dtype, is Fortran order, data, mask, fill value)
    const std::span<const Ref> state =
        graph.Items(graph.calls[ref.index()].state);
    static constexpr pickle::ArrayDType kMask = {
        'b', {.dtype = DType::kBool, .item_bytes = 1}};
    const pickle::ArrayDType* type = meanings.DTypeOf(ItemAt(state, 2));
    if (!IsNumeric(type)) return false;
    ArrayParts parts{.shape = state[1],
                     .fortran_order = graph.Int(ItemAt(state, 3)) != 0,
                     .data = ItemAt(state, 4)};
    RETURN_IF_ERROR(
        AddField(name, parts, type->descr.item_bytes, {"data", type}));
    parts.data = ItemAt(state, 5);
    RETURN_IF_ERROR(AddField(name, parts, 1, {"mask", &kMask}));
    return true;
  }
  const std::optional<ArrayParts> parts = FindArrayParts(checkpoint_, ref);
  if (!parts || !parts->axis_order.is(Kind::kNone)) return false;
  const std::vector<RecordField> fields = FindFields(meanings, parts->dtype);
  if (fields.empty()) return false;
  const uint64_t item_bytes = meanings.DTypeOf(parts->dtype)->descr.item_bytes;
  const auto is_view = [&](const RecordField& field) {
    return IsNumeric(field.type) &&
           item_bytes % field.type->descr.item_bytes == 0;
  };
  if (!std::ranges::all_of(fields, is_view)) return false;
  for (const RecordField& field : fields)
    RETURN_IF_ERROR(AddField(name, *parts, item_bytes, field));
  return true;
}

absl::Status TensorMaker::AddField(std::string_view name,
                                   const ArrayParts& parts, uint64_t item_bytes,
                                   const RecordField& field) {
  TensorClaim claim;
  ASSIGN_OR_RETURN(claim.name,
                   model_.arena().Copy(absl::StrCat(name, ".", field.name),
                                       model_.budget()));
  const auto describe = [&]() -> absl::Status {
    Shape shape;
    RETURN_IF_ERROR(
        ReadShape(checkpoint_, parts.shape, "shape", model_.budget(), shape));
    // The whole array must fill its bytes.
    claim.layout = {.dtype = DType::kU8, .shape = shape};
    claim.layout.shape.push_back(item_bytes);
    RETURN_IF_ERROR(DescribeArray({.bytes = parts.data}, claim));
    const NpyDescr& descr = field.type->descr;
    Layout& layout = claim.layout = {
        .dtype = descr.dtype, .big_endian = descr.big_endian, .shape = shape};
    layout.shape.insert(layout.shape.end(), field.shape.begin(),
                        field.shape.end());
    if (std::ranges::count(layout.shape, 0) > 0) return absl::OkStatus();
    layout.byte_offset = field.offset;
    for (const uint64_t stride : StridesOf(shape, parts.fortran_order))
      layout.strides.push_back(stride * (item_bytes / descr.item_bytes));
    for (const uint64_t stride : RowMajorStrides(field.shape))
      layout.strides.push_back(stride);
    return absl::OkStatus();
  };
  claim.unreadable = describe();
  return model_.AddHeldTensor(std::move(claim), /*listed=*/true).status();
}

}  // namespace tensorgate::objects
