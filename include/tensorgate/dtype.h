// Element types, spelled as in safetensors and ggml.
#ifndef TENSORGATE_DTYPE_H_
#define TENSORGATE_DTYPE_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tensorgate {

// The numeric values are not part of any file format.
enum class DType : uint8_t {
  // The safetensors types, in the order of its reference implementation.
  kBool,
  kF4,
  kF6E2M3,
  kF6E3M2,
  kU8,
  kI8,
  kF8E5M2,
  kF8E4M3,
  kF8E8M0,
  kF8E4M3Fnuz,
  kF8E5M2Fnuz,
  kI16,
  kU16,
  kF16,
  kBF16,
  kI32,
  kU32,
  kF32,
  kC64,
  kF64,
  kI64,
  kU64,
  // Other plain types. Sub-byte elements fill a byte from its lowest bits.
  kC128,
  kI4,
  kU4,
  kI2,
  kU2,
  kString,
  // The type of a tensor that is listed but not understood.
  kUnknown,
  // ggml's block-quantized types.
  kQ4_0,
  kQ4_1,
  kQ5_0,
  kQ5_1,
  kQ8_0,
  kQ8_1,
  kQ2_K,
  kQ3_K,
  kQ4_K,
  kQ5_K,
  kQ6_K,
  kQ8_K,
  kIQ2_XXS,
  kIQ2_XS,
  kIQ3_XXS,
  kIQ1_S,
  kIQ4_NL,
  kIQ3_S,
  kIQ2_S,
  kIQ4_XS,
  kIQ1_M,
  kTQ1_0,
  kTQ2_0,
  kMXFP4,
  kNVFP4,
  kQ1_0,
  kQ2_0,
};

enum class DTypeKind : uint8_t {
  kBool,
  kUnsigned,
  kSigned,
  kFloat,
  kComplex,
  kQuantized,
  kOpaque,  // No fixed size: kString and kUnknown.
};

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  DTypeKind kind;
  // A block is the shortest run of elements that fills whole bytes: one element
  // in four bytes for F32, two in one for F4, 32 in 18 for Q4_0.
  uint32_t block_elements;
  uint32_t block_bytes;
};

const DTypeInfo& Info(DType dtype);
std::span<const DTypeInfo> AllDTypes();

inline std::string_view Name(DType dtype) { return Info(dtype).name; }

// Takes exactly the spelling that Name() gives.
std::optional<DType> ParseDType(std::string_view name);

constexpr bool IsSafetensorsDType(DType dtype) { return dtype <= DType::kU64; }

// The bytes that `elements` occupy, a last partial byte or block included.
// Empty on overflow and for opaque types.
std::optional<uint64_t> ByteLength(DType dtype, uint64_t elements);

template <typename Sink>
void AbslStringify(Sink& sink, DType dtype) {
  sink.Append(Name(dtype));
}

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_DTYPE_H_
