// The one place where elements change their type.
#ifndef TENSORGATE_KERNELS_CONVERT_H_
#define TENSORGATE_KERNELS_CONVERT_H_

#include <cstdint>

#include "absl/status/status.h"
#include "kernels/dequantize/dequantize.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"

namespace tensorgate {

// Whether elements of `from` can become `to` at all.
absl::Status CheckConvertible(DType from, DType to);

// Converts `count` elements, as Tensor::ReadAs documents. `in` starts on a
// block of `from`, and both spans hold exactly `count` elements, aligned or
// not. `stores` is a hint.
absl::Status ConvertElements(DType from, ByteSpan in, DType to,
                             MutableByteSpan out, uint64_t count,
                             Stores stores = Stores::kCached);

}  // namespace tensorgate

#endif  // TENSORGATE_KERNELS_CONVERT_H_
