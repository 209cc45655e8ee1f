#include "kernels/half.h"

#include <cstring>

#include "kernels/minifloat.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/half.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tensorgate::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The fallback's emulated F16 treats NaN in its own way, so it stays scalar.
#undef TENSORGATE_VECTORS
#define TENSORGATE_VECTORS \
  (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

#if TENSORGATE_VECTORS
constexpr hn::ScalableTag<float> kFloats;
constexpr hn::RebindToUnsigned<decltype(kFloats)> kWords;
constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
constexpr hn::Rebind<uint16_t, decltype(kFloats)> kShorts;

template <typename Tag>
hn::Vec<Tag> Load(Tag tag, const uint8_t* from) {
  return hn::BitCast(tag, hn::LoadU(hn::Repartition<uint8_t, Tag>(), from));
}

template <typename Vector>
void Store(Vector vector, uint8_t* to) {
  const hn::Repartition<uint8_t, hn::DFromV<Vector>> bytes;
  hn::StoreU(hn::BitCast(bytes, vector), bytes, to);
}

auto RoundToBF16(hn::Vec<decltype(kFloats)> floats) {
  const auto bits = hn::BitCast(kWords, floats);
  const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(kWords, 1));
  const auto rounded = hn::Add(bits, hn::Add(odd, hn::Set(kWords, 0x7FFF)));
  const auto quiet = hn::Or(bits, hn::Set(kWords, 1U << 22));
  const auto chosen =
      hn::IfThenElse(hn::RebindMask(kWords, hn::IsNaN(floats)), quiet, rounded);
  return hn::TruncateTo(kShorts, hn::ShiftRight<16>(chosen));
}
#endif

void Widen(DType dtype, const uint8_t* in, size_t count, uint8_t* out) {
  size_t i = 0;
#if TENSORGATE_VECTORS
  for (const size_t lanes = hn::Lanes(kFloats); i + lanes <= count;
       i += lanes) {
    if (dtype == DType::kF16) {
      Store(hn::PromoteTo(kFloats, Load(kHalves, in + 2 * i)), out + 4 * i);
    } else {
      Store(hn::ShiftLeft<16>(hn::PromoteTo(kWords, Load(kShorts, in + 2 * i))),
            out + 4 * i);
    }
  }
#endif
  for (uint16_t code = 0; i < count; ++i) {
    std::memcpy(&code, in + 2 * i, 2);
    const float value = DecodeMinifloat(dtype, code);
    std::memcpy(out + 4 * i, &value, 4);
  }
}

void Narrow(DType dtype, const uint8_t* in, size_t count, uint8_t* out) {
  size_t i = 0;
#if TENSORGATE_VECTORS
  for (const size_t lanes = hn::Lanes(kFloats); i + lanes <= count;
       i += lanes) {
    if (dtype == DType::kF16) {
      Store(hn::DemoteTo(kHalves, Load(kFloats, in + 4 * i)), out + 2 * i);
    } else {
      Store(RoundToBF16(Load(kFloats, in + 4 * i)), out + 2 * i);
    }
  }
#endif
  for (float value = 0; i < count; ++i) {
    std::memcpy(&value, in + 4 * i, 4);
    const auto code = static_cast<uint16_t>(EncodeMinifloat(dtype, value));
    std::memcpy(out + 2 * i, &code, 2);
  }
}

}  // namespace tensorgate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorgate {

HWY_EXPORT(Widen);
HWY_EXPORT(Narrow);

// first() asserts that `out` is long enough.
void F16ToF32(ByteSpan in, MutableByteSpan out) {
  HWY_DYNAMIC_DISPATCH(Widen)(DType::kF16, in.data(), in.size() / 2,
                              out.first(2 * in.size()).data());
}

void BF16ToF32(ByteSpan in, MutableByteSpan out) {
  HWY_DYNAMIC_DISPATCH(Widen)(DType::kBF16, in.data(), in.size() / 2,
                              out.first(2 * in.size()).data());
}

void F32ToF16(ByteSpan in, MutableByteSpan out) {
  HWY_DYNAMIC_DISPATCH(Narrow)(DType::kF16, in.data(), in.size() / 4,
                               out.first(in.size() / 2).data());
}

void F32ToBF16(ByteSpan in, MutableByteSpan out) {
  HWY_DYNAMIC_DISPATCH(Narrow)(DType::kBF16, in.data(), in.size() / 4,
                               out.first(in.size() / 2).data());
}

}  // namespace tensorgate
#endif
