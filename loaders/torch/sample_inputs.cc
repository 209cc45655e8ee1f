#include "loaders/torch/sample_inputs.h"

#include <cstddef>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "objects/contents.h"
#include "tensorgate/text.h"
#include "validators/export/names.h"

namespace tensorgate::torch {
namespace {

using objects::Kind;
using objects::Ref;
using objects::Role;

// Other objects may make keys out of their arguments, where we do not look.
bool IsPlainCall(const objects::Checkpoint& inputs, Ref call) {
  const Role role = inputs.meanings().RoleOf(call);
  if (role == Role::kOrderedDict)
    return inputs.meanings().Arguments(call).empty();
  // The policy has reported an unlisted class, or the user has admitted it.
  return role == Role::kSize || role == Role::kUnlisted ||
         objects::IsTensor(inputs, call);
}

absl::Status NotPlain(std::string_view what) {
  return Fault(rules::kProgramCode,
               absl::StrCat("the sample inputs have ", what,
                            ", and torch pastes their keys into Python code"));
}

}  // namespace

absl::Status CheckSampleInputs(const objects::Checkpoint& inputs) {
  const pickle::Graph& graph = inputs.graph();
  // These hold at most what the graph does, which the budget has paid for.
  std::vector<Ref> pending = {inputs.root};
  absl::flat_hash_set<Ref> seen;
  while (!pending.empty()) {
    const Ref value = pending.back();
    pending.pop_back();
    if (value.is(Kind::kCall)) {
      if (!IsPlainCall(inputs, value))
        return NotPlain("an object that is no tensor, list, tuple or dict");
      pending.push_back(graph.calls[value.index()].dict_items);
    }
    if (!value.is_container() || !seen.insert(value).second) continue;
    const std::span<const Ref> items = graph.Items(value);
    for (size_t i = 0; value.is(Kind::kDict) && i < items.size(); i += 2) {
      if (!items[i].is_int() && !items[i].is_text())
        return NotPlain("a key that is no string or integer");
      // Many dicts may share one long key.
      if (seen.insert(items[i]).second &&
          !torch_export::IsPlainText(graph.Text(items[i])))
        return NotPlain("the key " + Quote(graph.Text(items[i])));
    }
    pending.insert(pending.end(), items.begin(), items.end());
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::torch
