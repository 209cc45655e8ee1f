#include "validators/export/payload.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/dtype.h"
#include "tensorgate/text.h"

namespace tensorgate::torch_export {
namespace {

// ScalarType in schema.py, whose numbers are not those of the rest of torch.
struct ScalarType {
  int64_t code;
  DType dtype;
  uint64_t bytes;
};

constexpr ScalarType kScalarTypes[] = {
    {1, DType::kU8, 1},          {2, DType::kI8, 1},
    {3, DType::kI16, 2},         {4, DType::kI32, 4},
    {5, DType::kI64, 8},         {6, DType::kF16, 2},
    {7, DType::kF32, 4},         {8, DType::kF64, 8},
    {10, DType::kC64, 8},        {11, DType::kC128, 16},
    {12, DType::kBool, 1},       {13, DType::kBF16, 2},
    {28, DType::kU16, 2},        {29, DType::kF8E4M3, 1},
    {30, DType::kF8E5M2, 1},     {31, DType::kF8E4M3Fnuz, 1},
    {32, DType::kF8E5M2Fnuz, 1},
};
constexpr int64_t kStrided = 7;

absl::StatusOr<uint64_t> ReadSize(const JsonNode& size) {
  const JsonNode& number = size.At("as_int");
  if (number.kind == JsonNode::Kind::kInteger && number.integer >= 0)
    return number.integer;
  return Fault(rules::kTorchTensor,
               "a size, stride or offset is negative, symbolic or too large");
}

absl::Status ReadSizes(const JsonNode& sizes, Shape& out) {
  for (const JsonNode& size : sizes.items) {
    ASSIGN_OR_RETURN(out.emplace_back(), ReadSize(size));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsPayloadName(std::string_view name) {
  return std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.';
  });
}

absl::Status ReadLayout(const JsonNode& meta, Layout& layout) {
  if (meta.kind == JsonNode::Kind::kNull)
    return Fault(rules::kTorchTensor, "it has no tensor_meta");
  RETURN_IF_ERROR(ReadSizes(meta.At("sizes"), layout.shape));
  const JsonNode& code = meta.At("dtype");
  const ScalarType* const type =
      std::ranges::find(kScalarTypes, code.integer, &ScalarType::code);
  if (type == std::end(kScalarTypes)) {
    return Fault(
        rules::kTorchFeature,
        absl::StrCat("the element type ", Quote(code.text), " is not known"));
  }
  layout.dtype = type->dtype;
  if (meta.At("layout").integer != kStrided)
    return Fault(rules::kTorchFeature, "its layout is not the strided one");
  if (meta.At("strides").items.size() != layout.shape.size())
    return Fault(rules::kTorchTensor, "it has not one stride for each axis");
  RETURN_IF_ERROR(ReadSizes(meta.At("strides"), layout.strides));
  ASSIGN_OR_RETURN(const uint64_t offset, ReadSize(meta.At("storage_offset")));
  layout.byte_offset = (CheckedU64(offset) * type->bytes).Saturated();
  if (Before(meta.At("device").At("type").text, ':') == "meta") {
    return Fault(rules::kTorchFeature,
                 "its device is meta, so torch would drop its data");
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::torch_export
