// A tensor whose elements lie in several others.
#ifndef TENSORGATE_MODEL_JOINED_H_
#define TENSORGATE_MODEL_JOINED_H_

#include <vector>

#include "base/layout.h"
#include "model/storage.h"
#include "model/tensor_record.h"

namespace tensorgate {

// A readable tensor of the same model, and the box of the whole that it fills.
struct JoinedChunk {
  const TensorRecord* record;
  Shape offsets;
  Shape sizes;
};

// The decoder of a derived storage that gives the whole in row-major order. The
// chunks are not empty, have one type, and tile `shape` exactly. A chunk's
// checksum is verified when its last element is read.
Decoder JoinChunks(Shape shape, std::vector<JoinedChunk> chunks);

// The most that the decoder of a chunk's own storage may hold.
inline constexpr uint64_t kChunkDecoderBytes = 10 << 20;

}  // namespace tensorgate

#endif  // TENSORGATE_MODEL_JOINED_H_
