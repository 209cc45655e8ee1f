// The two heaps that hold text (HDF5 File Format Specification, III.D and E).
#ifndef TENSORGATE_PARSERS_HDF5_HEAPS_H_
#define TENSORGATE_PARSERS_HDF5_HEAPS_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "parsers/hdf5/datatype.h"
#include "parsers/hdf5/fields.h"
#include "parsers/hdf5/space.h"

namespace tensorgate::hdf5 {

// The names of one group's links, or of one dataset's external files.
class LocalHeap {
 public:
  static absl::StatusOr<LocalHeap> Parse(Space& space, uint64_t address);

  absl::StatusOr<std::string_view> NameAt(uint64_t offset) const;

 private:
  explicit LocalHeap(Fields data) : data_(data) {}

  Fields data_;
};

// Reads arrays of strings. Those of variable length lie in the file's global
// heap, whose collections are parsed when they are first needed.
class StringReader {
 public:
  explicit StringReader(Space& space) : space_(space) {}

  // The strings as h5py gives them. `type` is a type of strings, and `in` holds
  // whole elements. They point into `in` or into the space's arena.
  absl::StatusOr<std::vector<std::string_view>> Read(const Datatype& type,
                                                     Fields in);

 private:
  absl::StatusOr<std::string_view> ReadVariable(Fields in);
  absl::Status ParseCollection(uint64_t address);

  Space& space_;
  absl::flat_hash_set<uint64_t> collections_;
  // By the collection's address and the index in it.
  absl::flat_hash_map<std::pair<uint64_t, uint32_t>, std::string_view> objects_;
};

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_HEAPS_H_
