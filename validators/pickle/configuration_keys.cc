#include "validators/pickle/configuration_keys.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "tensorgate/text.h"

namespace tensorgate::pickle {
namespace {

bool NamesCode(std::string_view key) {
  return key == "_target_" || key == "_instantiator";
}

// OmegaConf wraps a value in a node with a few attributes.
Ref Unwrapped(const Graph& graph, Ref value) {
  constexpr size_t kMostItems = 16;
  if (!value.is(Kind::kCall)) return value;
  const std::span<const Ref> state =
      Prefix(graph.Items(graph.calls[value.index()].state), kMostItems);
  for (size_t i = 0; i + 1 < state.size(); i += 2) {
    if (graph.Text(state[i]) == "_val") return state[i + 1];
  }
  return value;
}

}  // namespace

void CheckConfigurationKeys(const Graph& graph, size_t first_text,
                            size_t first_container, const Origin& origin,
                            Findings& findings) {
  if (std::ranges::none_of(DropPrefix(graph.texts, first_text), NamesCode))
    return;
  for (size_t index = first_container; index < graph.containers.size();
       ++index) {
    const std::span<const Ref> items = graph.Items(Ref(Kind::kDict, index));
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      const std::string_view key = graph.Text(items[i]);
      if (!NamesCode(key)) continue;
      const Ref value = Unwrapped(graph, items[i + 1]);
      if (value.is(Kind::kNone)) continue;
      origin.Report(
          rules::kPickleConfiguration,
          absl::StrCat(Quote(key), " names ",
                       value.is_text() ? Quote(graph.Text(value)) : "something",
                       ", which ", key == "_target_" ? "Hydra" : "Lightning",
                       " would import and call"),
          std::nullopt, findings);
    }
  }
}

}  // namespace tensorgate::pickle
