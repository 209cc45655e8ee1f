#ifndef TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_
#define TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

// A ZIP archive of NumPy arrays. Must be tried before PyTorch's ZIP format.
extern const Format kNpzFormat;

// Whether np.load could open the file as an archive, and find an array in it.
bool MayHoldArrays(const Probe& probe, Budget& budget);

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_NPZ_LOADER_H_
