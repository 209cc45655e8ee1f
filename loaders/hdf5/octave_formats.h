// What GNU Octave's `load` makes of a file that is not HDF5 after all.
#ifndef TENSORGATE_LOADERS_HDF5_OCTAVE_FORMATS_H_
#define TENSORGATE_LOADERS_HDF5_OCTAVE_FORMATS_H_

#include "base/source.h"
#include "tensorgate/buffer.h"

namespace tensorgate::hdf5 {

// False only if Octave would find no value in any format that can hold a
// function handle. `head` is the file's start. The whole file may be read.
bool MayHoldOctaveValues(ByteSpan head, const Source& source);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_LOADERS_HDF5_OCTAVE_FORMATS_H_
