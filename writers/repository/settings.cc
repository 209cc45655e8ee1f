#include "writers/repository/settings.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "parsers/json/json_tree.h"

namespace tensorgate::repository {
namespace {

bool IsOn(const JsonNode& value) {
  return value.kind == JsonNode::Kind::kBool && value.integer == 1;
}

// A model of several parts has the setting in each part's configuration, and
// versions of transformers differ in which one counts. Some models have a name
// of their own for it, and "configuration_files" leads to other settings.
bool IsOffAnywhere(const JsonNode& node) {
  const bool is_tie =
      node.key.starts_with("tie_") && absl::StrContains(node.key, "embed");
  return (is_tie && !IsOn(node)) || node.key == "configuration_files" ||
         std::ranges::any_of(node.items, IsOffAnywhere);
}

absl::StatusOr<Settings> Parse(const SourceFile& config, const Limits& limits) {
  ASSIGN_OR_RETURN(const OpenedFile file, config.Open());
  Budget budget(limits);
  Arena arena;
  ASSIGN_OR_RETURN(const ByteSpan text,
                   file.source->FetchText(arena, budget, "the configuration"));
  ASSIGN_OR_RETURN(const JsonNode root,
                   ParseJsonTree(Cursor(text), arena, budget));
  Settings settings{
      .is_of_diffusers = root.Find("_class_name") != nullptr,
      .names_dtype = root.At("dtype").kind != JsonNode::Kind::kNull ||
                     root.At("torch_dtype").kind != JsonNode::Kind::kNull};
  if (const JsonNode& named = root.At("transformers_weights");
      named.kind == JsonNode::Kind::kString)
    settings.weights_file = named.text;
  settings.ties.model_type = root.At("model_type").text;
  if (IsOffAnywhere(root)) {
    settings.ties.tie_word_embeddings = false;
  } else if (IsOn(root.At("tie_word_embeddings"))) {
    settings.ties.tie_word_embeddings = true;
  }
  return settings;
}

}  // namespace

Settings SettingsIn(std::string_view folder, const Survey& survey,
                    const Limits& limits) {
  const auto config = survey.find(absl::StrCat(folder, "config.json"));
  if (config == survey.end()) return {};
  return Parse(config->second, limits).value_or(Settings());
}

}  // namespace tensorgate::repository
