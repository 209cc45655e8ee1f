// The value of element `i` of a block, for each type.
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "kernels/dequantize/blocks.h"
#include "kernels/dequantize/codebooks.h"
#include "kernels/dequantize/dequantize.h"

namespace tensorgate {
namespace blocks {
namespace {

// Bits [first, first + count) of a word.
int Bits(uint64_t word, size_t first, size_t count) {
  return static_cast<int>(word >> first & ((1U << count) - 1));
}

// Field `i` of fields `width` bits wide. They are dealt across `run` bytes at a
// time, the lowest bits of all those bytes first. A run of one is plain order.
int Field(const uint8_t* bytes, size_t width, size_t run, size_t i) {
  const size_t per_run = run * 8 / width;
  return Bits(bytes[i / per_run * run + i % run], i % per_run / run * width,
              width);
}

float FromHalf(uint16_t bits) {
  const int exponent = Bits(bits, 10, 5);
  const float fraction = Bits(bits, 0, 10);
  const float magnitude =
      exponent == 0   ? std::ldexp(fraction, -24)
      : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
      : fraction == 0 ? std::numeric_limits<float>::infinity()
                      : std::numeric_limits<float>::quiet_NaN();
  return Bits(bits, 15, 1) ? -magnitude : magnitude;
}

float F(Half half) { return FromHalf(half.get()); }
int Coordinate(uint64_t point, size_t i) {
  return static_cast<int8_t>(Bits(point, 8 * i, 8));
}
float Sign(int bit) { return bit ? -1 : 1; }

float Element(const Q1_0& b, size_t i) {
  return Field(b.bits, 1, 1, i) ? F(b.scale) : -F(b.scale);
}

float Element(const Q2_0& b, size_t i) {
  return F(b.scale) * (Field(b.codes, 2, 1, i) - 1);
}

float Element(const Q4_0& b, size_t i) {
  return F(b.scale) * (Field(b.codes, 4, 16, i) - 8);
}

float Element(const Q4_1& b, size_t i) {
  return F(b.scale) * Field(b.codes, 4, 16, i) + F(b.min);
}

float Element(const Q5_0& b, size_t i) {
  const int code = Field(b.low, 4, 16, i) | Field(b.high, 1, 1, i) << 4;
  return F(b.scale) * (code - 16);
}

float Element(const Q5_1& b, size_t i) {
  const int code = Field(b.low, 4, 16, i) | Field(b.high, 1, 1, i) << 4;
  return F(b.scale) * code + F(b.min);
}

float Element(const Q8_0& b, size_t i) { return F(b.scale) * b.codes[i]; }

float Element(const Q8_1& b, size_t i) { return F(b.scale) * b.codes[i]; }

// A byte is a fraction of 256, whose digits in base three are the codes.
int Trit(uint8_t byte, size_t digit) {
  for (size_t skipped = 0; skipped < digit; ++skipped) byte *= 3;
  return byte * 3 >> 8;
}

float Element(const TQ1_0& b, size_t i) {
  const int code = i < 160   ? Trit(b.fives[i % 32], i / 32)
                   : i < 240 ? Trit(b.fives[32 + i % 16], (i - 160) / 16)
                             : Trit(b.fours[i % 4], (i - 240) / 4);
  return F(b.scale) * (code - 1);
}

float Element(const TQ2_0& b, size_t i) {
  return F(b.scale) * (Field(b.codes, 2, 32, i) - 1);
}

float Element(const MXFP4& b, size_t i) {
  return HalvedE8M0(b.exponent) * kFp4Levels[Field(b.codes, 4, 16, i)];
}

float Element(const NVFP4& b, size_t i) {
  return HalvedE4M3(b.scales[i / 16]) * kFp4Levels[Field(b.codes, 4, 8, i)];
}

float Element(const Q2_K& b, size_t i) {
  const uint8_t factors = b.factors[i / 16];
  return F(b.scale) * Bits(factors, 0, 4) * Field(b.codes, 2, 32, i) -
         F(b.min) * Bits(factors, 4, 4);
}

float Element(const Q3_K& b, size_t i) {
  const int factor = Field(b.factors_low, 4, 8, i / 16) |
                     Field(b.factors_high, 2, 4, i / 16) << 4;
  const int code = Field(b.low, 2, 32, i) | Field(b.high, 1, 32, i) << 2;
  return F(b.scale) * (factor - 32) * (code - 4);
}

// Six bits for each of eight groups, for the scale (`which` 0) or the minimum
// (1). The last four groups borrow the spare top bits of the first four.
int SixBitFactor(const U32* words, size_t which, size_t group) {
  const size_t byte = 8 * (group % 4);
  if (group < 4) return Bits(words[which].get(), byte, 6);
  return Bits(words[2].get(), byte + 4 * which, 4) |
         Bits(words[which].get(), byte + 6, 2) << 4;
}

float Element(const Q4_K& b, size_t i) {
  return F(b.scale) * SixBitFactor(b.factors, 0, i / 32) *
             Field(b.codes, 4, 32, i) -
         F(b.min) * SixBitFactor(b.factors, 1, i / 32);
}

float Element(const Q5_K& b, size_t i) {
  const int code = Field(b.low, 4, 32, i) | Field(b.high, 1, 32, i) << 4;
  return F(b.scale) * SixBitFactor(b.factors, 0, i / 32) * code -
         F(b.min) * SixBitFactor(b.factors, 1, i / 32);
}

float Element(const Q6_K& b, size_t i) {
  const int code = Field(b.low, 4, 64, i) | Field(b.high, 2, 32, i) << 4;
  const int8_t factor = b.factors[i / 16];
  return F(b.scale) * factor * (code - 32);
}

float Element(const Q8_K& b, size_t i) { return b.scale.get() * b.codes[i]; }

float Element(const IQ1_S& b, size_t i) {
  const uint16_t group = b.groups[i / 32].get();
  const int point = b.points[i / 8] | Bits(group, i / 8 % 4 * 3, 3) << 8;
  const float shift = Sign(Bits(group, 15, 1)) / 8;
  return F(b.scale) * (2 * Bits(group, 12, 3) + 1) *
         (Coordinate(kIq1Grid[point], i % 8) + shift);
}

float Element(const IQ1_M& b, size_t i) {
  const int high = Field(b.high, 4, 1, i / 8);
  const int point = b.points[i / 8] | Bits(high, 0, 3) << 8;
  const float shift = Sign(Bits(high, 3, 1)) / 8;
  const int factor = Bits(b.factors[i / 64].get(), i / 16 % 4 * 3, 3);
  return FromHalf(ScaleBits(b)) * (2 * factor + 1) *
         (Coordinate(kIq1Grid[point], i % 8) + shift);
}

float Element(const IQ2_XXS& b, size_t i) {
  const auto& group = b.groups[i / 32];
  const uint32_t word = group.signs_and_factor.get();
  const uint8_t signs = WithParity(Bits(word, i / 8 % 4 * 7, 7));
  return F(b.scale) * (0.5F + Bits(word, 28, 4)) / 4 *
         Coordinate(kIq2XxsGrid[group.points[i / 8 % 4]], i % 8) *
         Sign(Bits(signs, i % 8, 1));
}

float Element(const IQ2_XS& b, size_t i) {
  const uint16_t word = b.points_and_signs[i / 8].get();
  const uint8_t signs = WithParity(Bits(word, 9, 7));
  return F(b.scale) * (0.5F + Field(b.factors, 4, 1, i / 16)) / 4 *
         Coordinate(kIq2XsGrid[Bits(word, 0, 9)], i % 8) *
         Sign(Bits(signs, i % 8, 1));
}

float Element(const IQ2_S& b, size_t i) {
  const int point = b.points[i / 8] | Field(b.high, 2, 1, i / 8) << 8;
  return F(b.scale) * (0.5F + Field(b.factors, 4, 1, i / 16)) / 4 *
         Coordinate(kIq2SGrid[point], i % 8) * Sign(Field(b.signs, 1, 1, i));
}

float Element(const IQ3_XXS& b, size_t i) {
  const uint32_t word = b.signs_and_factors[i / 32].get();
  const uint8_t signs = WithParity(Bits(word, i / 8 % 4 * 7, 7));
  return F(b.scale) * (0.5F + Bits(word, 28, 4)) / 2 *
         Coordinate(kIq3XxsGrid[b.points[i / 4]], i % 4) *
         Sign(Bits(signs, i % 8, 1));
}

float Element(const IQ3_S& b, size_t i) {
  const int point = b.points[i / 4] | Field(b.high, 1, 1, i / 4) << 8;
  return F(b.scale) * (2 * Field(b.factors, 4, 1, i / 32) + 1) *
         Coordinate(kIq3SGrid[point], i % 4) * Sign(Field(b.signs, 1, 1, i));
}

float Element(const IQ4_NL& b, size_t i) {
  return F(b.scale) * kIq4Levels[Field(b.codes, 4, 16, i)];
}

float Element(const IQ4_XS& b, size_t i) {
  const int factor = Field(b.factors_low, 4, 1, i / 32) |
                     Bits(b.factors_high.get(), i / 32 * 2, 2) << 4;
  return F(b.scale) * (factor - 32) * kIq4Levels[Field(b.codes, 4, 16, i)];
}

template <typename B>
void DequantizeIf(DType dtype, ByteSpan in, std::span<float> out) {
  if (dtype != B::kDType) return;
  for (size_t i = 0; i < out.size(); ++i) {
    const ByteSpan block = in.subspan(i / B::kElements * sizeof(B), sizeof(B));
    out[i] =
        Element(*reinterpret_cast<const B*>(block.data()), i % B::kElements);
  }
}

template <typename... B>
void DequantizeAny(BlockList<B...>, DType dtype, ByteSpan in,
                   std::span<float> out) {
  (DequantizeIf<B>(dtype, in, out), ...);
}

}  // namespace
}  // namespace blocks

void DequantizeScalar(DType dtype, ByteSpan in, std::span<float> out) {
  blocks::DequantizeAny(blocks::AllBlocks(), dtype, in, out);
}

}  // namespace tensorgate
