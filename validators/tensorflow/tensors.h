// Holds the claims about a constant, or a checkpoint's tensor, against its
// data.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_TENSORS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_TENSORS_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/layout.h"
#include "base/source.h"
#include "parsers/tensorflow/bundle.h"
#include "parsers/tensorflow/schema.h"
#include "parsers/tensorflow/tensor.h"
#include "validators/distributed/tiling.h"

namespace tensorgate::tensorflow {

// Where the numbers of a TensorProto are.
struct ConstantData {
  uint64_t offset = 0;
  // Of all its elements.
  uint64_t length = 0;
  // Whether they must be read with StreamListedValues().
  bool is_listed = false;
};

// `shape` is that of `tensor`, whose type is not string.
absl::StatusOr<ConstantData> ValidateConstant(const Field& tensor,
                                              const Shape& shape);

// Fails for a header that we do not understand, and for an entry that names no
// shard or has no shape.
absl::Status ValidateIndex(const BundleIndex& index, const Budget& budget);

// Fails unless the entry's type is known, and its size fits its shape.
absl::Status ValidateEntrySize(const BundleEntry& entry);

// Fails unless all `entries` lie in a shard of this size. Reports those that
// overlap, and bytes that belong to none. Sorts `entries` by offset.
absl::Status ValidateShard(std::span<const BundleEntry*> entries, uint64_t size,
                           Findings& findings);

// One slice of a partitioned variable.
struct Partition {
  const BundleEntry* entry;
  distributed::Box box;
};

// The slices of `whole`, if they have its type and cover it exactly once.
absl::StatusOr<std::vector<Partition>> FindPartitions(const BundleIndex& index,
                                                      const BundleEntry& whole,
                                                      Budget& budget);

// Streams an entry's bytes from its shard. Finish() verifies the CRC.
std::unique_ptr<ByteStream> StreamEntry(const Source& shard, uint64_t offset,
                                        uint32_t masked_crc);

// Reads a tensor of strings through, and verifies its lengths and both CRCs.
absl::Status VerifyStrings(const Source& shard, const BundleEntry& entry,
                           Budget& budget);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_TENSORS_H_
