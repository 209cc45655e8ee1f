// Judges an HDF5 file's superblock, and the graph of its objects. The aim is
// that libhdf5 can find no object, link or attribute but those that were
// parsed, and finds each under the same name.
#ifndef TENSORGATE_VALIDATORS_HDF5_GROUPS_H_
#define TENSORGATE_VALIDATORS_HDF5_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "parsers/hdf5/objects.h"
#include "parsers/hdf5/space.h"

namespace tensorgate::hdf5 {

// Fails if the file's objects cannot be parsed.
absl::Status ValidateSuperblock(const Superblock& superblock,
                                uint64_t file_size, Findings& findings);

absl::Status ValidateRoot(const Superblock& superblock, const Object& root);

// Checks the links and the attributes of the object at `path`. Fails if its
// messages do not make one kind of object, or were not all read.
absl::Status ValidateObject(const Objects& objects, const Object& object,
                            std::string_view path, Findings& findings);

// Visits the objects depth first, once for each path that leads to them. A path
// has no leading slash, so the root's is empty. Fails at a cycle.
absl::Status ForEachPath(
    const Objects& objects, Budget& budget,
    absl::FunctionRef<absl::Status(std::string_view path, size_t object)>
        visit);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_VALIDATORS_HDF5_GROUPS_H_
