// Undoes the filters of one chunk, as a stream that holds a few MiB at most.
#ifndef TENSORGATE_PARSERS_HDF5_FILTERS_H_
#define TENSORGATE_PARSERS_HDF5_FILTERS_H_

#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/source.h"
#include "parsers/hdf5/messages.h"

namespace tensorgate::hdf5 {

inline constexpr uint64_t kChecksumBytes = 4;

struct Chunk {
  bool skips(size_t filter) const { return ((skipped >> filter) & 1) != 0; }

  // Its place in the row-major order of the dataset's grid of chunks.
  uint64_t index;
  // In the file.
  uint64_t offset;
  uint32_t stored_bytes;
  // A bit for each filter that was not applied to it.
  uint32_t skipped;
};

// Streams the `length` bytes that `chunk` had before `filters`, and verifies
// them in Finish(). The filters are deflate, shuffle and Fletcher-32, each once
// at most, and no shuffle follows a deflate. The arguments must outlive it.
absl::StatusOr<std::unique_ptr<ByteStream>> OpenChunk(
    const Source& source, const Chunk& chunk, std::span<const Filter> filters,
    uint64_t length);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_FILTERS_H_
