// Holds every vector kernel that this machine can run against the scalar one.
#ifndef TENSORGATE_TESTS_GGUF_KERNEL_ORACLE_H_
#define TENSORGATE_TESTS_GGUF_KERNEL_ORACLE_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hwy/targets.h"
#include "kernels/dequantize/dequantize.h"

namespace tensorgate {

inline std::vector<DType> QuantizedTypes() {
  std::vector<DType> types;
  for (const DTypeInfo& info : AllDTypes()) {
    if (info.kind == DTypeKind::kQuantized) types.push_back(info.dtype);
  }
  return types;
}

// All NaNs are alike; every other value, the zeros too, is its bits.
inline uint32_t CanonicalBits(float value) {
  return std::isnan(value) ? 0x7FC00000 : std::bit_cast<uint32_t>(value);
}

inline std::vector<float> ScalarValues(DType dtype, ByteSpan blocks) {
  std::vector<float> values(blocks.size() / Info(dtype).block_bytes *
                            Info(dtype).block_elements);
  DequantizeScalar(dtype, blocks, values);
  return values;
}

// Describes the first difference over the whole blocks in `blocks`, with the
// output `shift` floats past a cache line. Empty if there is none.
inline std::string FindKernelMismatch(DType dtype, ByteSpan blocks,
                                      size_t shift) {
  constexpr float kUntouched = 12345.678F;
  const std::vector<float> values = ScalarValues(dtype, blocks);
  std::vector<float> want(shift + values.size() + 16, kUntouched);
  std::ranges::copy(values, want.begin() + shift);
  Buffer memory = *Buffer::Allocate(want.size() * sizeof(float));
  const std::span<float> got = memory.as<float>();
  static const std::vector<int64_t> targets =
      hwy::SupportedAndGeneratedTargets();
  for (const int64_t target : targets) {
    for (const Stores stores : {Stores::kCached, Stores::kStreaming}) {
      std::ranges::fill(got, kUntouched);
      hwy::SetSupportedTargetsForTest(target);
      Dequantize(dtype, blocks, got.subspan(shift, values.size()), stores);
      hwy::SetSupportedTargetsForTest(0);
      const auto [found, expected] =
          std::ranges::mismatch(got, want, {}, CanonicalBits, CanonicalBits);
      if (found == got.end()) continue;
      return absl::StrCat(Name(dtype), " on ", hwy::TargetName(target),
                          ": float ", found - got.begin(), " is ", *found,
                          ", not ", *expected);
    }
  }
  return "";
}

}  // namespace tensorgate

#endif  // TENSORGATE_TESTS_GGUF_KERNEL_ORACLE_H_
