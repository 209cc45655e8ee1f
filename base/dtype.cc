#include "tensorgate/dtype.h"

#include <iterator>

#include "base/checked.h"

namespace tensorgate {
namespace {

using enum DTypeKind;

constexpr DTypeInfo kDTypes[] = {
    {DType::kBool, "BOOL", kBool, 1, 1},
    {DType::kF4, "F4", kFloat, 2, 1},
    {DType::kF6E2M3, "F6_E2M3", kFloat, 4, 3},
    {DType::kF6E3M2, "F6_E3M2", kFloat, 4, 3},
    {DType::kU8, "U8", kUnsigned, 1, 1},
    {DType::kI8, "I8", kSigned, 1, 1},
    {DType::kF8E5M2, "F8_E5M2", kFloat, 1, 1},
    {DType::kF8E4M3, "F8_E4M3", kFloat, 1, 1},
    {DType::kF8E8M0, "F8_E8M0", kFloat, 1, 1},
    {DType::kF8E4M3Fnuz, "F8_E4M3FNUZ", kFloat, 1, 1},
    {DType::kF8E5M2Fnuz, "F8_E5M2FNUZ", kFloat, 1, 1},
    {DType::kI16, "I16", kSigned, 1, 2},
    {DType::kU16, "U16", kUnsigned, 1, 2},
    {DType::kF16, "F16", kFloat, 1, 2},
    {DType::kBF16, "BF16", kFloat, 1, 2},
    {DType::kI32, "I32", kSigned, 1, 4},
    {DType::kU32, "U32", kUnsigned, 1, 4},
    {DType::kF32, "F32", kFloat, 1, 4},
    {DType::kC64, "C64", kComplex, 1, 8},
    {DType::kF64, "F64", kFloat, 1, 8},
    {DType::kI64, "I64", kSigned, 1, 8},
    {DType::kU64, "U64", kUnsigned, 1, 8},
    {DType::kC128, "C128", kComplex, 1, 16},
    {DType::kI4, "I4", kSigned, 2, 1},
    {DType::kU4, "U4", kUnsigned, 2, 1},
    {DType::kI2, "I2", kSigned, 4, 1},
    {DType::kU2, "U2", kUnsigned, 4, 1},
    {DType::kString, "STRING", kOpaque, 0, 0},
    {DType::kUnknown, "UNKNOWN", kOpaque, 0, 0},
    {DType::kQ4_0, "Q4_0", kQuantized, 32, 18},
    {DType::kQ4_1, "Q4_1", kQuantized, 32, 20},
    {DType::kQ5_0, "Q5_0", kQuantized, 32, 22},
    {DType::kQ5_1, "Q5_1", kQuantized, 32, 24},
    {DType::kQ8_0, "Q8_0", kQuantized, 32, 34},
    {DType::kQ8_1, "Q8_1", kQuantized, 32, 36},
    {DType::kQ2_K, "Q2_K", kQuantized, 256, 84},
    {DType::kQ3_K, "Q3_K", kQuantized, 256, 110},
    {DType::kQ4_K, "Q4_K", kQuantized, 256, 144},
    {DType::kQ5_K, "Q5_K", kQuantized, 256, 176},
    {DType::kQ6_K, "Q6_K", kQuantized, 256, 210},
    {DType::kQ8_K, "Q8_K", kQuantized, 256, 292},
    {DType::kIQ2_XXS, "IQ2_XXS", kQuantized, 256, 66},
    {DType::kIQ2_XS, "IQ2_XS", kQuantized, 256, 74},
    {DType::kIQ3_XXS, "IQ3_XXS", kQuantized, 256, 98},
    {DType::kIQ1_S, "IQ1_S", kQuantized, 256, 50},
    {DType::kIQ4_NL, "IQ4_NL", kQuantized, 32, 18},
    {DType::kIQ3_S, "IQ3_S", kQuantized, 256, 110},
    {DType::kIQ2_S, "IQ2_S", kQuantized, 256, 82},
    {DType::kIQ4_XS, "IQ4_XS", kQuantized, 256, 136},
    {DType::kIQ1_M, "IQ1_M", kQuantized, 256, 56},
    {DType::kTQ1_0, "TQ1_0", kQuantized, 256, 54},
    {DType::kTQ2_0, "TQ2_0", kQuantized, 256, 66},
    {DType::kMXFP4, "MXFP4", kQuantized, 32, 17},
    {DType::kNVFP4, "NVFP4", kQuantized, 64, 36},
    {DType::kQ1_0, "Q1_0", kQuantized, 128, 18},
    {DType::kQ2_0, "Q2_0", kQuantized, 64, 18},
};

constexpr bool RowsFollowTheEnum() {
  for (size_t row = 0; row < std::size(kDTypes); ++row) {
    if (static_cast<size_t>(kDTypes[row].dtype) != row) return false;
  }
  return true;
}
static_assert(RowsFollowTheEnum());

}  // namespace

std::span<const DTypeInfo> AllDTypes() { return kDTypes; }

const DTypeInfo& Info(DType dtype) {
  return AllDTypes()[static_cast<size_t>(dtype)];
}

std::optional<DType> ParseDType(std::string_view name) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.name == name && info.dtype != DType::kUnknown) return info.dtype;
  }
  return std::nullopt;
}

std::optional<uint64_t> ByteLength(DType dtype, uint64_t elements) {
  const DTypeInfo& info = Info(dtype);
  if (info.kind == kOpaque) return std::nullopt;
  if (info.block_elements == 1)
    return (CheckedU64(elements) * info.block_bytes).ToOptional();
  const uint64_t rest = elements % info.block_elements;
  // Packed elements may stop at any byte; a quantized block is indivisible.
  const uint64_t tail =
      info.kind == kQuantized && rest > 0
          ? info.block_bytes
          : (rest * info.block_bytes + info.block_elements - 1) /
                info.block_elements;
  return (CheckedU64(elements / info.block_elements) * info.block_bytes + tail)
      .ToOptional();
}

}  // namespace tensorgate
