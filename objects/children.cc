#include "objects/children.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/fault.h"
#include "base/rules/torch.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "objects/contents.h"
#include "objects/values.h"
#include "tensorgate/text.h"

namespace tensorgate::objects {
namespace {

using Step = Child::Step;

constexpr std::string_view kWhat = "memory for naming tensors";

absl::StatusOr<Contents> PaidContents(const Checkpoint& checkpoint, Ref ref,
                                      Budget& budget) {
  Contents contents = ContentsOf(checkpoint, ref);
  RETURN_IF_ERROR(
      budget.Charge(CheckedU64(contents.steps + 1) * kChargePerStep, kWhat));
  return contents;
}

void AddIndexed(std::span<const Ref> items, ListItems wanted,
                std::vector<Child>& out) {
  for (uint32_t i = 0; i < items.size(); ++i) {
    const Ref item = items[i];
    if (wanted == ListItems::kAll || item.is_container() ||
        item.is(Kind::kCall) || item.is(Kind::kPersistent))
      out.push_back({Step::kIndex, i, Ref(), item});
  }
}

void AddKeyed(std::span<const KeyValue> entries, std::vector<Child>& out) {
  for (uint32_t i = 0; i < entries.size(); ++i)
    out.push_back({Step::kKey, i, entries[i].key, entries[i].value});
}

// Names a module's tensors as Module.state_dict() does
// (torch/nn/modules/module.py), which leaves out None and the buffers that are
// not persistent.
absl::StatusOr<Children> ModuleChildren(const Checkpoint& checkpoint,
                                        const Contents& module,
                                        Budget& budget) {
  const pickle::Graph& graph = checkpoint.graph();
  absl::flat_hash_set<std::string_view> transient;
  if (const std::optional<Ref> names =
          FindAttribute(checkpoint, module, "_non_persistent_buffers_set")) {
    ASSIGN_OR_RETURN(const Contents set,
                     PaidContents(checkpoint, *names, budget));
    for (const Ref name : set.items) {
      RETURN_IF_ERROR(budget.Charge(graph.Text(name).size(), kWhat));
      transient.insert(graph.Text(name));
    }
  }
  Children children{.of_module = true};
  for (const std::string_view part : kModuleParts) {
    ASSIGN_OR_RETURN(
        const Contents dict,
        PaidContents(checkpoint, *FindAttribute(checkpoint, module, part),
                     budget));
    for (const KeyValue& entry : dict.entries) {
      if (entry.value.is(Kind::kNone)) continue;
      const bool left_out =
          part == "_buffers" && transient.contains(graph.Text(entry.key));
      AddKeyed({&entry, 1}, left_out ? children.others : children.named);
    }
  }
  for (const KeyValue& attribute : module.attributes) {
    if (std::ranges::count(kModuleParts, graph.Text(attribute.key)) == 0)
      AddKeyed({&attribute, 1}, children.others);
  }
  return children;
}

absl::Status MissingKey(std::string_view key, std::string_view followed,
                        std::vector<std::string> keys) {
  constexpr size_t kMaxListed = 50;
  std::ranges::sort(keys);
  const size_t listed = std::min(keys.size(), kMaxListed);
  const std::string list =
      absl::StrJoin(keys.begin(), keys.begin() + listed, ", ",
                    [](std::string* out, const std::string& name) {
                      out->append(Quote(name));
                    });
  return Fault(
      rules::kMissingKey,
      absl::StrCat(
          "no key ", Quote(key), "; ",
          followed.empty() ? "the checkpoint" : Quote(followed), " has ",
          keys.empty() ? "no keys" : list,
          listed < keys.size()
              ? absl::StrCat(" and ", Count(keys.size() - listed, "other"))
              : ""));
}

}  // namespace

absl::StatusOr<Children> ChildrenOf(const Checkpoint& checkpoint, Ref ref,
                                    ListItems wanted, Budget& budget) {
  ASSIGN_OR_RETURN(const Contents contents,
                   PaidContents(checkpoint, ref, budget));
  // Of the classes that we know, only the stock layers are modules.
  const pickle::Symbol& kind = checkpoint.meanings().KindOf(ref);
  if ((kind.profile == nullptr || kind.family == pickle::Family::kModule) &&
      IsOpaque(checkpoint, ref) && IsModule(checkpoint, contents))
    return ModuleChildren(checkpoint, contents, budget);
  Children children;
  // A class that is built around one value adds no step to that value's names.
  // A random generator has the same state as the one that it is built around.
  if (contents.arguments.size() == 1 &&
      checkpoint.meanings().KindOf(ref).family != pickle::Family::kRandom) {
    children.named.push_back(
        {.step = Step::kNone, .value = contents.arguments[0]});
  } else {
    AddIndexed(contents.arguments, wanted, children.named);
  }
  AddIndexed(contents.items, wanted, children.named);
  AddKeyed(contents.entries, children.named);
  AddKeyed(DistinctAttributes(checkpoint, contents), children.named);
  if (contents.state)
    children.named.push_back({.step = Step::kNone, .value = *contents.state});
  return children;
}

void AppendStep(const Checkpoint& checkpoint, const Child& child,
                std::string& name) {
  if (child.step == Step::kKey)
    AppendKey(checkpoint, child.key, child.position, name);
  if (child.step == Step::kIndex) absl::StrAppend(&name, child.position);
}

absl::StatusOr<Ref> SelectSubtree(const Checkpoint& checkpoint, Ref root,
                                  std::string_view key, Budget& budget) {
  std::string_view rest = key;
  for (uint64_t depth = 1;; ++depth) {
    RETURN_IF_ERROR(budget.Check(&Limits::max_depth, depth, "nesting depth"));
    ASSIGN_OR_RETURN(const Children children,
                     ChildrenOf(checkpoint, root, ListItems::kAll, budget));
    if (children.named.size() == 1 && children.named[0].step == Step::kNone) {
      root = children.named[0].value;
      continue;
    }
    std::vector<std::string> keys;
    // Keys may have dots of their own, so the longest that fits is taken.
    std::optional<size_t> longest;
    for (const Child& child : children.named) {
      if (child.step == Step::kNone) continue;
      std::string& name = keys.emplace_back();
      AppendStep(checkpoint, child, name);
      RETURN_IF_ERROR(budget.Charge(name.size() + sizeof(std::string), kWhat));
      if (name == rest) return child.value;
      if (!rest.starts_with(name) || ByteAt(rest, name.size()) != '.' ||
          longest >= name.size())
        continue;
      longest = name.size();
      root = child.value;
    }
    if (!longest)
      return MissingKey(
          key, Prefix(key, std::max<size_t>(key.size() - rest.size(), 1) - 1),
          std::move(keys));
    rest = DropPrefix(rest, *longest + 1);
  }
}

}  // namespace tensorgate::objects
