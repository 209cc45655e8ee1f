// transformers fills a missing weight with random values and only logs it. So a
// repository loses a name by default only if the checkpoint shares its bytes,
// and if tie_weights() in modeling_utils.py is known to restore that very name.
#include "writers/ties.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/fault.h"
#include "base/rules/folder.h"
#include "tensorgate/structure.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

// How `tie_word_embeddings` decides whether the weights are tied.
enum class When : uint8_t { kAlways, kIfOn, kUnlessOff };

// Model types that tie the same names. A space follows each item.
struct Family {
  When when;
  std::string_view model_types;
  // "ALIAS=KEPT".
  std::string_view pairs;
};

// clang-format off
#include "writers/transformers_ties.inc"
// clang-format on

auto Words(std::string_view text) {
  return absl::StrSplit(text, ' ', absl::SkipEmpty());
}

bool IsRestored(const Family& family, const LoaderTies& loader,
                std::string_view alias) {
  if (loader.tie_word_embeddings.value_or(family.when != When::kIfOn))
    return true;
  // T5 shares its input embeddings whatever the setting. Before version 5,
  // transformers did not then tie the head.
  return family.when == When::kAlways && alias.ends_with("embed_tokens.weight");
}

class TiedNames {
 public:
  explicit TiedNames(std::span<const Tensor> tensors)
      : tensors_(tensors),
        first_(FindTiedTensors(tensors)),
        is_dropped_(tensors.size()),
        kept_of_(tensors.size(), kNone) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      if (first_[i] == i) continue;
      index_of_[tensors[i].name()] = i;
      index_of_[tensors[first_[i]].name()] = first_[i];
    }
  }

  // Drops the aliases that the loader restores. Without a loader, those that
  // any would: the same names are then kept as save_pretrained() keeps.
  void DropKnown(const LoaderTies* loader) {
    std::map<size_t, std::set<size_t>> aliases_of;
    for (const Family& family : kFamilies) {
      const std::vector<std::string_view> types = Words(family.model_types);
      if (loader != nullptr &&
          std::ranges::count(types, loader->model_type) == 0)
        continue;
      for (const std::string_view pair : Words(family.pairs)) {
        const std::pair<std::string_view, std::string_view> names =
            absl::StrSplit(pair, '=');
        const auto alias = index_of_.find(names.first);
        const auto source = index_of_.find(names.second);
        if (alias != index_of_.end() && source != index_of_.end() &&
            alias != source &&
            first_[alias->second] == first_[source->second] &&
            (loader == nullptr || IsRestored(family, *loader, names.first)))
          aliases_of[source->second].insert(alias->second);
      }
    }
    // The classes of one type can have different sources. That of the whole
    // model is the one with the most aliases.
    for (const auto& [source, aliases] : aliases_of) {
      size_t& kept = kept_of_[first_[source]];
      if (kept == kNone || aliases.size() > aliases_of.at(kept).size())
        kept = source;
    }
    for (const auto& [source, aliases] : aliases_of) {
      if (kept_of_[first_[source]] != source) continue;
      for (const size_t alias : aliases) is_dropped_[alias] = true;
    }
  }

  // Drops every other alias, and returns them.
  std::vector<size_t> DropTheRest() {
    std::vector<size_t> dropped;
    for (size_t i = 0; i < tensors_.size(); ++i) {
      size_t& kept = kept_of_[first_[i]];
      if (is_dropped_[i] || kept == i) continue;
      if (kept == kNone) {
        kept = i;
      } else {
        is_dropped_[i] = true;
        dropped.push_back(i);
      }
    }
    return dropped;
  }

  Aliases CopyKeptTo(std::vector<Tensor>& kept) const {
    Aliases aliases;
    for (size_t i = 0; i < tensors_.size(); ++i) {
      if (is_dropped_[i]) {
        aliases.emplace_back(tensors_[i].name(),
                             tensors_[kept_of_[first_[i]]].name());
      } else {
        kept.push_back(tensors_[i]);
      }
    }
    return aliases;
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  std::span<const Tensor> tensors_;
  std::vector<size_t> first_;
  std::vector<bool> is_dropped_;
  // By the first of each group: the one that its aliases refer to.
  std::vector<size_t> kept_of_;
  // Only of the tensors that are tied.
  absl::flat_hash_map<std::string_view, size_t> index_of_;
};

}  // namespace

Aliases DropAliases(const ConvertOptions& options, const LoaderTies* loader,
                    std::vector<Tensor>& tensors) {
  if (options.tied == Tied::kAll || (!options.tied && loader == nullptr))
    return {};
  const std::vector<Tensor> all = std::exchange(tensors, {});
  TiedNames names(all);
  names.DropKnown(loader);
  const std::vector<size_t> unknown =
      options.tied ? names.DropTheRest() : std::vector<size_t>();
  if (loader != nullptr && !unknown.empty() && options.on_warning) {
    Finding warning =
        ToFinding(Fault(rules::kTieNotRestored,
                        "is left out, and from_pretrained may not tie it again",
                        {.tensor = all[unknown.front()].name()}));
    if (unknown.size() > 1)
      absl::StrAppend(&warning.message, ", like ",
                      Count(unknown.size() - 1, "other tensor"));
    options.on_warning(warning);
  }
  return names.CopyKeptTo(tensors);
}

}  // namespace tensorgate
