#include "kernels/crc32.h"

#include "libdeflate.h"
#include "zlib-ng.h"

namespace tensorgate {

uint32_t Crc32(ByteSpan bytes, uint32_t before) {
  // libdeflate takes a null pointer as a request for the initial value.
  return bytes.empty() ? before
                       : libdeflate_crc32(before, bytes.data(), bytes.size());
}

uint32_t JoinCrc32(uint32_t first, uint32_t second, uint64_t second_length) {
  return zng_crc32_combine(first, second,
                           static_cast<z_off64_t>(second_length));
}

}  // namespace tensorgate
