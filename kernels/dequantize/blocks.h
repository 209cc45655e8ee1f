// The memory layout of each of ggml's block types, as in its src/ggml-common.h.
// scalar.cc says what the fields mean, following src/ggml-quants.c. Every field
// has alignment one, so a block may lie anywhere.
#ifndef TENSORGATE_KERNELS_DEQUANTIZE_BLOCKS_H_
#define TENSORGATE_KERNELS_DEQUANTIZE_BLOCKS_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tensorgate/dtype.h"

namespace tensorgate::blocks {

template <typename T>
struct Unaligned {
  uint8_t bytes[sizeof(T)];

  [[gnu::always_inline]] T get() const {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }
};
using U16 = Unaligned<uint16_t>;
using U32 = Unaligned<uint32_t>;
// The bits of an IEEE 754 half-precision number.
using Half = Unaligned<uint16_t>;

template <DType kType, size_t kCount>
struct Block {
  static constexpr DType kDType = kType;
  static constexpr size_t kElements = kCount;
};

// NOLINTBEGIN(readability-identifier-naming): the types keep ggml's names.
struct Q1_0 : Block<DType::kQ1_0, 128> {
  Half scale;
  uint8_t bits[16];
};
struct Q2_0 : Block<DType::kQ2_0, 64> {
  Half scale;
  uint8_t codes[16];
};
struct Q4_0 : Block<DType::kQ4_0, 32> {
  Half scale;
  uint8_t codes[16];
};
struct Q4_1 : Block<DType::kQ4_1, 32> {
  Half scale, min;
  uint8_t codes[16];
};
struct Q5_0 : Block<DType::kQ5_0, 32> {
  Half scale;
  uint8_t high[4], low[16];
};
struct Q5_1 : Block<DType::kQ5_1, 32> {
  Half scale, min;
  uint8_t high[4], low[16];
};
struct Q8_0 : Block<DType::kQ8_0, 32> {
  Half scale;
  int8_t codes[32];
};
struct Q8_1 : Block<DType::kQ8_1, 32> {
  Half scale, sum;
  int8_t codes[32];
};
struct TQ1_0 : Block<DType::kTQ1_0, 256> {
  uint8_t fives[48], fours[4];
  Half scale;
};
struct TQ2_0 : Block<DType::kTQ2_0, 256> {
  uint8_t codes[64];
  Half scale;
};
struct MXFP4 : Block<DType::kMXFP4, 32> {
  uint8_t exponent, codes[16];
};
struct NVFP4 : Block<DType::kNVFP4, 64> {
  uint8_t scales[4], codes[32];
};

// The K and IQ types give each group of 16 or 32 elements a small factor, which
// multiplies the block's scale.
struct Q2_K : Block<DType::kQ2_K, 256> {
  uint8_t factors[16], codes[64];
  Half scale, min;
};
struct Q3_K : Block<DType::kQ3_K, 256> {
  uint8_t high[32], low[64], factors_low[8], factors_high[4];
  Half scale;
};
struct Q4_K : Block<DType::kQ4_K, 256> {
  Half scale, min;
  U32 factors[3];
  uint8_t codes[128];
};
struct Q5_K : Block<DType::kQ5_K, 256> {
  Half scale, min;
  U32 factors[3];
  uint8_t high[32], low[128];
};
struct Q6_K : Block<DType::kQ6_K, 256> {
  uint8_t low[128], high[64];
  int8_t factors[16];
  Half scale;
};
struct Q8_K : Block<DType::kQ8_K, 256> {
  Unaligned<float> scale;
  int8_t codes[256];
  U16 sums[16];
};

struct IQ1_S : Block<DType::kIQ1_S, 256> {
  Half scale;
  uint8_t points[32];
  U16 groups[8];
};
struct IQ1_M : Block<DType::kIQ1_M, 256> {
  uint8_t points[32], high[16];
  U16 factors[4];
};
struct IQ2_XXS : Block<DType::kIQ2_XXS, 256> {
  Half scale;
  struct {
    uint8_t points[4];
    U32 signs_and_factor;
  } groups[8];
};
struct IQ2_XS : Block<DType::kIQ2_XS, 256> {
  Half scale;
  U16 points_and_signs[32];
  uint8_t factors[8];
};
struct IQ2_S : Block<DType::kIQ2_S, 256> {
  Half scale;
  uint8_t points[32], signs[32], high[8], factors[8];
};
struct IQ3_XXS : Block<DType::kIQ3_XXS, 256> {
  Half scale;
  uint8_t points[64];
  U32 signs_and_factors[8];
};
struct IQ3_S : Block<DType::kIQ3_S, 256> {
  Half scale;
  uint8_t points[64], high[8], signs[32], factors[4];
};
struct IQ4_NL : Block<DType::kIQ4_NL, 32> {
  Half scale;
  uint8_t codes[16];
};
struct IQ4_XS : Block<DType::kIQ4_XS, 256> {
  Half scale;
  U16 factors_high;
  uint8_t factors_low[4], codes[128];
};
// NOLINTEND(readability-identifier-naming)

template <typename... Blocks>
struct BlockList {};

using AllBlocks =
    BlockList<Q1_0, Q2_0, Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q8_1, TQ1_0, TQ2_0,
              MXFP4, NVFP4, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K, Q8_K, IQ1_S, IQ1_M,
              IQ2_XXS, IQ2_XS, IQ2_S, IQ3_XXS, IQ3_S, IQ4_NL, IQ4_XS>;

// Half of the power of two that an E8M0 byte stands for, to suit the doubled
// FP4 levels. As in ggml, 255 is one more power and not NaN.
constexpr float HalvedE8M0(uint8_t byte) {
  return std::bit_cast<float>(byte < 2 ? uint32_t{0x00200000} << byte
                                       : (byte - uint32_t{1}) << 23);
}

// Half of an unsigned E4M3 number. As in ggml, the NaN 0x7F is zero, and the
// top bit is otherwise ignored.
constexpr float HalvedE4M3(uint8_t byte) {
  if (byte == 0x7F) return 0;
  const int exponent = byte >> 3 & 15;
  const int fraction = byte & 7;
  return (exponent == 0 ? fraction : (8 + fraction) << (exponent - 1)) /
         1024.0F;
}

// IQ1_M spreads its scale over the top nibbles of its four factor words.
inline uint16_t ScaleBits(const IQ1_M& block) {
  int bits = 0;
  for (int i = 0; i < 4; ++i) bits |= block.factors[i].get() >> 12 << 4 * i;
  return bits;
}

// Seven stored sign bits imply an eighth that makes the number of minuses even.
constexpr uint8_t WithParity(uint32_t seven_bits) {
  return seven_bits | (std::popcount(seven_bits) & 1) << 7;
}

}  // namespace tensorgate::blocks

#endif  // TENSORGATE_KERNELS_DEQUANTIZE_BLOCKS_H_
