// Vector kernels for the K types. Unrolling makes every shift a constant.
#if defined(TENSORGATE_KERNELS_DEQUANTIZE_K_TYPES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENSORGATE_KERNELS_DEQUANTIZE_K_TYPES_INL_H_
#undef TENSORGATE_KERNELS_DEQUANTIZE_K_TYPES_INL_H_
#else
#define TENSORGATE_KERNELS_DEQUANTIZE_K_TYPES_INL_H_
#endif

#include "kernels/dequantize/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::blocks::HWY_NAMESPACE {

HWY_INLINE void Decode(const Q2_K& b, auto& out) {
  const Bytes factors = Load16(b.factors);
  const GroupScales scales(Bits(factors, 0, 4), Splat(b.scale));
  const GroupScales mins(Bits(factors, 4, 4), Splat(b.min));
  HWY_UNROLL(16)
  for (int group = 0; group < 16; ++group) {
    out.ScaledMinus(Fields(b.codes, 2, 32, group), scales[group], mins[group]);
  }
}

HWY_INLINE void Decode(const Q3_K& b, auto& out) {
  const uint64_t low = Load8(b.factors_low);
  const uint32_t high = Load4(b.factors_high);
  const Bytes factors =
      hn::Or(Bits(Join(low, low >> 4), 0, 4),
             Bits(Join(high, high >> 2, high >> 4, high >> 6), 0, 2, 4));
  const GroupScales scales(Minus(factors, 32), Splat(b.scale));
  HWY_UNROLL(16)
  for (int group = 0; group < 16; ++group) {
    const Bytes codes =
        hn::Or(Fields(b.low, 2, 32, group), Fields(b.high, 1, 32, group, 2));
    out.Scaled(Minus(codes, 4), scales[group]);
  }
}

// The eight six-bit factors of the scale (`which` 0) or the minimum (1).
HWY_INLINE Bytes SixBitFactors(const U32* words, int which) {
  const uint32_t own = words[which].get();
  const uint32_t shared = words[2].get() >> 4 * which;
  const uint64_t last_four = (shared & 0x0F0F0F0F) | (own >> 2 & 0x30303030);
  return Join((own & 0x3F3F3F3F) | last_four << 32, 0);
}

HWY_INLINE void Decode(const Q4_K& b, auto& out) {
  const GroupScales scales(SixBitFactors(b.factors, 0), Splat(b.scale));
  const GroupScales mins(SixBitFactors(b.factors, 1), Splat(b.min));
  HWY_UNROLL(16)
  for (int i = 0; i < 16; ++i) {
    out.ScaledMinus(Fields(b.codes, 4, 32, i), scales[i / 2], mins[i / 2]);
  }
}

HWY_INLINE void Decode(const Q5_K& b, auto& out) {
  const GroupScales scales(SixBitFactors(b.factors, 0), Splat(b.scale));
  const GroupScales mins(SixBitFactors(b.factors, 1), Splat(b.min));
  HWY_UNROLL(16)
  for (int i = 0; i < 16; ++i) {
    const Bytes codes =
        hn::Or(Fields(b.low, 4, 32, i), Fields(b.high, 1, 32, i, 4));
    out.ScaledMinus(codes, scales[i / 2], mins[i / 2]);
  }
}

HWY_INLINE void Decode(const Q6_K& b, auto& out) {
  const GroupScales scales(Load16(b.factors), Splat(b.scale));
  HWY_UNROLL(16)
  for (int group = 0; group < 16; ++group) {
    const Bytes codes =
        hn::Or(Fields(b.low, 4, 64, group), Fields(b.high, 2, 32, group, 4));
    out.Scaled(Minus(codes, 32), scales[group]);
  }
}

}  // namespace tensorgate::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
