#include "validators/pickle/estimator_contents.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/status_macros.h"
#include "base/work.h"

namespace tensorgate::pickle {
namespace {

// These parts trust their input, so only their owner may hold them.
struct PrivatePart {
  Family owner;
  std::string_view attribute;
  Family part;
};
constexpr PrivatePart kPrivateParts[] = {
    {Family::kTreeModel, "tree_", Family::kTree},
    {Family::kHistogramBoosting, "_bin_mapper", Family::kBinMapper}};

bool HasUnsafeMethods(const Symbol& symbol) {
  return symbol.role == Role::kPath || symbol.role == Role::kNestedLoad ||
         std::ranges::count(kPrivateParts, symbol.family, &PrivatePart::part) >
             0 ||
         symbol.family == Family::kModule ||
         symbol.family == Family::kConfiguration;
}

}  // namespace

absl::Status CheckEstimatorContents(
    const Meanings& meanings, size_t first_call, Budget& budget,
    absl::FunctionRef<void(Ref estimator, Ref held)> refuse) {
  constexpr uint64_t kBytesPerObject = 16;
  const Graph& graph = meanings.graph;
  const Budget::Loan loan(budget);
  absl::flat_hash_set<Ref> seen;
  std::vector<Ref> pending;
  const auto add = [&](Ref ref) {
    if ((ref.is_container() || ref.is(Kind::kCall)) && seen.insert(ref).second)
      pending.push_back(ref);
  };
  for (size_t index = first_call; index < graph.calls.size(); ++index) {
    const Ref estimator(Kind::kCall, index);
    if (meanings.KindOf(estimator).family < Family::kEstimator) continue;
    for (add(estimator); !pending.empty();) {
      const Ref ref = pending.back();
      pending.pop_back();
      RETURN_IF_ERROR(
          budget.Charge(kBytesPerObject, "memory for checking a pickle"));
      for (const Ref item : graph.Items(ref)) add(item);
      if (!ref.is(Kind::kCall)) continue;
      if (HasUnsafeMethods(meanings.KindOf(ref))) refuse(estimator, ref);
      const Call& call = graph.calls[ref.index()];
      for (const Ref part : {call.args, call.list_items, call.dict_items})
        add(part);
      const auto* const own = std::ranges::find(
          kPrivateParts, meanings.KindOf(ref).family, &PrivatePart::owner);
      if (own == std::end(kPrivateParts)) {
        add(call.state);
        continue;
      }
      const std::span<const Ref> state = graph.Items(call.state);
      RETURN_IF_ERROR(ChargeWork(state.size() * sizeof(Ref)));
      for (size_t i = 0; i + 1 < state.size(); i += 2) {
        if (graph.Text(state[i]) != own->attribute ||
            meanings.KindOf(state[i + 1]).family != own->part)
          add(state[i + 1]);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle
