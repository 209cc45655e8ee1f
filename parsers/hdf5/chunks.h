// Reads a chunked dataset in row-major order, in bounded memory.
#ifndef TENSORGATE_PARSERS_HDF5_CHUNKS_H_
#define TENSORGATE_PARSERS_HDF5_CHUNKS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/layout.h"
#include "base/source.h"
#include "parsers/hdf5/filters.h"
#include "parsers/hdf5/messages.h"

namespace tensorgate::hdf5 {

// A dataset's chunks, once the validators have accepted them.
struct ChunkGrid {
  // How many chunks it takes to cover an axis.
  uint64_t ChunksAlong(size_t axis) const {
    return shape[axis] / chunk[axis] + (shape[axis] % chunk[axis] != 0 ? 1 : 0);
  }
  uint64_t chunk_bytes() const {
    return (Product(chunk) * element_bytes).Saturated();
  }

  // Of the same rank, which is at least one. No extent of a chunk is zero.
  Shape shape;
  Shape chunk;
  uint64_t element_bytes = 0;
  // The element that stands where no chunk does. Empty for zeros.
  std::string fill;
  std::vector<Filter> filters;
  // Sorted by index.
  std::vector<Chunk> chunks;
};

inline constexpr uint64_t kLargestWindow = 16 << 20;

// Holds `window_bytes` of the dataset at most, or one element if that is more.
// `source` must outlive the stream.
std::unique_ptr<ByteStream> StreamChunks(
    const Source& source, std::shared_ptr<const ChunkGrid> grid,
    uint64_t window_bytes = kLargestWindow);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_CHUNKS_H_
