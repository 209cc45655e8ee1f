// MATLAB's MAT-files of version 7.3, which are HDF5 behind a user block.
#ifndef TENSORGATE_LOADERS_HDF5_MATLAB_H_
#define TENSORGATE_LOADERS_HDF5_MATLAB_H_

#include <string_view>

#include "base/findings.h"
#include "parsers/hdf5/objects.h"
#include "tensorgate/buffer.h"

namespace tensorgate::hdf5 {

// Whether `user_block`, all that precedes the HDF5 signature, is only the
// header of such a file.
bool IsMatlabHeader(ByteSpan user_block);

// Reports an object that is more than data to MATLAB.
void CheckMatlabVariable(const Object& object, std::string_view path,
                         Findings& findings);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_LOADERS_HDF5_MATLAB_H_
