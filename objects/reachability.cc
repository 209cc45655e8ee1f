#include "objects/reachability.h"

#include <span>

#include "base/status_macros.h"
#include "objects/children.h"
#include "objects/contents.h"

namespace tensorgate::objects {

absl::StatusOr<Reachability> Reachability::Find(const Checkpoint& checkpoint,
                                                Budget& budget) {
  const pickle::Graph& graph = checkpoint.graph();
  const size_t objects = graph.containers.size() + graph.calls.size() +
                         graph.persistent_ids.size();
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(objects) * (sizeof(Way) + 4 * sizeof(Ref)),
                    "memory for finding unnamed arrays"));
  Reachability reachability(checkpoint);
  reachability.ways_.resize(objects);
  reachability.Add(checkpoint.root, Way::kDirect);
  reachability.Add(checkpoint.constants, Way::kDirect);
  while (!reachability.pending_.empty()) {
    const Ref ref = reachability.pending_.back();
    reachability.pending_.pop_back();
    RETURN_IF_ERROR(reachability.Follow(ref, budget));
  }
  return reachability;
}

size_t Reachability::SlotOf(Ref ref) const {
  const pickle::Graph& graph = checkpoint_.graph();
  if (ref.is_container()) return ref.index();
  return ref.index() + graph.containers.size() +
         (ref.is(Kind::kCall) ? 0 : graph.calls.size());
}

void Reachability::Add(Ref ref, Way way) {
  ref = checkpoint_.Resolve(ref);
  if (!ref.is_container() && !ref.is(Kind::kCall) && !ref.is(Kind::kPersistent))
    return;
  Way& known = ways_[SlotOf(ref)];
  if (known >= way) return;
  known = way;
  pending_.push_back(ref);
}

absl::Status Reachability::Follow(Ref ref, Budget& budget) {
  const pickle::Graph& graph = checkpoint_.graph();
  const Way way = To(ref);
  for (const Ref item : graph.Items(ref)) Add(item, way);
  if (!ref.is(Kind::kCall)) return absl::OkStatus();
  const pickle::Call& call = graph.calls[ref.index()];

  Way onward = way;
  if (way == Way::kDirect && IsOpaque(checkpoint_, ref)) {
    ASSIGN_OR_RETURN(const Children children,
                     ChildrenOf(checkpoint_, ref, ListItems::kObjects, budget));
    if (children.of_module) onward = Way::kAside;
    for (const Child& child : children.named) Add(child.value, way);
  }
  // Before PyTorch 0.4, a parameter's state is (data, gradient, ...).
  if (const std::span<const Ref> state = graph.Items(call.state);
      checkpoint_.meanings().MadeBy(ref) == Role::kParameterClass &&
      state.size() == 5) {
    Add(state[0], way);
    onward = Way::kAside;
  }
  for (const Ref part : {call.callee, call.args, call.kwargs, call.state,
                         call.list_items, call.dict_items})
    Add(part, onward);
  return absl::OkStatus();
}

}  // namespace tensorgate::objects
