// Vector kernels for the types that have no group factors.
#if defined(TENSORGATE_KERNELS_DEQUANTIZE_PLAIN_TYPES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENSORGATE_KERNELS_DEQUANTIZE_PLAIN_TYPES_INL_H_
#undef TENSORGATE_KERNELS_DEQUANTIZE_PLAIN_TYPES_INL_H_
#else
#define TENSORGATE_KERNELS_DEQUANTIZE_PLAIN_TYPES_INL_H_
#endif

#include "kernels/dequantize/codebooks.h"
#include "kernels/dequantize/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::blocks::HWY_NAMESPACE {

HWY_INLINE void Decode(const Q1_0& b, auto& out) {
  const Floats scale = Splat(b.scale);
  for (size_t i = 0; i < 16; i += 2) {
    out.Scaled(Minus(hn::And(Masks(b.bits + i), Each(2)), 1), scale);
  }
}

HWY_INLINE void Decode(const Q2_0& b, auto& out) {
  const ByteTag tag;
  const Floats scale = Splat(b.scale);
  for (size_t i = 0; i < 16; i += 8) {
    const Bytes pairs = Nibbles(Load8(b.codes + i));
    const Bytes even = Minus(Bits(pairs, 0, 2), 1);
    const Bytes odd = Minus(Bits(pairs, 2, 2), 1);
    out.Scaled(hn::InterleaveLower(tag, even, odd), scale);
    out.Scaled(hn::InterleaveUpper(tag, even, odd), scale);
  }
}

HWY_INLINE void Decode(const Q4_0& b, auto& out) {
  const Floats scale = Splat(b.scale);
  const Bytes codes = Load16(b.codes);
  out.Scaled(Minus(Bits(codes, 0, 4), 8), scale);
  out.Scaled(Minus(Bits(codes, 4, 4), 8), scale);
}

HWY_INLINE void Decode(const Q4_1& b, auto& out) {
  const Floats scale = Splat(b.scale);
  const Floats min = Splat(b.min);
  const Bytes codes = Load16(b.codes);
  out.ScaledPlus(Bits(codes, 0, 4), scale, min);
  out.ScaledPlus(Bits(codes, 4, 4), scale, min);
}

// The first or second sixteen codes of a Q5_0 or Q5_1 block.
HWY_INLINE Bytes FiveBitCodes(const auto& b, int half) {
  return hn::OrAnd(Bits(Load16(b.low), 4 * half, 4), Masks(b.high + 2 * half),
                   Each(16));
}

HWY_INLINE void Decode(const Q5_0& b, auto& out) {
  const Floats scale = Splat(b.scale);
  out.Scaled(Minus(FiveBitCodes(b, 0), 16), scale);
  out.Scaled(Minus(FiveBitCodes(b, 1), 16), scale);
}

HWY_INLINE void Decode(const Q5_1& b, auto& out) {
  const Floats scale = Splat(b.scale);
  const Floats min = Splat(b.min);
  out.ScaledPlus(FiveBitCodes(b, 0), scale, min);
  out.ScaledPlus(FiveBitCodes(b, 1), scale, min);
}

HWY_INLINE void DecodeBytes(const auto& b, Floats scale, auto& out) {
  for (size_t i = 0; i < sizeof b.codes; i += 16)
    out.Scaled(Load16(b.codes + i), scale);
}

HWY_INLINE void Decode(const Q8_0& b, auto& out) {
  DecodeBytes(b, Splat(b.scale), out);
}

HWY_INLINE void Decode(const Q8_1& b, auto& out) {
  DecodeBytes(b, Splat(b.scale), out);
}

HWY_INLINE void Decode(const Q8_K& b, auto& out) {
  DecodeBytes(b, Splat(b.scale.get()), out);
}

// The leading base-three digit of each fraction, less one.
HWY_INLINE Bytes LeadingTrit(Bytes fractions) {
  const Bytes below_a_third =
      hn::VecFromMask(ByteTag(), hn::Lt(fractions, Each(86)));
  const Bytes above_two_thirds =
      hn::VecFromMask(ByteTag(), hn::Gt(fractions, Each(170)));
  return hn::Sub(below_a_third, above_two_thirds);
}

HWY_INLINE Bytes Tripled(Bytes bytes) {
  return hn::Add(bytes, hn::Add(bytes, bytes));
}

HWY_INLINE void Decode(const TQ1_0& b, auto& out) {
  const Floats scale = Splat(b.scale);
  Bytes first = Load16(b.fives);
  Bytes second = Load16(b.fives + 16);
  for (int digit = 0; digit < 5; ++digit) {
    out.Scaled(LeadingTrit(first), scale);
    out.Scaled(LeadingTrit(second), scale);
    first = Tripled(first);
    second = Tripled(second);
  }
  Bytes third = Load16(b.fives + 32);
  for (int digit = 0; digit < 5; ++digit) {
    out.Scaled(LeadingTrit(third), scale);
    third = Tripled(third);
  }
  const uint32_t fours = Load4(b.fours);
  const Bytes powers = Join(0x01010101, 0x03030303, 0x09090909, 0x1B1B1B1B);
  out.Scaled(LeadingTrit(hn::Mul(Join(fours, fours, fours, fours), powers)),
             scale);
}

HWY_INLINE void Decode(const TQ2_0& b, auto& out) {
  const Floats scale = Splat(b.scale);
  HWY_UNROLL(16)
  for (int group = 0; group < 16; ++group) {
    out.Scaled(Minus(Fields(b.codes, 2, 32, group), 1), scale);
  }
}

// Thirty-two nibbles that stand for `levels`.
HWY_INLINE void DecodeLevels(const uint8_t* codes, const int8_t* levels,
                             Floats scale, auto& out) {
  const Bytes bytes = Load16(codes);
  out.Scaled(LookUp(levels, Bits(bytes, 0, 4)), scale);
  out.Scaled(LookUp(levels, Bits(bytes, 4, 4)), scale);
}

HWY_INLINE void Decode(const IQ4_NL& b, auto& out) {
  DecodeLevels(b.codes, kIq4Levels, Splat(b.scale), out);
}

HWY_INLINE void Decode(const MXFP4& b, auto& out) {
  DecodeLevels(b.codes, kFp4Levels, Splat(kHalvedE8M0[b.exponent]), out);
}

HWY_INLINE void Decode(const NVFP4& b, auto& out) {
  for (size_t group = 0; group < 4; ++group) {
    const uint64_t codes = Load8(b.codes + 8 * group);
    out.Scaled(LookUp(kFp4Levels, Bits(Join(codes, codes >> 4), 0, 4)),
               Splat(kHalvedE4M3[b.scales[group]]));
  }
}

}  // namespace tensorgate::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
