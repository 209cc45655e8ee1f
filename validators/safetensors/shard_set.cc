// Compares a shard index with the shards that it names. A disagreement usually
// means that the files come from different revisions of the model.
#include "validators/safetensors/shard_set.h"

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/opened_file.h"
#include "base/rules/common.h"
#include "base/rules/safetensors.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate::safetensors {
namespace {

// "./a", ".//a" and "a" are one shard.
std::string PlainSpelling(std::string_view path) {
  // A longer one may be too long for the system, which must stay a fault.
  constexpr size_t kLongest = 1024;
  if (path.size() > kLongest) return std::string(path);
  std::string plain = path.starts_with('/') ? "/" : "";
  for (const std::string_view step :
       absl::StrSplit(FolderPrefix(path), '/', absl::SkipEmpty())) {
    if (step != ".") absl::StrAppend(&plain, step, "/");
  }
  return plain.append(BaseName(path));
}

// transformers lists a TensorFlow variable, whose name ends in ":0", under its
// whole name, and stores it without the first step, which names the model.
std::string_view AsStoredIn(std::string_view shard, std::string_view name) {
  if (!shard.ends_with(".h5") || !name.ends_with(":0")) return name;
  return DropPrefix(name, name.find('/') + 1);
}

}  // namespace

ShardSet::ShardSet(const Index& index, Findings& findings)
    : index_(index), findings_(findings) {
  if (index.has_byte_order_mark)
    findings.Add(rules::kByteOrderMark,
                 "the index starts with a byte order mark", {0});
  if (index.weight_map.empty())
    findings.Add(rules::kShardFormat, "the index names no shards");
  for (const Field& entry : index.weight_map) {
    if (!listed_.insert(entry.key).second) {
      findings.Add(rules::kDuplicateName, "duplicate tensor name in the index",
                   {entry.declared_at, entry.key});
    }
    tensors_of_[PlainSpelling(entry.value)].push_back(entry.key);
  }
}

std::vector<std::string_view> ShardSet::shards() const {
  std::vector<std::string_view> names;
  names.reserve(tensors_of_.size());
  for (const auto& [name, tensors] : tensors_of_) names.push_back(name);
  return names;
}

void ShardSet::RespellAsListed(std::string_view shard,
                               std::span<std::string_view> tensors) {
  const auto dotted = [](std::string_view name) {
    return absl::StrReplaceAll(name, {{"/", "."}});
  };
  absl::flat_hash_map<std::string, std::string_view> promised;
  for (const std::string_view name : tensors_of_[std::string(shard)])
    promised.try_emplace(dotted(name), name);
  for (std::string_view& name : tensors) {
    if (const auto found = promised.find(dotted(name)); found != promised.end())
      name = found->second;
  }
}

void ShardSet::ValidateShard(std::string_view shard,
                             std::span<const std::string_view> tensors) {
  const std::vector<std::string_view>& promised =
      tensors_of_[std::string(shard)];
  absl::flat_hash_set<std::string_view> shortened;
  for (const std::string_view tensor : promised) {
    if (const std::string_view name = AsStoredIn(shard, tensor); name != tensor)
      shortened.insert(name);
  }
  for (const std::string_view tensor : tensors) {
    // A loader that follows the index would miss this tensor.
    if (!listed_.contains(tensor) && !shortened.contains(tensor))
      findings_.Add(rules::kUnlistedTensor, "the index omits this tensor",
                    {.tensor = tensor});
  }
  const absl::flat_hash_set<std::string_view> held(tensors.begin(),
                                                   tensors.end());
  for (const std::string_view tensor : promised) {
    if (held.contains(tensor) || held.contains(AsStoredIn(shard, tensor)))
      continue;
    findings_.Add(rules::kMissingTensor,
                  "the tensor is missing, though the index places it here",
                  {.tensor = tensor});
  }
}

// Writers count total_size in several ways and loaders use it only as a hint,
// so a difference is just a note.
void ShardSet::ValidateTotalSize(uint64_t tensor_bytes) {
  for (const Field& field : index_.metadata) {
    if (field.key != "total_size" || field.value == absl::StrCat(tensor_bytes))
      continue;
    findings_.Add(
        rules::kTotalSize,
        absl::StrCat("total_size is ", Quote(field.value, 24),
                     ", and the tensors hold ", tensor_bytes, " bytes"),
        {field.declared_at});
  }
}

}  // namespace tensorgate::safetensors
