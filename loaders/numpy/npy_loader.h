#ifndef TENSORGATE_LOADERS_NUMPY_NPY_LOADER_H_
#define TENSORGATE_LOADERS_NUMPY_NPY_LOADER_H_

#include "loaders/format.h"

namespace tensorgate {

// One NumPy array, or several that were saved to one file in turn.
extern const Format kNpyFormat;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_NUMPY_NPY_LOADER_H_
