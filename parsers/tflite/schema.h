// What TFLite's schema.fbs says of types and operators.
#ifndef TENSORGATE_PARSERS_TFLITE_SCHEMA_H_
#define TENSORGATE_PARSERS_TFLITE_SCHEMA_H_

#include <cstdint>
#include <string_view>

#include "parsers/flatbuffers/verifier.h"
#include "tensorgate/dtype.h"

namespace tensorgate::tflite {

inline constexpr int32_t kCustomOperator = 32;
inline constexpr int32_t kDelegateOperator = 51;
inline constexpr int32_t kCustomCallOperator = 173;

const flatbuffers::Type& ModelType();

// Such as "CONV_2D". Empty for a code that the schema lacks.
std::string_view BuiltinName(int32_t code);

// kUnknown for a resource, a variant, and a code that the schema lacks.
DType DTypeOf(uint8_t type);
// Such as "F32" or "resource". Empty for a code that the schema lacks.
std::string_view TypeName(uint8_t type);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_PARSERS_TFLITE_SCHEMA_H_
