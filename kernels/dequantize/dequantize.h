// Turns ggml's quantized blocks into F32. The results equal ggml's bit for bit,
// except in the sign and payload of a NaN.
#ifndef TENSORGATE_KERNELS_DEQUANTIZE_DEQUANTIZE_H_
#define TENSORGATE_KERNELS_DEQUANTIZE_DEQUANTIZE_H_

#include <span>

#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"

namespace tensorgate {

enum class Stores {
  kCached,
  // Bypasses the cache: faster for an output that is far larger than it, and
  // slower for one that is read next. Needs an output aligned to 64 bytes, and
  // is otherwise the same as kCached.
  kStreaming,
};

// `dtype` is quantized, and `out` holds whole blocks of it. `in` may hold any
// bytes at any alignment, but at least that many blocks. Uses the best
// instruction set that the processor has.
void Dequantize(DType dtype, ByteSpan in, std::span<float> out,
                Stores stores = Stores::kCached);

// The same an element at a time: the specification that Dequantize() is held
// to.
void DequantizeScalar(DType dtype, ByteSpan in, std::span<float> out);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_DEQUANTIZE_DEQUANTIZE_H_
