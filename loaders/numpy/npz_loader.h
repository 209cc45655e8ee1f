#ifndef TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_
#define TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

// A ZIP archive of NumPy arrays. Must be tried before PyTorch's ZIP format.
extern const Format kNpzFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_
