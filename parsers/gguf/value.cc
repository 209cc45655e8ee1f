// GgufValue decodes the bytes that the parser has delimited.
#include <bit>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "base/slice.h"
#include "parsers/gguf/arrays.h"
#include "parsers/gguf/types.h"
#include "tensorgate/gguf.h"

namespace tensorgate {
namespace {

absl::Status WrongType(std::string_view expected, GgufType found) {
  return absl::InvalidArgumentError(absl::StrCat(
      "expected ", expected, ", found a value of type ", Name(found)));
}

template <typename T>
absl::StatusOr<T> Decode(ByteSpan bytes, const GgufArrays& arrays) {
  return Cursor(bytes).Read<T>("a value", arrays.encoding.order);
}

template <typename T>
absl::StatusOr<uint64_t> DecodeWithin(ByteSpan bytes, const GgufArrays& arrays,
                                      int64_t min, uint64_t max) {
  ASSIGN_OR_RETURN(const T value, Decode<T>(bytes, arrays));
  if (std::cmp_less(value, min) || std::cmp_greater(value, max)) {
    return absl::OutOfRangeError(absl::StrCat("expected an integer from ", min,
                                              " to ", max, ", found ", +value));
  }
  return static_cast<uint64_t>(value);
}

absl::StatusOr<std::string_view> StringAt(const GgufArrays& arrays,
                                          const GgufArray& array,
                                          uint64_t index) {
  Cursor in(arrays.runs[array.first + index / GgufStringRun::kStrings].bytes);
  for (uint64_t before = index % GgufStringRun::kStrings; before > 0;
       --before) {
    RETURN_IF_ERROR(arrays.encoding.ReadString(in, "a string").status());
  }
  return arrays.encoding.ReadString(in, "a string");
}

}  // namespace

absl::StatusOr<uint64_t> GgufValue::IntegerWithin(int64_t min,
                                                  uint64_t max) const {
  switch (type_) {
    case GgufType::kUint8:
      return DecodeWithin<uint8_t>(bytes_, *arrays_, min, max);
    case GgufType::kInt8:
      return DecodeWithin<int8_t>(bytes_, *arrays_, min, max);
    case GgufType::kUint16:
      return DecodeWithin<uint16_t>(bytes_, *arrays_, min, max);
    case GgufType::kInt16:
      return DecodeWithin<int16_t>(bytes_, *arrays_, min, max);
    case GgufType::kUint32:
      return DecodeWithin<uint32_t>(bytes_, *arrays_, min, max);
    case GgufType::kInt32:
      return DecodeWithin<int32_t>(bytes_, *arrays_, min, max);
    case GgufType::kUint64:
      return DecodeWithin<uint64_t>(bytes_, *arrays_, min, max);
    case GgufType::kInt64:
      return DecodeWithin<int64_t>(bytes_, *arrays_, min, max);
    default:
      return WrongType("an integer", type_);
  }
}

absl::StatusOr<double> GgufValue::AsDouble() const {
  if (type_ == GgufType::kFloat32) return Decode<float>(bytes_, *arrays_);
  if (type_ == GgufType::kFloat64) return Decode<double>(bytes_, *arrays_);
  return WrongType("a float", type_);
}

absl::StatusOr<bool> GgufValue::AsBool() const {
  if (type_ != GgufType::kBool) return WrongType("a bool", type_);
  ASSIGN_OR_RETURN(const uint64_t byte,
                   DecodeWithin<uint8_t>(bytes_, *arrays_, 0, 1));
  return byte == 1;
}

absl::StatusOr<std::string_view> GgufValue::AsString() const {
  if (type_ != GgufType::kString) return WrongType("a string", type_);
  return AsText(bytes_);
}

std::optional<GgufType> GgufValue::element_type() const {
  if (type_ != GgufType::kArray) return std::nullopt;
  return arrays_->all[array_].element_type;
}

uint64_t GgufValue::size() const {
  return type_ == GgufType::kArray ? arrays_->all[array_].count : 0;
}

absl::StatusOr<GgufValue> GgufValue::At(uint64_t index) const {
  if (type_ != GgufType::kArray) return WrongType("an array", type_);
  const GgufArray& array = arrays_->all[array_];
  if (index >= array.count) {
    return absl::OutOfRangeError(absl::StrCat(
        "index ", index, " is past the end of an array of ", array.count));
  }
  const GgufType type = array.element_type;
  if (type == GgufType::kArray)
    return GgufValue(*arrays_, type, {},
                     arrays_->children[array.first + index]);
  if (type == GgufType::kString) {
    ASSIGN_OR_RETURN(const std::string_view text,
                     StringAt(*arrays_, array, index));
    return GgufValue(*arrays_, type, AsBytes(text));
  }
  const uint64_t size = FixedSize(type);
  const std::optional<ByteSpan> bytes = Slice(array.bytes, index * size, size);
  if (!bytes) return absl::InternalError("an array is shorter than its count");
  return GgufValue(*arrays_, type, *bytes);
}

}  // namespace tensorgate
