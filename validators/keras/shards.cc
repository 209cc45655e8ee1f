#include "validators/keras/shards.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate::keras {

void CheckShard(std::span<const Placement> promised,
                std::span<const std::string_view> tensors, Findings& findings) {
  absl::flat_hash_map<std::string_view, bool> is_present;
  for (const Placement& placement : promised)
    is_present.try_emplace(placement.group, false);
  for (const std::string_view tensor : tensors) {
    const auto group = is_present.find(Prefix(tensor, tensor.rfind('/')));
    if (group != is_present.end()) {
      group->second = true;
    } else {
      findings.Add(rules::kUnlistedTensor,
                   "the map does not place its group in this shard",
                   {.tensor = tensor});
    }
  }
  for (const Placement& placement : promised) {
    if (is_present[placement.group]) continue;
    findings.Add(
        rules::kMissingTensor,
        absl::StrCat("the map places the group ", Quote(placement.group),
                     " in this shard, which holds nothing of it"));
  }
}

}  // namespace tensorgate::keras
