#include "objects/walk.h"

#include <algorithm>

#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/equal_keys.h"

namespace tensorgate::objects {
namespace {

constexpr std::string_view kWhat = "memory for naming tensors";
constexpr std::string_view kLoneTensor = "tensor";

}  // namespace

absl::Status Walker::Walk(Ref root, const std::optional<std::string>& root_name,
                          Visitor visit) {
  const size_t objects =
      checkpoint_.graph().containers.size() + checkpoint_.graph().calls.size();
  RETURN_IF_ERROR(
      budget_.Charge((objects - marks_.size()) * sizeof(uint32_t), kWhat));
  marks_.resize(objects);
  name_ = root_name.value_or("");
  RETURN_IF_ERROR(Enter(root, root_name.has_value(), visit));
  return Run(visit);
}

absl::Status Walker::WalkLeftOut(Visitor visit) {
  repeats_ = false;
  // The list grows while it is walked.
  for (size_t next = 0; next < left_out_.size();) {
    LeftOut module = std::move(left_out_[next++]);
    name_ = std::move(module.name);
    path_.push_back({.children = std::move(module.children),
                     .name_length = name_.size(),
                     .has_name = module.has_name});
    RETURN_IF_ERROR(Run(visit));
  }
  return absl::OkStatus();
}

absl::Status Walker::Run(Visitor visit) {
  while (!path_.empty()) {
    Frame& frame = path_.back();
    if (frame.next == frame.children.size()) {
      Leave();
      continue;
    }
    const Child child = frame.children[frame.next++];
    if (!MayHoldTensors(child.value)) continue;
    const bool has_step = child.step != Child::Step::kNone;
    name_.resize(frame.name_length);
    if (has_step && frame.has_name) name_.push_back('.');
    AppendStep(checkpoint_, child, name_);
    RETURN_IF_ERROR(budget_.Charge(name_.size() - frame.name_length, kWhat));
    RETURN_IF_ERROR(Enter(child.value, frame.has_name || has_step, visit));
  }
  return absl::OkStatus();
}

absl::Status Walker::Enter(Ref ref, bool has_name, Visitor visit) {
  const bool is_tensor = IsTensor(checkpoint_, ref);
  if (is_tensor) {
    if (!has_name) name_ = kLoneTensor;
    has_name = true;
    RETURN_IF_ERROR(visit(name_, ref));
    if (!path_.empty()) path_.back().has_tensors = true;
    // Only these forms have attributes, which may be tensors too.
    const Role role = checkpoint_.meanings().MadeBy(ref);
    if ((role != Role::kParameter && role != Role::kFromType) ||
        checkpoint_.meanings().Arguments(ref).size() != 4)
      return absl::OkStatus();
  }
  if (!ref.is_container() && !ref.is(Kind::kCall)) return absl::OkStatus();

  uint32_t& mark = Mark(ref);
  if (mark >= kOpen)
    path_.back().shallowest_open =
        std::min<size_t>(path_.back().shallowest_open, mark - kOpen);
  if (mark != kNew && (mark != kRepeatable || !repeats_))
    return absl::OkStatus();
  const bool is_array = seeks_foreign_ && ForeignArrayData(checkpoint_, ref);
  if (is_array) RETURN_IF_ERROR(visit(has_name ? name_ : kLoneTensor, ref));
  ASSIGN_OR_RETURN(Children children,
                   ChildrenOf(checkpoint_, ref, ListItems::kObjects, budget_));
  const bool in_module = !path_.empty() && path_.back().in_module;
  if (is_tensor && in_module) std::swap(children.named, children.others);
  if (mark == kNew)
    RETURN_IF_ERROR(Defer(std::move(children.others), has_name));
  RETURN_IF_ERROR(
      budget_.Check(&Limits::max_depth, path_.size() + 1, "nesting depth"));
  mark = static_cast<uint32_t>(kOpen + path_.size());
  path_.push_back({.ref = ref,
                   .children = std::move(children.named),
                   .name_length = name_.size(),
                   .has_name = has_name,
                   .in_module = children.of_module});
  // An array keeps every name, as a tensor does.
  path_.back().has_tensors = is_array && ref.is(Kind::kCall);
  return absl::OkStatus();
}

absl::Status Walker::Defer(std::vector<Child> children, bool has_name) {
  std::erase_if(children, [&](const Child& child) {
    return !MayHoldTensors(child.value);
  });
  if (children.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(budget_.Charge(name_.size(), kWhat));
  return budget_.Append(left_out_,
                        LeftOut{name_, has_name, std::move(children)}, kWhat);
}

void Walker::Leave() {
  const Frame frame = std::move(path_.back());
  path_.pop_back();
  if (frame.has_tensors && !with_equal_keys_ &&
      MayHaveEqualKeys(checkpoint_, frame.children, key_steps_left_))
    with_equal_keys_ = Prefix(name_, frame.name_length);
  if (!frame.ref.is(Kind::kNone))
    Mark(frame.ref) = frame.has_tensors && frame.shallowest_open >= path_.size()
                          ? kRepeatable
                          : kFinished;
  if (path_.empty()) return;
  path_.back().has_tensors |= frame.has_tensors;
  path_.back().shallowest_open =
      std::min(path_.back().shallowest_open, frame.shallowest_open);
}

uint32_t& Walker::Mark(Ref ref) {
  return marks_[ref.index() + (ref.is(Kind::kCall)
                                   ? checkpoint_.graph().containers.size()
                                   : 0)];
}

bool Walker::MayHoldTensors(Ref ref) const {
  return ref.is(Kind::kCall) || ref.is(Kind::kPersistent) ||
         !checkpoint_.graph().Items(ref).empty();
}

}  // namespace tensorgate::objects
