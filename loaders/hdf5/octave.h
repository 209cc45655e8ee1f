// The values that GNU Octave's `load` makes of an HDF5 file of any name.
#ifndef TENSORGATE_LOADERS_HDF5_OCTAVE_H_
#define TENSORGATE_LOADERS_HDF5_OCTAVE_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/findings.h"
#include "parsers/hdf5/objects.h"

namespace tensorgate::hdf5 {

// A value's type is the text of another object, which may be met before or
// after it. So the values are collected first.
class OctaveValues {
 public:
  // For each object once. `strings` are the elements of a dataset of text.
  absl::Status Add(const Object& object, size_t index, std::string_view path,
                   std::span<const std::string_view> strings, Budget& budget);

  // Reports each value that is more than data.
  void Check(Findings& findings) const;

 private:
  struct Marked {
    const Object* group;
    std::string_view path;
  };

  Arena paths_;
  std::vector<Marked> marked_;
  absl::flat_hash_set<size_t> plain_types_;
};

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_LOADERS_HDF5_OCTAVE_H_
