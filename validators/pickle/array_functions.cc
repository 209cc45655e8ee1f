#include "validators/pickle/array_functions.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kPlaces[] = {"func", "inverse_func", "pooling_func"};

}  // namespace

Ref FindMisplacedArrayFunction(const Meanings& meanings,
                               size_t first_container) {
  const Graph& graph = meanings.graph;
  for (size_t index = first_container; index < graph.containers.size();
       ++index) {
    const std::span<const Ref> items = graph.Items(Ref(Kind::kTuple, index));
    Ref function;
    bool has_keywords = false;
    for (size_t i = 0; i < items.size(); ++i) {
      const std::string_view key = i % 2 == 1 ? graph.Text(items[i - 1]) : "";
      has_keywords |= key.ends_with("kw_args") && !items[i].is(Kind::kNone);
      if (meanings.SymbolOf(items[i]).family != Family::kArrayFunction)
        continue;
      function = items[i];
      if (std::ranges::count(kPlaces, key) == 0) return function;
    }
    if (has_keywords && function.is(Kind::kGlobal)) return function;
  }
  return {};
}

}  // namespace tensorgate::pickle
