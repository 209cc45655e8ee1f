// Writes the records that gguf.cc parses, as version 3 has them.
#ifndef TENSORGATE_PARSERS_GGUF_ENCODER_H_
#define TENSORGATE_PARSERS_GGUF_ENCODER_H_

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tensorgate/gguf.h"

namespace tensorgate {

class GgufEncoder {
 public:
  explicit GgufEncoder(std::endian order) : order_(order) {}

  // The low `width` bytes.
  void PutNumber(uint64_t bits, uint64_t width);
  void PutType(GgufType type);
  void PutString(std::string_view text);
  // Writes the type, and then the value bit for bit. The value must come from a
  // file of this byte order, which may have any version.
  void PutValue(const GgufValue& value);
  void PutHeader(uint64_t tensor_count, uint64_t metadata_count);
  void PutTensorInfo(const GgufTensorInfo& info, uint64_t offset);
  void PutEncoded(std::string_view bytes) { out_ += bytes; }

  std::string Take() && { return std::move(out_); }

 private:
  std::endian order_;
  std::string out_;
};

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_ENCODER_H_
