#ifndef TENSORGATE_LOADERS_HDF5_FORMATS_H_
#define TENSORGATE_LOADERS_HDF5_FORMATS_H_

#include "loaders/format.h"

namespace tensorgate {

extern const Format kHdf5Format;

}  // namespace tensorgate

#endif  // TENSORGATE_LOADERS_HDF5_FORMATS_H_
