// Finds the type, the shape and the place of each array, and checks that they
// agree. A loader sizes its buffer by the shape, so an array with fewer numbers
// would let it read what lies behind them.
#include "validators/coreml/array.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/rules/coreml.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/coreml/layer_shapes.h"
#include "validators/layout.h"

namespace tensorgate::coreml {
namespace {

using enum DType;

// A DataType of MIL.proto.
struct ValueType {
  uint64_t code;
  DType dtype;
  // The member of TensorValue that holds it, if any other than `bytes`.
  std::string_view field;
  // What a weight file calls it. Zero if it cannot be in one.
  uint32_t blob_type = 0;
  uint8_t packed_bits = 0;
};

constexpr ValueType kValueTypes[] = {
    {1, kBool, "bools"},     {2, kString, "strings"}, {10, kF16, "", 1},
    {11, kF32, "floats", 2}, {12, kF64, "doubles"},   {13, kBF16, "", 5},
    {21, kI8, "ints", 4},    {22, kI16, "ints", 6},   {23, kI32, "ints", 14},
    {24, kI64, "longInts"},  {25, kI8, "", 8, 4},     {31, kU8, "ints", 3},
    {32, kU16, "ints", 7},   {33, kU32, "ints", 15},  {34, kU64, "longInts"},
    {35, kU8, "", 11, 4},    {36, kU8, "", 10, 2},    {37, kU8, "", 9, 1},
    {38, kU8, "", 13, 6},    {39, kU8, "", 12, 3},    {40, kF8E4M3, "", 16},
    {41, kF8E5M2, "", 17}};

absl::Status CheckCount(const Shape& shape, uint64_t count) {
  if (Product(shape).ToOptional() == count) return absl::OkStatus();
  return Fault(rules::kByteLength,
               absl::StrCat("the shape is ", ShapeText(shape), ", but it has ",
                            Count(count, "value")));
}

// Floats that are packed into one stretch are plain elements already.
void SetNumbers(const Field* first, Array& array) {
  if (first == nullptr) return;
  array.offset = first->body_offset();
  const bool is_plain = first->spec->wire() != protobuf::WireType::kVarint &&
                        first->head_bytes != 0 &&
                        first->next_repeat() == nullptr;
  if (!is_plain) array.numbers = first;
}

absl::Status SetShape(Message tensor_type, Array& array) {
  const uint64_t rank = tensor_type.CountOf("dimensions");
  if (tensor_type.Number("rank") != rank) {
    return Fault(rules::kCoreMlStructure,
                 absl::StrCat("the rank is ", tensor_type.Number("rank"),
                              ", but it has ", Count(rank, "dimension")));
  }
  for (const Field& dimension : tensor_type.All("dimensions")) {
    const Message constant = Message(&dimension).At("constant");
    if (!constant)
      return Fault(rules::kCoreMlStructure, "a dimension has no fixed size");
    array.shape.push_back(constant.Number("size"));
  }
  return absl::OkStatus();
}

// For any other type, coremltools reads bytes as the digits of a number.
bool CanBeInBytes(const ValueType& type) {
  return type.field.empty() || type.dtype == kI8 || type.dtype == kU8 ||
         type.dtype == kU32;
}

absl::Status SetImmediate(Message tensor, const ValueType& type, Array& array) {
  const Message holder(tensor.Choice());
  const Field* values = holder.Find("values");
  const uint64_t count = holder.CountOf("values");
  if (values == nullptr) return CheckCount(array.shape, 0);
  const std::string_view field = tensor.ChoiceName();
  if (field == type.field) {
    if (type.dtype != kString) SetNumbers(values, array);
    return CheckCount(array.shape, count);
  }
  if (field == "bytes" && CanBeInBytes(type)) {
    array.offset = values->body_offset();
    return array.CheckStoredLength(count);
  }
  return Fault(rules::kCoreMlUnread,
               absl::StrCat("elements of type ", type.dtype,
                            " are in the field \"", field, "\""));
}

absl::Status DescribeValue(Message value, Array& array) {
  const Message tensor_type = value.At("type").At("tensorType");
  const uint64_t code = tensor_type.Number("dataType");
  const auto* type = std::ranges::find(kValueTypes, code, &ValueType::code);
  if (type == std::end(kValueTypes)) {
    return Fault(rules::kUnsupportedDType,
                 absl::StrCat("the element type ", code, " is unknown"));
  }
  array.dtype = type->dtype;
  array.packing.bits = type->packed_bits;
  RETURN_IF_ERROR(SetShape(tensor_type, array));
  if (const Message tensor = value.At("immediateValue").At("tensor"))
    return SetImmediate(tensor, *type, array);
  if (!value.At("blobFileValue") || type->blob_type == 0) {
    return Fault(rules::kCoreMlUnread,
                 absl::StrCat("elements of type ", type->dtype,
                              " are stored in no known way"));
  }
  array.blob = value.At("blobFileValue");
  array.blob_offset = array.blob.Number("offset");
  array.blob_type = type->blob_type;
  return absl::OkStatus();
}

// Core ML takes each stored integer for an index into the table.
absl::Status SetPacking(Message quantization, Array& array) {
  if (!quantization) return absl::OkStatus();  // A custom layer's own bytes.
  const uint64_t bits = quantization.Number("numberOfBits");
  if (bits < (array.dtype == kI8 ? 8 : 1) || bits > 8) {
    return Fault(rules::kCoreMlStructure,
                 absl::StrCat("weights of type ", array.dtype,
                              " cannot be quantized to ", Count(bits, "bit")));
  }
  if (bits < 8) array.packing = {static_cast<uint8_t>(bits), true};
  const Message table = quantization.At("lookupTableQuantization");
  const uint64_t entries = table.CountOf("floatValue");
  if (!table || entries >> bits != 0) return absl::OkStatus();
  return Fault(rules::kCoreMlStructure,
               absl::StrCat("indices of ", Count(bits, "bit"),
                            " lead into a table of ", Count(entries, "value")));
}

// Leaves the type unknown if there are no values.
absl::Status DescribeWeights(Message weights, Message layer, Array& array) {
  constexpr std::pair<std::string_view, DType> kFields[] = {
      {"floatValue", kF32},
      {"float16Value", kF16},
      {"rawValue", kU8},
      {"int8RawValue", kI8}};
  uint64_t length = 0;
  for (const auto& [field, dtype] : kFields) {
    const uint64_t count = weights.CountOf(field);
    if (count == 0) continue;
    // Which of them a loader would take is not specified.
    if (length > 0)
      return Fault(rules::kCoreMlStructure, "it has values of two types");
    array.dtype = dtype;
    length = dtype == kF32 ? count * sizeof(float) : count;
    SetNumbers(weights.Find(field), array);
  }
  if (length == 0) return absl::OkStatus();
  const uint64_t width = Info(array.dtype).block_bytes;
  if (width == 1)
    RETURN_IF_ERROR(SetPacking(weights.At("quantization"), array));
  const uint64_t bits =
      array.packing.bits != 0 ? array.packing.bits : 8 * width;
  array.shape = ShapeInLayer(layer, weights.field().spec->name)
                    .value_or(Shape{length * 8 / bits});
  return array.CheckStoredLength(length);
}

void DescribeNumbers(const Field& first, Array& array) {
  array.dtype = first.spec->type == protobuf::Type::kFloat ? kF32 : kF64;
  uint64_t count = 0;
  for (const Field* field = &first; field != nullptr;
       field = field->next_repeat())
    count += field->value;
  array.shape = {count};
  SetNumbers(&first, array);
}

}  // namespace

absl::Status Array::CheckStoredLength(uint64_t length) const {
  if (packing.bits == 0) return ValidateByteLength(dtype, shape, length);
  const CheckedU64 bits = (Product(shape) * packing.bits).RoundUp(8);
  if (bits.ToOptional() && bits.Saturated() / 8 == length)
    return absl::OkStatus();
  return Fault(rules::kByteLength,
               absl::StrCat("found ", Count(length, "data byte"), " for ",
                            ShapeText(shape), " elements of ",
                            Count(packing.bits, "bit")));
}

std::optional<Array> ValidateArray(const ArrayClaim& claim) {
  const Field& field = *claim.field;
  Array array = {.name = claim.name, .declared_at = field.offset};
  switch (claim.kind) {
    case ArrayClaim::Kind::kValue:
      array.fault = DescribeValue(Message(&field), array);
      break;
    case ArrayClaim::Kind::kWeights:
      array.fault = DescribeWeights(Message(&field), claim.layer, array);
      if (array.dtype == kUnknown) return std::nullopt;
      break;
    case ArrayClaim::Kind::kNumbers:
      DescribeNumbers(field, array);
      break;
    case ArrayClaim::Kind::kUnread:
      array.fault = Fault(rules::kCoreMlUnread,
                          absl::StrCat("tensorgate does not read the field \"",
                                       field.spec->name, "\""));
      break;
    case ArrayClaim::Kind::kUnknownFields:
      array.fault = Fault(rules::kCoreMlUnread,
                          absl::StrCat("the ", Message(&field).type(),
                                       " has an unknown field"));
      break;
  }
  return array;
}

}  // namespace tensorgate::coreml
