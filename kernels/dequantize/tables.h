// Lookup tables that spare the vector kernels some bit twiddling.
#ifndef TENSORGATE_KERNELS_DEQUANTIZE_TABLES_H_
#define TENSORGATE_KERNELS_DEQUANTIZE_TABLES_H_

#include <cstddef>
#include <cstdint>

#include "kernels/dequantize/blocks.h"

namespace tensorgate::blocks {

template <typename T, size_t kSize>
struct Table {
  template <typename Entry>
  constexpr explicit Table(Entry entry) {
    for (size_t i = 0; i < kSize; ++i)
      entries[i] = entry(static_cast<uint8_t>(i));
  }
  [[gnu::always_inline]] T operator[](size_t i) const { return entries[i]; }

  T entries[kSize]{};
};

// Byte `i` is all ones if bit `i` is set.
constexpr uint64_t ByteMask(uint8_t bits) {
  uint64_t mask = 0;
  for (int i = 0; i < 8; ++i) {
    if (bits >> i & 1) mask |= uint64_t{0xFF} << 8 * i;
  }
  return mask;
}

inline constexpr Table<uint64_t, 256> kByteMasks(ByteMask);
inline constexpr Table<uint64_t, 128> kParityMasks([](uint8_t seven_bits) {
  return ByteMask(WithParity(seven_bits));
});
inline constexpr Table<float, 256> kHalvedE8M0(HalvedE8M0);
inline constexpr Table<float, 256> kHalvedE4M3(HalvedE4M3);

}  // namespace tensorgate::blocks

#endif  // TENSORGATE_KERNELS_DEQUANTIZE_TABLES_H_
