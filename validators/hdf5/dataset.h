// Judges where a dataset keeps its elements.
#ifndef TENSORGATE_VALIDATORS_HDF5_DATASET_H_
#define TENSORGATE_VALIDATORS_HDF5_DATASET_H_

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/layout.h"
#include "parsers/hdf5/chunks.h"
#include "parsers/hdf5/objects.h"
#include "parsers/hdf5/space.h"

namespace tensorgate::hdf5 {

// Fails if reading the object would open another file or load a plugin. The
// object may be incomplete.
absl::Status ValidateSelfContained(const Object& object);

// The calls below take a dataset that ValidateObject() has accepted.

// Its type and shape. The type is kUnknown unless it is understood.
Layout LayoutOf(const Object& dataset);

// `length` bytes of elements, which lie at `offset` unless there is a grid.
struct Elements {
  uint64_t offset = 0;
  uint64_t length = 0;
  std::shared_ptr<const ChunkGrid> grid;
};

// Claims the dataset's bytes in `space`, so it is called once for each.
absl::StatusOr<Elements> ValidateElements(const Object& dataset, Space& space);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_VALIDATORS_HDF5_DATASET_H_
