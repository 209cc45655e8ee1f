// What the .metadata pickle of a distributed checkpoint claims.
#ifndef TENSORGATE_OBJECTS_DISTRIBUTED_METADATA_H_
#define TENSORGATE_OBJECTS_DISTRIBUTED_METADATA_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/layout.h"
#include "base/region.h"
#include "objects/checkpoint_reader.h"
#include "tensorgate/buffer.h"

namespace tensorgate::objects {

// Its texts point into the checkpoint that it was read with.
struct DistributedMetadata {
  struct Chunk {
    Shape offsets;
    Shape sizes;
  };

  // An entry of the flattened state dict.
  struct Item {
    std::string_view name;
    // Null for an item that is no tensor, and is saved whole as bytes.
    const pickle::ElementType* element = nullptr;
    Shape shape;
    std::vector<Chunk> chunks;
  };

  // The bytes of a file that hold one chunk, or one item that is no tensor.
  struct Span {
    std::string_view name;
    // Those of the chunk.
    std::optional<Shape> offsets;
    std::string_view path;
    uint64_t offset = 0;
    uint64_t length = 0;
    // What the bytes went through, such as "stream.zstd/1".
    std::vector<std::string_view> transforms;
  };

  std::vector<Item> items;
  std::vector<Span> spans;
};

// Whether the first global of a pickle that starts so is the class Metadata.
bool StartsLikeDistributedMetadata(ByteSpan head);

// Reads and judges the pickle, in which the checkpoint's own classes are
// allowed. Fails with `torch-structure` if it is not what torch writes.
absl::StatusOr<DistributedMetadata> ReadDistributedMetadata(
    CheckpointReader& reader, const Region& region);

}  // namespace tensorgate::objects

#endif  // TENSORGATE_OBJECTS_DISTRIBUTED_METADATA_H_
