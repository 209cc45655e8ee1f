// What the vector kernels are written in. Every kernel unpacks its codes
// sixteen at a time into signed bytes, and an Output widens, scales and stores
// them with the widest vectors there are.
//
// Highway includes this once per instruction set, hence the toggling guard.
#if defined(TENSORGATE_KERNELS_DEQUANTIZE_VECTORS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TENSORGATE_KERNELS_DEQUANTIZE_VECTORS_INL_H_
#undef TENSORGATE_KERNELS_DEQUANTIZE_VECTORS_INL_H_
#else
#define TENSORGATE_KERNELS_DEQUANTIZE_VECTORS_INL_H_
#endif

#include <bit>
#include <cstddef>
#include <cstdint>

#include "hwy/highway.h"
#include "kernels/dequantize/blocks.h"
#include "kernels/dequantize/dequantize.h"
#include "kernels/dequantize/tables.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::blocks::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using ByteTag = hn::Full128<uint8_t>;
using FloatTag = hn::CappedTag<float, 16>;
using Bytes = hn::Vec<ByteTag>;
using Floats = hn::Vec<FloatTag>;

HWY_INLINE Bytes Load16(const void* bytes) {
  return hn::LoadU(ByteTag(), static_cast<const uint8_t*>(bytes));
}

HWY_INLINE uint32_t Load4(const void* bytes) {
  return static_cast<const U32*>(bytes)->get();
}

HWY_INLINE uint64_t Load8(const void* bytes) {
  return static_cast<const Unaligned<uint64_t>*>(bytes)->get();
}

HWY_INLINE Bytes Join(uint64_t first, uint64_t second) {
  return hn::BitCast(ByteTag(), hn::Dup128VecFromValues(hn::Full128<uint64_t>(),
                                                        first, second));
}

HWY_INLINE Bytes Join(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return hn::BitCast(
      ByteTag(), hn::Dup128VecFromValues(hn::Full128<uint32_t>(), a, b, c, d));
}

HWY_INLINE Bytes Each(uint8_t byte) { return hn::Set(ByteTag(), byte); }

// Bits [first, first + count) of each byte, moved to start at bit `to`.
HWY_INLINE Bytes Bits(Bytes bytes, int first, int count, int to = 0) {
  // x86 cannot shift bytes. The mask drops what crosses over from a neighbour.
  const auto pairs = hn::BitCast(hn::Full128<uint16_t>(), bytes);
  const auto moved = first >= to ? hn::ShiftRightSame(pairs, first - to)
                                 : hn::ShiftLeftSame(pairs, to - first);
  return hn::And(hn::BitCast(ByteTag(), moved), Each(((1 << count) - 1) << to));
}

// The `index`th sixteen of the fields that Field() in scalar.cc describes.
HWY_INLINE Bytes Fields(const uint8_t* bytes, int width, int run, int index,
                        int to = 0) {
  const int first = 16 * index;
  const int per_run = run * 8 / width;
  return Bits(Load16(bytes + first / per_run * run + first % run),
              first % per_run / run * width, width, to);
}

// The sixteen nibbles of a word in plain order.
HWY_INLINE Bytes Nibbles(uint64_t word) {
  const Bytes bytes = Join(word, 0);
  return hn::InterleaveLower(ByteTag(), Bits(bytes, 0, 4), Bits(bytes, 4, 4));
}

HWY_INLINE Bytes Minus(Bytes bytes, uint8_t zero_point) {
  return hn::Sub(bytes, Each(zero_point));
}

// Sixteen bits as bytes that are all ones or all zeros.
HWY_INLINE Bytes Masks(const uint8_t* bits) {
  return Join(kByteMasks[bits[0]], kByteMasks[bits[1]]);
}

HWY_INLINE Bytes NegateWhere(Bytes masks, Bytes bytes) {
  return hn::Sub(hn::Xor(bytes, masks), masks);
}

HWY_INLINE Bytes LookUp(const int8_t* levels, Bytes nibbles) {
  return hn::TableLookupBytes(Load16(levels), nibbles);
}

HWY_INLINE Floats Splat(float value) { return hn::Set(FloatTag(), value); }

HWY_INLINE Floats SplatHalf(uint16_t bits) {
  // Where Highway emulates the conversion, it loses infinities and NaNs.
  if constexpr (HWY_TARGET != HWY_AVX2 && HWY_TARGET != HWY_AVX3) {
    if ((bits & 0x7C00) == 0x7C00) [[unlikely]] {
      return Splat(std::bit_cast<float>(uint32_t{bits} >> 15 << 31 |
                                        0x7F800000 | uint32_t{bits} << 13));
    }
  }
  const auto halves = hn::Set(hn::Rebind<uint16_t, FloatTag>(), bits);
  return hn::PromoteTo(
      FloatTag(), hn::BitCast(hn::Rebind<hwy::float16_t, FloatTag>(), halves));
}

HWY_INLINE Floats Splat(Half half) { return SplatHalf(half.get()); }

// Appends sixteen floats a call. Where a call adds or subtracts, the product
// before it is exact in every type, so fusing the two changes no bit.
template <Stores kStores>
class Output {
 public:
  HWY_INLINE explicit Output(float* next) : next_(next) {}

  HWY_INLINE void Scaled(Bytes codes, Floats scale) {
    for (size_t i = 0; i < 16; i += kLanes)
      Put(hn::Mul(Widen(codes, i), scale));
  }
  HWY_INLINE void ScaledPlus(Bytes codes, Floats scale, Floats term) {
    for (size_t i = 0; i < 16; i += kLanes)
      Put(hn::MulAdd(Widen(codes, i), scale, term));
  }
  HWY_INLINE void ScaledMinus(Bytes codes, Floats scale, Floats term) {
    for (size_t i = 0; i < 16; i += kLanes)
      Put(hn::MulSub(Widen(codes, i), scale, term));
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(FloatTag());

  // The compiler turns the store and the load into a shuffle.
  static HWY_INLINE Floats Widen(Bytes codes, size_t first) {
    const hn::Full128<int8_t> signed_tag;
    alignas(16) int8_t lanes[16];
    hn::Store(hn::BitCast(signed_tag, codes), signed_tag, lanes);
    const auto part = hn::LoadU(hn::Rebind<int8_t, FloatTag>(), lanes + first);
    return hn::ConvertTo(FloatTag(),
                         hn::PromoteTo(hn::RebindToSigned<FloatTag>(), part));
  }

  HWY_INLINE void Put(Floats values) {
    if constexpr (kStores == Stores::kStreaming) {
      hn::Stream(values, FloatTag(), next_);
    } else {
      hn::StoreU(values, FloatTag(), next_);
    }
    next_ += kLanes;
  }

  float* next_;
};

// A block's scale times each of sixteen signed factors.
class GroupScales {
 public:
  HWY_INLINE GroupScales(Bytes factors, Floats scale) {
    Output<Stores::kCached>(scales_).Scaled(factors, scale);
  }
  HWY_INLINE Floats operator[](size_t group) const {
    return Splat(scales_[group]);
  }

 private:
  alignas(64) float scales_[16];
};

}  // namespace tensorgate::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
