// Small tensors that follow each other in a file share one read, and one block
// of memory. A system call and an allocation would cost more than their bytes.
// Those of any size can share a mapping.
#ifndef TENSORGATE_MODEL_NEIGHBOURS_H_
#define TENSORGATE_MODEL_NEIGHBOURS_H_

#include <cstddef>
#include <span>

#include "absl/status/status.h"
#include "model/tensor_reads.h"
#include "tensorgate/buffer.h"

namespace tensorgate {

// Where the neighbours that start at `first` end, at `last` or before. That is
// `first + 1` for a tensor that has none.
size_t EndOfNeighbours(const TensorReads& reads, size_t first, size_t last);

// Gives the neighbours from `first` on their memory. It is freed with the last
// of the buffers.
absl::Status AllocateTogether(const TensorReads& reads, size_t first,
                              std::span<Buffer> buffers);

// Reads the neighbours from `first` on, one into each destination.
absl::Status ReadTogether(const TensorReads& reads, size_t first,
                          std::span<const MutableByteSpan> destinations);

// Gives each run of mappable neighbours one mapping, which has fewer edges
// than one for each and so takes fewer faults. The other buffers stay empty.
void MapTogether(const TensorReads& reads, size_t most_mappings,
                 std::span<Buffer> buffers);

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_NEIGHBOURS_H_
