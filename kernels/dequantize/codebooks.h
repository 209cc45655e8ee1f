// The codebooks of the IQ and FP4 types, which are ggml's.
#ifndef TENSORGATE_KERNELS_DEQUANTIZE_CODEBOOKS_H_
#define TENSORGATE_KERNELS_DEQUANTIZE_CODEBOOKS_H_

#include <cstdint>

namespace tensorgate::blocks {

// What the sixteen values of a nibble stand for. The FP4 levels are the E2M1
// numbers doubled, which makes them integers.
extern const int8_t kIq4Levels[16];
extern const int8_t kFp4Levels[16];

// A grid point is four or eight signed bytes, the first in the lowest bits.
extern const uint64_t kIq1Grid[2048];
extern const uint64_t kIq2XxsGrid[256];
extern const uint64_t kIq2XsGrid[512];
extern const uint64_t kIq2SGrid[1024];
extern const uint32_t kIq3XxsGrid[256];
extern const uint32_t kIq3SGrid[512];

}  // namespace tensorgate::blocks

#endif  // TENSORGATE_KERNELS_DEQUANTIZE_CODEBOOKS_H_
