// Reads a sparse tensor as a dense one.
#ifndef TENSORGATE_PARSERS_TFLITE_SPARSE_H_
#define TENSORGATE_PARSERS_TFLITE_SPARSE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "base/source.h"
#include "parsers/tflite/model.h"

namespace tensorgate::tflite {

// A sparse tensor that has been validated.
struct SparsePlan {
  struct Level : SparseLevel {
    // How many coordinates it has.
    uint64_t extent = 0;
    // The bytes of the dense tensor between two coordinates.
    uint64_t stride = 0;
    // The bytes from the first that a node of this level may set to the last.
    uint64_t span = 0;
  };

  std::vector<Level> levels;
  // One for each node of the last level.
  Vector values;
};

// The bytes of the dense tensor, in row-major order. It holds a fixed amount of
// memory. `source` must outlive the stream.
std::unique_ptr<ByteStream> Densify(const Source& source,
                                    std::shared_ptr<const SparsePlan> plan);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_PARSERS_TFLITE_SPARSE_H_
