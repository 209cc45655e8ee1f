// Loads sharded Keras weights through their map (parsers/keras/shard_map.h).
// Each shard is loaded by its own format into the same model.
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/opened_file.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "loaders/keras/formats.h"
#include "loaders/load.h"
#include "parsers/json/string_search.h"
#include "parsers/keras/shard_map.h"
#include "validators/keras/shards.h"

namespace tensorgate {
namespace {

// Keras finds the key however it is spelled, and wherever it stands.
bool MayHaveWeightMap(const Source& source) {
  Budget budget{Limits()};
  Arena arena;
  const absl::StatusOr<ByteSpan> text =
      source.FetchText(arena, budget, "the shard map");
  // Loading a file that cannot be searched reports why.
  if (!text.ok()) return true;
  if (!absl::StripLeadingAsciiWhitespace(AsText(*text)).starts_with('{'))
    return false;
  bool found = false;
  ForEachJsonString(Cursor(*text), [&](const JsonString& string) {
    found |= string.is_key && string.text == "weight_map";
  });
  return found;
}

// Only the name tells this map from the index of transformers. Other programs
// have files such as class_weights.json, so the name alone claims nothing.
Match MatchShardMap(const Probe& probe) {
  return absl::EndsWithIgnoreCase(probe.path, ".weights.json") &&
                 MayHaveWeightMap(probe.source)
             ? Match::kYes
             : Match::kNo;
}

// ShardedH5IOStore opens this file whatever the map says.
std::string FirstShardOf(std::string_view path) {
  const std::string_view name = BaseName(path);
  return absl::StrCat(
      absl::StrReplaceAll(Prefix(name, name.rfind('.')), {{".weights", ""}}),
      "_00000.weights.h5");
}

absl::Status LoadShard(LoadContext& context, const Input& shard,
                       std::span<const keras::Placement> promised) {
  const size_t first = context.model().tensors().size();
  RETURN_IF_ERROR(LoadFile(context, shard, FileRole::kShard));
  std::vector<std::string_view> names;
  for (const Tensor& tensor : DropPrefix(context.model().tensors(), first))
    names.push_back(tensor.name());
  keras::CheckShard(promised, names, context.findings());
  return absl::OkStatus();
}

absl::Status LoadShardMap(LoadContext& context, const Input& input) {
  // What the map of shards and the check of each keep for an entry.
  constexpr uint64_t kBytesPerEntry = 192;
  Budget& budget = context.budget();
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   input.source->FetchText(arena, budget, "the shard map"));
  ASSIGN_OR_RETURN(const std::vector<keras::Placement> placements,
                   keras::ParseShardMap(Cursor(text), arena, budget));
  RETURN_IF_ERROR(budget.Charge(CheckedU64(placements.size()) * kBytesPerEntry,
                                "memory for the shard map"));
  const std::string first = FirstShardOf(input.path);
  std::map<std::string_view, std::vector<keras::Placement>> shards = {
      {first, {}}};
  for (const keras::Placement& placement : placements)
    shards[placement.shard].push_back(placement);
  RETURN_IF_ERROR(
      budget.Check(&Limits::max_files, shards.size(), "the number of shards"));
  for (const auto& shard : shards) {
    context.WithSibling(shard.first, [&](const Input& part) {
      return LoadShard(context, part, shard.second);
    });
  }
  return absl::OkStatus();
}

}  // namespace

constexpr Format kKerasShardsFormat = {.name = "keras-shards",
                                       .match = MatchShardMap,
                                       .load = LoadShardMap,
                                       .parts = Parts::kListedModels};

}  // namespace tensorgate
