#include "writers/text_metadata.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/findings.h"
#include "base/rules/folder.h"
#include "base/utf8.h"
#include "model/model_state.h"
#include "tensorgate/text.h"

namespace tensorgate {
namespace {

bool IsPlaceholder(const Model& model, const std::string& text) {
  return text.starts_with('<') &&
         std::ranges::any_of(model.state().details, [&](const auto& details) {
           return details->IsPlaceholder(text);
         });
}

// The first thing that `value` lacks. Loaders bound the depth of their values.
std::optional<std::string> DescribeLoss(const Model& model,
                                        const Value& value) {
  if (const auto* text = value.get<std::string>()) {
    if (IsPlaceholder(model, *text))
      return absl::StrCat(Quote(*text), " stands for a value");
  } else if (const auto* list = value.get<Value::List>()) {
    if (list->omitted > 0) {
      return absl::StrCat("a list keeps ", Count(list->items.size(), ""),
                          " of ",
                          Count(list->items.size() + list->omitted, "item"));
    }
    for (const Value& item : list->items) {
      if (auto loss = DescribeLoss(model, item)) return loss;
    }
  } else if (const auto* map = value.get<Value::Map>()) {
    for (const auto& [key, item] : *map) {
      if (auto loss = DescribeLoss(model, item)) return loss;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> TextMetadata(
    const Model& model, const Aliases& aliases,
    const std::function<void(const Finding&)>& on_warning) {
  Findings findings;
  const auto utf8 = [](std::string text) {
    return IsUtf8(text) ? std::move(text) : Escape(text);
  };
  std::vector<std::pair<std::string, std::string>> metadata;
  absl::flat_hash_map<std::string, size_t> index_of;
  const auto add = [&](std::string key, std::string text) {
    const std::string wanted = key;
    for (size_t copy = metadata.size(); index_of.contains(key); ++copy)
      key = absl::StrCat(wanted, "#", copy);
    index_of[key] = metadata.size();
    metadata.emplace_back(std::move(key), std::move(text));
  };
  // These come first, so that they keep their keys.
  for (const auto& details : model.state().details) {
    for (const auto& [key, value] : details->ConversionMetadata()) {
      if (!index_of.contains(key)) add(key, ToText(value));
    }
  }
  for (const auto& [alias, kept] : aliases) add(alias, kept);
  for (const auto& [key, value] : model.metadata()) {
    if (const std::optional<std::string> loss = DescribeLoss(model, value)) {
      findings.Add(rules::kMetadataShortened,
                   absl::StrCat("the metadata ", Quote(key),
                                " is not carried whole: ", *loss));
    }
    std::string text = utf8(ToText(value));
    const auto earlier = index_of.find(key);
    if (earlier == index_of.end() || metadata[earlier->second].second != text)
      add(utf8(key), std::move(text));
  }
  if (on_warning) {
    for (const Finding& finding : findings.list()) on_warning(finding);
  }
  return metadata;
}

}  // namespace tensorgate
