#include "parsers/tflite/schema.h"

#include <iterator>

namespace tensorgate::tflite {
namespace {

using flatbuffers::Field;
using flatbuffers::Type;
using enum flatbuffers::Kind;

#include "parsers/tflite/schema.inc"

constexpr uint8_t kResourceType = 13;
constexpr uint8_t kVariantType = 14;

// By their codes in TensorType.
constexpr DType kTypes[] = {
    DType::kF32, DType::kF16,     DType::kI32,     DType::kU8,
    DType::kI64, DType::kString,  DType::kBool,    DType::kI16,
    DType::kC64, DType::kI8,      DType::kF64,     DType::kC128,
    DType::kU64, DType::kUnknown, DType::kUnknown, DType::kU32,
    DType::kU16, DType::kI4,      DType::kBF16,    DType::kI2,
    DType::kU4,  DType::kF8E4M3,  DType::kF8E5M2};

}  // namespace

const Type& ModelType() { return kModel; }

std::string_view BuiltinName(int32_t code) {
  return code >= 0 && code < std::ssize(kBuiltinNames) ? kBuiltinNames[code]
                                                       : "";
}

DType DTypeOf(uint8_t type) {
  return type < std::size(kTypes) ? kTypes[type] : DType::kUnknown;
}

std::string_view TypeName(uint8_t type) {
  if (type == kResourceType) return "resource";
  if (type == kVariantType) return "variant";
  return type < std::size(kTypes) ? Name(kTypes[type]) : "";
}

}  // namespace tensorgate::tflite
