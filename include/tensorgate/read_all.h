#ifndef TENSORGATE_READ_ALL_H_
#define TENSORGATE_READ_ALL_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "tensorgate/buffer.h"
#include "tensorgate/dtype.h"
#include "tensorgate/tensor.h"

namespace tensorgate {
struct ReadAllOptions {
  // What each tensor is read as, like Tensor::ReadAs(). Empty keeps the types.
  std::span<const DType> dtypes;
  // Use Tensor::Map() where the type is kept. Neighbours share one mapping. A
  // process has only some 65,000, so of very many others the smaller are
  // copied.
  bool map = false;
  // Once this is true, the reads stop and the result is Cancelled.
  const std::atomic<bool>* cancel = nullptr;
};

// One buffer for each tensor, in order. Faster than a loop over Read(), because
// small tensors are spread over the threads that their model was opened with.
// Tensors of up to 16 KiB share blocks of up to 256 KiB, each of which is freed
// with its last buffer.
// A tensor that is not readable() fails the call before anything is read.
absl::StatusOr<std::vector<Buffer>> ReadAll(std::span<const Tensor> tensors,
                                            const ReadAllOptions& options = {});

// The same into the caller's memory; `map` has no effect. Each destination
// holds exactly its tensor's bytes, or nothing is read. No two overlap. After a
// later failure, any of them may hold unverified bytes.
absl::Status ReadAllInto(std::span<const Tensor> tensors,
                         std::span<const MutableByteSpan> destinations,
                         const ReadAllOptions& options = {});

// Some of a tensor's bytes, as Tensor::ReadAs() would give them.
struct Piece {
  // An index into the tensors.
  size_t tensor;
  // Where the bytes belong in the tensor.
  uint64_t offset;
  // Starts a multiple of 64 bytes into its buffer.
  ByteSpan bytes;
  // A tensor's last piece comes only after what Tensor::Read() would verify
  // has passed. Until then, its earlier pieces may yet turn out to be damaged.
  bool is_last;
};

struct Chunk {
  // An index into the ring.
  size_t buffer;
  std::span<const Piece> pieces;
};

struct StreamAllOptions {
  // As in ReadAllOptions.
  std::span<const DType> dtypes;
  // How many further chunks are taken before a chunk's buffer is filled again.
  // With 1, a copy that `take` starts may run until the next call returns.
  size_t held_chunks = 0;
  const std::atomic<bool>* cancel = nullptr;
};

// Reads tensors of any size through a few buffers of the caller's, such as
// pinned memory on the way to a GPU. The threads that the model was opened with
// fill, convert and verify, while this thread calls `take` for each chunk.
//
// Every tensor comes, in order, as one or more pieces. `take`'s error ends the
// call and is its result. The ring has more buffers than `held_chunks`, and
// 1 MiB each is enough for any tensor. Nothing writes to them after the call.
absl::Status StreamAll(std::span<const Tensor> tensors,
                       std::span<const MutableByteSpan> ring,
                       absl::FunctionRef<absl::Status(const Chunk&)> take,
                       const StreamAllOptions& options = {});

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_READ_ALL_H_
