#include "kernels/dequantize/dequantize.h"

#include <cstddef>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dequantize/dequantize.cc"
#include "hwy/foreach_target.h"
// Highway needs the include above to come first.
#include "hwy/cache_control.h"
#include "hwy/highway.h"
#include "kernels/dequantize/iq_types-inl.h"
#include "kernels/dequantize/k_types-inl.h"
#include "kernels/dequantize/plain_types-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tensorgate::blocks::HWY_NAMESPACE {

template <typename B, Stores kStores>
HWY_NOINLINE void DecodeAll(const uint8_t* HWY_RESTRICT in, size_t count,
                            float* HWY_RESTRICT out) {
  const auto* blocks = reinterpret_cast<const B*>(in);
  Output<kStores> output(out);
  for (size_t i = 0; i < count; ++i) Decode(blocks[i], output);
}

template <typename B>
void DequantizeIf(DType dtype, ByteSpan in, std::span<float> out,
                  Stores stores) {
  if (dtype != B::kDType) return;
  const size_t count = out.size() / B::kElements;
  const uint8_t* blocks = in.first(count * sizeof(B)).data();
  if (stores == Stores::kStreaming && hwy::IsAligned(out.data(), 64)) {
    DecodeAll<B, Stores::kStreaming>(blocks, count, out.data());
    hwy::FlushStream();
  } else {
    DecodeAll<B, Stores::kCached>(blocks, count, out.data());
  }
}

template <typename... B>
void DequantizeAny(BlockList<B...>, DType dtype, ByteSpan in,
                   std::span<float> out, Stores stores) {
  (DequantizeIf<B>(dtype, in, out, stores), ...);
}

void DequantizeVectors(DType dtype, ByteSpan in, std::span<float> out,
                       Stores stores) {
  DequantizeAny(AllBlocks(), dtype, in, out, stores);
}

}  // namespace tensorgate::blocks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tensorgate {
namespace blocks {
namespace {

HWY_EXPORT(DequantizeVectors);

auto BestKernel() { return HWY_DYNAMIC_POINTER(DequantizeVectors); }

}  // namespace
}  // namespace blocks

void Dequantize(DType dtype, ByteSpan in, std::span<float> out, Stores stores) {
  blocks::BestKernel()(dtype, in, out, stores);
}

}  // namespace tensorgate
#endif
