// Judges the attributes of an HDF5 file that some loader runs as a program.
#ifndef TENSORGATE_LOADERS_HDF5_PROGRAMS_H_
#define TENSORGATE_LOADERS_HDF5_PROGRAMS_H_

#include <string_view>

#include "base/scan_context.h"
#include "parsers/hdf5/objects.h"

namespace tensorgate::hdf5 {

// `path` is the object's, and empty for the root.
void CheckPrograms(const Object& object, std::string_view path,
                   const ScanContext& scan);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_LOADERS_HDF5_PROGRAMS_H_
