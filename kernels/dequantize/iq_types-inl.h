// Vector kernels for the IQ types with group factors.
#if defined(TENSORGATE_KERNELS_DEQUANTIZE_IQ_TYPES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENSORGATE_KERNELS_DEQUANTIZE_IQ_TYPES_INL_H_
#undef TENSORGATE_KERNELS_DEQUANTIZE_IQ_TYPES_INL_H_
#else
#define TENSORGATE_KERNELS_DEQUANTIZE_IQ_TYPES_INL_H_
#endif

#include "kernels/dequantize/codebooks.h"
#include "kernels/dequantize/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::blocks::HWY_NAMESPACE {

// These types scale a group by an odd number over a power of two. No product
// is rounded before the last, so the order of the multiplications is free.
HWY_INLINE Floats OddScale(Floats unit, uint32_t factor) {
  return hn::Mul(unit,
                 Splat(static_cast<float>(2 * static_cast<int>(factor) + 1)));
}

HWY_INLINE GroupScales OddScales(Floats unit, Bytes factors) {
  return {hn::Add(hn::Add(factors, factors), Each(1)), unit};
}

HWY_INLINE Floats Fraction(Floats scale, float denominator) {
  return hn::Mul(scale, Splat(1 / denominator));
}

// Two IQ1 points in eighths, each moved up by one or, where its mask is set,
// down.
HWY_INLINE Bytes InEighths(uint32_t first, uint32_t second, Bytes masks) {
  const Bytes points = Join(kIq1Grid[first], kIq1Grid[second]);
  return hn::Add(Bits(points, 0, 5, 3), hn::Or(masks, Each(1)));
}

HWY_INLINE void Decode(const IQ1_S& b, auto& out) {
  const Floats unit = Fraction(Splat(b.scale), 8);
  for (size_t group = 0; group < 8; ++group) {
    const uint8_t* points = b.points + 4 * group;
    const uint32_t word = b.groups[group].get();
    const Floats scale = OddScale(unit, word >> 12 & 7);
    const Bytes masks = Each(-(word >> 15));
    out.Scaled(InEighths(points[0] | (word << 8 & 0x700),
                         points[1] | (word << 5 & 0x700), masks),
               scale);
    out.Scaled(InEighths(points[2] | (word << 2 & 0x700),
                         points[3] | (word >> 1 & 0x700), masks),
               scale);
  }
}

HWY_INLINE void Decode(const IQ1_M& b, auto& out) {
  const Floats unit = Fraction(SplatHalf(ScaleBits(b)), 8);
  const Bytes shift_bits = Join(0x0808080808080808, 0x8080808080808080);
  HWY_UNROLL(4)
  for (size_t group = 0; group < 16; ++group) {
    const uint8_t* points = b.points + 2 * group;
    const uint32_t high = b.high[group];
    const Bytes masks =
        hn::VecFromMask(ByteTag(), hn::TestBit(Each(high), shift_bits));
    out.Scaled(InEighths(points[0] | (high << 8 & 0x700),
                         points[1] | (high << 4 & 0x700), masks),
               OddScale(unit, b.factors[group / 4].get() >> group % 4 * 3 & 7));
  }
}

// Sixteen signs from the lowest two sets of seven bits.
HWY_INLINE Bytes ParityMasks(uint32_t bits) {
  return Join(kParityMasks[bits & 127], kParityMasks[bits >> 7 & 127]);
}

HWY_INLINE void Decode(const IQ2_XXS& b, auto& out) {
  const Floats unit = Fraction(Splat(b.scale), 8);
  for (const auto& group : b.groups) {
    const uint32_t word = group.signs_and_factor.get();
    const Floats scale = OddScale(unit, word >> 28);
    for (size_t i = 0; i < 4; i += 2) {
      const Bytes points =
          Join(kIq2XxsGrid[group.points[i]], kIq2XxsGrid[group.points[i + 1]]);
      out.Scaled(NegateWhere(ParityMasks(word >> 7 * i), points), scale);
    }
  }
}

HWY_INLINE void Decode(const IQ2_XS& b, auto& out) {
  const GroupScales scales =
      OddScales(Fraction(Splat(b.scale), 8), Nibbles(Load8(b.factors)));
  for (size_t group = 0; group < 16; ++group) {
    const uint32_t first = b.points_and_signs[2 * group].get();
    const uint32_t second = b.points_and_signs[2 * group + 1].get();
    const Bytes points =
        Join(kIq2XsGrid[first & 511], kIq2XsGrid[second & 511]);
    const Bytes masks =
        Join(kParityMasks[first >> 9], kParityMasks[second >> 9]);
    out.Scaled(NegateWhere(masks, points), scales[group]);
  }
}

HWY_INLINE void Decode(const IQ2_S& b, auto& out) {
  const GroupScales scales =
      OddScales(Fraction(Splat(b.scale), 8), Nibbles(Load8(b.factors)));
  HWY_UNROLL(2)
  for (size_t group = 0; group < 16; ++group) {
    const uint8_t* low = b.points + 2 * group;
    const uint32_t high = b.high[group / 2] >> group % 2 * 4;
    const Bytes points = Join(kIq2SGrid[low[0] | (high << 8 & 0x300)],
                              kIq2SGrid[low[1] | (high << 6 & 0x300)]);
    out.Scaled(NegateWhere(Masks(b.signs + 2 * group), points), scales[group]);
  }
}

// Four IQ3 points. The lowest bits of `high` are the ninth of each index.
HWY_INLINE Bytes FourPoints(const uint32_t* grid, const uint8_t* low,
                            uint32_t high) {
  return Join(
      grid[low[0] | (high << 8 & 256)], grid[low[1] | (high << 7 & 256)],
      grid[low[2] | (high << 6 & 256)], grid[low[3] | (high << 5 & 256)]);
}

HWY_INLINE void Decode(const IQ3_XXS& b, auto& out) {
  const Floats unit = Fraction(Splat(b.scale), 4);
  for (size_t group = 0; group < 8; ++group) {
    const uint32_t word = b.signs_and_factors[group].get();
    const Floats scale = OddScale(unit, word >> 28);
    for (size_t half = 0; half < 2; ++half) {
      const Bytes points =
          FourPoints(kIq3XxsGrid, b.points + 8 * group + 4 * half, 0);
      out.Scaled(NegateWhere(ParityMasks(word >> 14 * half), points), scale);
    }
  }
}

HWY_INLINE void Decode(const IQ3_S& b, auto& out) {
  const uint32_t factors = Load4(b.factors);
  const GroupScales scales = OddScales(Splat(b.scale), Nibbles(factors));
  HWY_UNROLL(2)
  for (size_t i = 0; i < 16; ++i) {
    const Bytes points =
        FourPoints(kIq3SGrid, b.points + 4 * i, b.high[i / 2] >> i % 2 * 4);
    out.Scaled(NegateWhere(Masks(b.signs + 2 * i), points), scales[i / 2]);
  }
}

HWY_INLINE void Decode(const IQ4_XS& b, auto& out) {
  const Bytes pairs = Nibbles(b.factors_high.get());
  const Bytes high = hn::InterleaveLower(ByteTag(), Bits(pairs, 0, 2, 4),
                                         Bits(pairs, 2, 2, 4));
  const Bytes low = Nibbles(Load4(b.factors_low));
  const GroupScales scales(Minus(hn::Or(low, high), 32), Splat(b.scale));
  HWY_UNROLL(16)
  for (int i = 0; i < 16; ++i) {
    out.Scaled(LookUp(kIq4Levels, Fields(b.codes, 4, 16, i)), scales[i / 2]);
  }
}

}  // namespace tensorgate::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
