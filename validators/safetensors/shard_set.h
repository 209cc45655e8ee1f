#ifndef TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_
#define TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/findings.h"
#include "parsers/safetensors/index.h"

namespace tensorgate::safetensors {

// Checks that the shards hold every tensor that the index lists, and no others.
class ShardSet {
 public:
  // Reports what is wrong with the index on its own.
  ShardSet(const Index& index, Findings& findings);

  // The files that the index names, sorted.
  std::vector<std::string_view> shards() const;

  // Compares the tensors that `shard` holds with those promised for it.
  void ValidateShard(std::string_view shard,
                     std::span<const std::string_view> tensors);

  // Call this once every shard has been read.
  void ValidateTotalSize(uint64_t tensor_bytes);

 private:
  const Index& index_;
  Findings& findings_;
  absl::flat_hash_map<std::string_view, std::string_view> shard_of_;
  std::map<std::string_view, std::vector<std::string_view>> tensors_of_;
};

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_
