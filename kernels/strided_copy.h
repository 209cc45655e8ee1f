#ifndef TENSORGATE_KERNELS_STRIDED_COPY_H_
#define TENSORGATE_KERNELS_STRIDED_COPY_H_

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// One axis of a copy. `count` is at least one, and the strides are in bytes.
struct CopyAxis {
  uint64_t count;
  uint64_t in_stride;
  uint64_t out_stride;
};
using CopyAxes = absl::InlinedVector<CopyAxis, 6>;

// The bytes that a copy spans on the side whose stride is given.
uint64_t SpannedBytes(const CopyAxes& axes, uint64_t CopyAxis::* stride,
                      size_t element_bytes);

// Copies an array between two layouts. `element_bytes` is 1, 2, 4, 8 or 16.
void StridedCopy(ByteSpan in, MutableByteSpan out, CopyAxes axes,
                 size_t element_bytes);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_STRIDED_COPY_H_
