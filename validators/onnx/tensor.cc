// Checks that a TensorProto has exactly the data that its type and shape need.
// The values lie in one of three places:
//
//   raw_data        little-endian bytes
//   a typed field   float_data, int32_data and so on, as data_type.cc lists
//   external_data   a range of another file, if data_location is EXTERNAL
//
// onnx's checker (onnx/checker.cc) accepts inline data that is too long, and
// does not compare an external range with the shape. A loader that trusts the
// shape would read past a range that is too short.
#include "validators/onnx/tensor.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/common.h"
#include "base/rules/onnx.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "parsers/onnx/schema.h"
#include "parsers/protobuf/number_reader.h"
#include "tensorgate/text.h"
#include "validators/onnx/external_data.h"

namespace tensorgate::onnx {
namespace {

using protobuf::Field;

bool IsExternal(const Field& proto) {
  return proto.Integer(TensorProto::kDataLocation) == TensorProto::kExternal;
}

// Returns the one field that holds values, or null. With two, loaders would
// disagree on which counts. As in onnx's checker, an empty field is ignored.
absl::StatusOr<const Field*> FindDataField(const Field& proto) {
  const Field* found = nullptr;
  for (const uint32_t number : TensorProto::kDataFields) {
    if (proto.CountOf(number) == 0) continue;
    const Field* field = proto.Find(number);
    if (found != nullptr || IsExternal(proto)) {
      return Fault(
          rules::kOnnxTensor,
          absl::StrCat("expected one data field, found both ",
                       found != nullptr ? found->spec->name : "external_data",
                       " and ", field->spec->name));
    }
    found = field;
  }
  return found;
}

absl::Status ExpectCount(const DenseTensor& tensor, uint64_t expected,
                         uint64_t actual, std::string_view unit,
                         std::string_view where) {
  if (expected == actual) return absl::OkStatus();
  return Fault(rules::kByteLength,
               absl::StrCat("expected ", Count(expected, unit), " for ",
                            tensor.type->dtype, " ", ShapeText(tensor.shape),
                            ", found ", actual, " in ", where));
}

// int32_data and uint64_data also hold narrower types, so a value may not fit.
// onnx keeps its low bits, while other loaders refuse it or, for a bool, read
// it as true.
absl::Status WarnOfWideValues(const DenseTensor& tensor, const Field& data,
                              Place place, Context& context) {
  const uint32_t bits = tensor.type->value_bits;
  if (bits >= (data.spec->type == protobuf::Type::kUint64 ? 64 : 32))
    return absl::OkStatus();
  const int64_t limit = int64_t{1} << bits;
  protobuf::NumberReader numbers(context.source, &data);
  std::array<uint64_t, 512> batch;
  for (uint64_t left = tensor.proto->CountOf(data.spec->number); left > 0;) {
    const std::span<uint64_t> values = Prefix(batch, left);
    RETURN_IF_ERROR(numbers.Read(values));
    left -= values.size();
    const auto wide = std::ranges::find_if(values, [&](int64_t value) {
      return value < -limit / 2 || value >= limit;
    });
    if (wide == values.end()) continue;
    context.findings.Add(
        rules::kOnnxIrregular,
        absl::StrCat(data.spec->name, " holds ", static_cast<int64_t>(*wide),
                     ", which is too wide for ", tensor.type->dtype,
                     "; its low ", bits, " bits are read"),
        place);
    break;
  }
  return absl::OkStatus();
}

absl::Status LocateTyped(DenseTensor& tensor, const Field& data, Place place,
                         Context& context) {
  const DataType& type = *tensor.type;
  const uint64_t count = tensor.proto->CountOf(type.field);
  // Strings and 6-bit floats have one value for each element. For other types,
  // each value gives a fixed number of bytes.
  const bool one_each = type.value_bits == 0 || type.value_bits % 8 != 0;
  const uint64_t expected = one_each
                                ? Product(tensor.shape).Saturated()
                                : tensor.byte_length / (type.value_bits / 8);
  RETURN_IF_ERROR(
      ExpectCount(tensor, expected, count, "value", data.spec->name));
  if (type.dtype == DType::kString) return absl::OkStatus();
  // Floats that are packed in one piece are the same bytes as raw_data.
  tensor.encoded = data.spec->wire() == protobuf::WireType::kVarint ||
                   data.head_bytes == 0 || data.value != count;
  tensor.offset = data.body_offset();
  return data.spec->wire() == protobuf::WireType::kVarint
             ? WarnOfWideValues(tensor, data, place, context)
             : absl::OkStatus();
}

absl::Status LocateInline(DenseTensor& tensor, const Field* data, Place place,
                          Context& context) {
  if (data == nullptr)
    return ExpectCount(tensor, Product(tensor.shape).Saturated(), 0, "element",
                       "its data fields");
  if (data->spec->number == tensor.type->field)
    return LocateTyped(tensor, *data, place, context);
  if (data->spec->number != TensorProto::kRawData ||
      tensor.type->dtype == DType::kString) {
    return Fault(rules::kOnnxTensor,
                 absl::StrCat("values of type ", tensor.type->dtype,
                              " cannot be in ", data->spec->name));
  }
  tensor.offset = data->body_offset();
  return ExpectCount(tensor, tensor.byte_length, data->value, "byte",
                     data->spec->name);
}

absl::Status CheckExternalLength(const DenseTensor& tensor,
                                 const ExternalRange& range, Place place,
                                 Findings& findings) {
  if (tensor.type->dtype == DType::kString)
    return Fault(rules::kOnnxTensor, "strings cannot be external data");
  if (range.length)
    return ExpectCount(tensor, tensor.byte_length, *range.length, "byte",
                       "its \"length\" key");
  // Without a length, onnx/external_data_helper.py reads to the end of the
  // file.
  RETURN_IF_ERROR(CheckWithin(*range.file, range.offset, tensor.byte_length));
  if (range.file->size - range.offset != tensor.byte_length) {
    findings.Add(rules::kOnnxIrregular,
                 absl::StrCat("there is no \"length\" key and ",
                              Quote(range.file->location),
                              " goes on past the tensor, which onnx refuses; "
                              "the bytes that the shape needs are read"),
                 place);
  }
  return absl::OkStatus();
}

absl::Status LocateExternal(DenseTensor& tensor, Place place,
                            Context& context) {
  ASSIGN_OR_RETURN(const ExternalRange range,
                   ResolveExternalData(*tensor.proto, context.files));
  if (tensor.understood.ok())
    RETURN_IF_ERROR(
        CheckExternalLength(tensor, range, place, context.findings));
  tensor.file = range.file;
  tensor.offset = range.offset;
  tensor.checksum = range.checksum;
  if (!context.verify_checksums || range.checksum.empty())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string_view actual,
                   context.files.Sha1Of(*range.file));
  return CompareChecksum(*range.file, range.checksum, actual);
}

absl::Status ReadType(DenseTensor& tensor) {
  const int64_t code = tensor.proto->Integer(TensorProto::kDataType);
  if (code <= 0)
    return Fault(
        rules::kOnnxTensor,
        absl::StrCat("the element type is undefined (data_type ", code, ")"));
  tensor.type = FindDataType(code);
  if (tensor.type == nullptr) {
    tensor.understood = Fault(rules::kUnsupportedDType,
                              absl::StrCat("unknown ONNX element type ", code));
  } else if (tensor.proto->Find(TensorProto::kSegment) != nullptr) {
    tensor.understood =
        Fault(rules::kOnnxSegment, "the tensor is a segment of a larger one");
  } else if (tensor.type->dtype != DType::kString) {
    const uint64_t elements = Product(tensor.shape).Saturated();
    const std::optional<uint64_t> length =
        ByteLength(tensor.type->dtype, elements);
    if (!length)
      return Fault(rules::kShapeOverflow,
                   absl::StrCat("the size of ", ShapeText(tensor.shape),
                                " in bytes overflows"));
    tensor.byte_length = *length;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Shape> ValidateDims(const Field& proto, uint32_t number,
                                   const Budget& budget) {
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_rank, proto.CountOf(number), "the rank"));
  Shape shape;
  for (const Field& dim : proto.All(number)) {
    if (dim.value > INT64_MAX) {
      return Fault(
          rules::kOnnxTensor,
          absl::StrCat("the dimension ", static_cast<int64_t>(dim.value),
                       " is negative"));
    }
    shape.push_back(dim.value);
  }
  if (Product(shape).AtMost(INT64_MAX)) return shape;
  return Fault(
      rules::kShapeOverflow,
      absl::StrCat("the element count of ", ShapeText(shape), " overflows"));
}

absl::StatusOr<DenseTensor> ValidateTensor(const Field& proto, Place place,
                                           Context& context) {
  DenseTensor tensor{.proto = &proto};
  absl::StatusOr<Shape> shape =
      ValidateDims(proto, TensorProto::kDims, context.budget);
  // A rank over the limit leaves only this tensor unchecked.
  if (!shape.ok() && RuleOf(shape.status()) != &rules::kOverLimit)
    return shape.status();
  tensor.understood = shape.status();
  tensor.shape = std::move(shape).value_or(Shape());
  RETURN_IF_ERROR(ReadType(tensor));
  ASSIGN_OR_RETURN(const Field* data, FindDataField(proto));
  if (IsExternal(proto)) {
    RETURN_IF_ERROR(LocateExternal(tensor, place, context));
    return tensor;
  }
  if (proto.Find(TensorProto::kExternalData) != nullptr) {
    context.findings.Add(
        rules::kOnnxIrregular,
        "external_data is ignored, because data_location is not EXTERNAL",
        place);
  }
  if (tensor.understood.ok())
    RETURN_IF_ERROR(LocateInline(tensor, data, place, context));
  return tensor;
}

}  // namespace tensorgate::onnx
