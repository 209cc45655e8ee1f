// Scalar conversions for the float types narrower than F32.
#ifndef TENSORGATE_KERNELS_MINIFLOAT_H_
#define TENSORGATE_KERNELS_MINIFLOAT_H_

#include <cstdint>

#include "tensorgate/dtype.h"

namespace tensorgate {

// Exact. `code` holds one element of `dtype` in its low bits.
float DecodeMinifloat(DType dtype, uint32_t code);

// Rounds to nearest even. Overflow gives infinity, or NaN in a type without
// one. `dtype` is a float type of 8 or 16 bits.
uint32_t EncodeMinifloat(DType dtype, double value);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_MINIFLOAT_H_
