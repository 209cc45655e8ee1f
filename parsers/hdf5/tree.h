// Version 1 B-trees, which index the links of a group and the chunks of a
// dataset (HDF5 File Format Specification, III.A.1). A node is
//
//   "TREE", u8 type, u8 level, u16 count, left sibling, right sibling,
//   key, child, key, child, ..., key
//
// and the children at level 0 are symbol nodes or chunks.
#ifndef TENSORGATE_PARSERS_HDF5_TREE_H_
#define TENSORGATE_PARSERS_HDF5_TREE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "parsers/hdf5/fields.h"
#include "parsers/hdf5/space.h"

namespace tensorgate::hdf5 {

struct TreeKey {
  enum class Before : uint8_t { kNode, kLeaf, kNothing };

  Fields fields() const { return {bytes, offset}; }

  ByteSpan bytes;
  uint64_t offset;
  // What follows the key in its node, and the address of that.
  Before before;
  uint64_t child;
};

// The keys of all nodes from left to right, with a node's keys between the two
// keys of its parent. A search finds every leaf only if they are in order.
using Tree = std::vector<TreeKey>;

// A key is the offset of a name in the group's local heap.
absl::StatusOr<Tree> ParseGroupTree(Space& space, uint64_t address);

// A key is u32 stored size, u32 mask of skipped filters and `axes` u64
// coordinates, of which the last counts bytes within an element.
absl::StatusOr<Tree> ParseChunkTree(Space& space, uint64_t address,
                                    uint64_t axes);

}  // namespace tensorgate::hdf5

#endif  // TENSORGATE_PARSERS_HDF5_TREE_H_
