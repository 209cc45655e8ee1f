#ifndef TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_
#define TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/findings.h"
#include "parsers/safetensors/index.h"

namespace tensorgate::safetensors {

// Checks that the shards hold every tensor that the index lists, and no others.
class ShardSet {
 public:
  // Reports what is wrong with the index on its own.
  ShardSet(const Index& index, Findings& findings);

  // The files that the index names, sorted, and without idle "./" steps.
  std::vector<std::string_view> shards() const;

  // Replaces each name with the one that the index promises for `shard`, if the
  // two differ only in dots and slashes.
  void RespellAsListed(std::string_view shard,
                       std::span<std::string_view> tensors);

  // Compares the tensors that `shard` holds with those promised for it.
  void ValidateShard(std::string_view shard,
                     std::span<const std::string_view> tensors);

  // Call this once every shard has been read.
  void ValidateTotalSize(uint64_t tensor_bytes);

 private:
  const Index& index_;
  Findings& findings_;
  absl::flat_hash_set<std::string_view> listed_;
  std::map<std::string, std::vector<std::string_view>> tensors_of_;
};

}  // namespace tensorgate::safetensors

#endif  // TENSORGATE_VALIDATORS_SAFETENSORS_SHARD_SET_H_
