#ifndef TENSORGATE_KERNELS_CRC32_H_
#define TENSORGATE_KERNELS_CRC32_H_

#include <cstdint>

#include "tensorgate/buffer.h"

namespace tensorgate {

// ZIP's CRC-32 of `bytes`, continued from the CRC of what came before them.
uint32_t Crc32(ByteSpan bytes, uint32_t before = 0);

// The CRC-32 of two runs of bytes, from the CRC of each.
uint32_t JoinCrc32(uint32_t first, uint32_t second, uint64_t second_length);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_CRC32_H_
