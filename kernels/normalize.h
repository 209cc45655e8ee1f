// Turns elements as a file stores them into the values that they stand for.
#ifndef TENSORGATE_KERNELS_NORMALIZE_H_
#define TENSORGATE_KERNELS_NORMALIZE_H_

#include "base/layout.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// False if the stored bytes are already what a read returns.
bool NeedsNormalizing(const Layout& layout);

// Swaps bytes, applies the lazy flags and makes bools 0 or 1, in place.
void Normalize(const Layout& layout, MutableByteSpan elements);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_NORMALIZE_H_
