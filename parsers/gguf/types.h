// GGUF's numbering of tensor types and value types.
#ifndef TENSORGATE_PARSERS_GGUF_TYPES_H_
#define TENSORGATE_PARSERS_GGUF_TYPES_H_

#include <cstdint>
#include <string_view>

#include "tensorgate/dtype.h"
#include "tensorgate/gguf.h"

namespace tensorgate {

// kUnknown for an id that ggml has retired or never had.
DType DTypeOfGgmlId(uint32_t id);

// What a retired id used to mean; empty for any other.
std::string_view RetiredGgmlName(uint32_t id);

// Zero for strings and arrays.
uint64_t FixedSize(GgufType type);

}  // namespace tensorgate

#endif  // TENSORGATE_PARSERS_GGUF_TYPES_H_
