// Rules for HDF5 files.
#ifndef TENSORGATE_BASE_RULES_HDF5_H_
#define TENSORGATE_BASE_RULES_HDF5_H_

#include "base/rules/define.h"

namespace tensorgate::rules {

inline constexpr Rule kHdf5Structure = Invalid(
    "hdf5-structure", Code::kDataLoss,
    "A structure of an HDF5 file is malformed, or contradicts another. Readers "
    "then fail, read other memory or see different contents. The file is "
    "damaged or was crafted.");
inline constexpr Rule kHdf5Cycle =
    Invalid("hdf5-cycle", Code::kDataLoss,
            "A group of an HDF5 file contains itself, so a loader that walks "
            "the groups never ends.");
inline constexpr Rule kHdf5Feature = Unchecked(
    "hdf5-feature", Code::kUnimplemented,
    "An HDF5 file uses a structure that tensorgate does not read, and what "
    "lies behind it was not checked. Keras writes none of them. Save the file "
    "again with h5py's default settings.");
inline constexpr Rule kHdf5OtherFile = Escapes(
    "hdf5-other-file",
    "An HDF5 file refers to another file, by an external link, external "
    "storage, a virtual dataset or a file driver. A loader that follows the "
    "reference can read any of your files into the model's weights.");
inline constexpr Rule kHdf5Plugin = RunsCode(
    "hdf5-plugin",
    "A dataset names a filter that is not built into h5py. libhdf5 then loads "
    "the native libraries in its plugin folders to find it. Save the file "
    "again with gzip or without compression.");
inline constexpr Rule kHdf5Checksum =
    Damaged("hdf5-checksum", Code::kDataLoss,
            "A chunk of a dataset does not match its Fletcher-32 checksum. "
            "Download the file again. The other datasets can still be read.");
inline constexpr Rule kHdf5SoftLink = Warning(
    "hdf5-soft-link",
    "An HDF5 file has a soft link, which is a second path to something in the "
    "same file. Tensors are listed only under their own paths, so a loader "
    "that follows the link sees more names. Keras 3 refuses such links.");
inline constexpr Rule kHdf5UserBlock =
    Note("hdf5-user-block",
         "Other bytes come before the HDF5 signature. libhdf5 skips them, and "
         "they were checked as the loaders that start at byte 0 read them.");

inline constexpr const Rule* kHdf5Rules[] = {
    &kHdf5Structure, &kHdf5Cycle,    &kHdf5Feature,  &kHdf5OtherFile,
    &kHdf5Plugin,    &kHdf5Checksum, &kHdf5SoftLink, &kHdf5UserBlock};

}  // namespace tensorgate::rules

#endif  // TENSORGATE_BASE_RULES_HDF5_H_
