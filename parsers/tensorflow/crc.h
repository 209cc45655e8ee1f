// CRC32C, as TensorFlow stores it.
#ifndef TENSORGATE_PARSERS_TENSORFLOW_CRC_H_
#define TENSORGATE_PARSERS_TENSORFLOW_CRC_H_

#include <bit>
#include <cstdint>
#include <string_view>

#include "absl/crc/crc32c.h"
#include "absl/status/status.h"
#include "tensorgate/buffer.h"

namespace tensorgate::tensorflow {

class MaskedCrc {
 public:
  void Add(ByteSpan bytes);

  // The mask keeps data that holds its own CRC from having a trivial one.
  uint32_t value() const {
    return std::rotr(static_cast<uint32_t>(crc_), 15) + 0xA282EAD8U;
  }

  // Fails with `bad-crc`. `what` reads like "its data", and starts at `offset`.
  absl::Status Check(uint32_t stored, std::string_view what,
                     uint64_t offset) const;

 private:
  absl::crc32c_t crc_{0};
};

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_PARSERS_TENSORFLOW_CRC_H_
