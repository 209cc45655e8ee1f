// F16 and BF16 to and from F32, with the best instruction set of the machine.
// Every one gives the bits of kernels/minifloat.h. No span needs alignment, and
// `out` holds exactly as many elements as `in`.
#ifndef TENSORGATE_KERNELS_HALF_H_
#define TENSORGATE_KERNELS_HALF_H_

#include "tensorgate/buffer.h"

namespace tensorgate {

void F16ToF32(ByteSpan in, MutableByteSpan out);
void BF16ToF32(ByteSpan in, MutableByteSpan out);
void F32ToF16(ByteSpan in, MutableByteSpan out);
void F32ToBF16(ByteSpan in, MutableByteSpan out);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_HALF_H_
