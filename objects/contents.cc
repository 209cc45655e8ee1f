#include "objects/contents.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "base/slice.h"

namespace tensorgate::objects {
namespace {

// Equal for keys that are equal in Python, containers and objects aside.
using KeyIdentity = std::tuple<Kind, int64_t, std::string_view>;

KeyIdentity Identify(const pickle::Graph& graph, Ref key) {
  if (key.is_text()) return {Kind::kText, 0, graph.Text(key)};
  if (const std::optional<int64_t> value = graph.Int(key))
    return {Kind::kInt, *value, {}};
  if (key.is(Kind::kFloat)) {
    const double value = graph.Float(key);
    if (std::abs(value) < 0x1p63 && value == std::trunc(value))
      return {Kind::kInt, static_cast<int64_t>(value), {}};
    if (!std::isnan(value))
      return {Kind::kFloat, std::bit_cast<int64_t>(value), {}};
  }
  if ((key.is(Kind::kBytes) || key.is(Kind::kBigInt)) &&
      graph.blobs[key.index()].is_held()) {
    return {key.kind(), 0, graph.blobs[key.index()].held};
  }
  return {key.kind(), key.index() + int64_t{1}, {}};
}

// Whether this is a tensor of a profile's subclass, which has no data but the
// tensors among its attributes.
bool HoldsItsParts(const pickle::Meanings& meanings, Ref ref) {
  return meanings.MadeBy(ref) == Role::kFromType &&
         meanings.SymbolOf(ItemAt(meanings.Arguments(ref), 1)).role ==
             Role::kTensorSubclass;
}

class Gatherer {
 public:
  explicit Gatherer(const Checkpoint& checkpoint)
      : checkpoint_(checkpoint),
        graph_(checkpoint.graph()),
        meanings_(checkpoint.meanings()) {}

  Contents Gather(Ref ref) && {
    if (ref.is(Kind::kCall)) {
      AddCall(ref);
    } else {
      AddContainer(ref);
    }
    MergeRepeats(out_.entries);
    MergeRepeats(out_.attributes);
    return std::move(out_);
  }

 private:
  template <typename Vector>
  void AddItems(std::span<const Ref> items, Vector& out) {
    if (out.empty()) out.reserve(items.size());
    out_.steps += items.size();
    for (const Ref item : items) out.push_back(checkpoint_.Resolve(item));
  }

  void AddPairs(std::span<const Ref> pairs, std::vector<KeyValue>& out) {
    out_.steps += pairs.size();
    for (size_t i = 0; i + 1 < pairs.size(); i += 2)
      out.push_back(
          {checkpoint_.Resolve(pairs[i]), checkpoint_.Resolve(pairs[i + 1])});
  }

  void AddEntries(Ref dict, std::vector<KeyValue>& out) {
    if (dict.is(Kind::kDict)) return AddPairs(graph_.Items(dict), out);
    if (!dict.is(Kind::kCall)) return;
    for (const Ref first : Prefix(meanings_.Arguments(dict), 1)) {
      if (first.is(Kind::kDict)) AddPairs(graph_.Items(first), out);
      if (!first.is_sequence()) continue;
      for (const Ref pair : graph_.Items(first)) {
        ++out_.steps;
        if (graph_.Items(pair).size() == 2) AddPairs(graph_.Items(pair), out);
      }
    }
    AddPairs(graph_.Items(graph_.calls[dict.index()].dict_items), out);
  }

  void AddContainer(Ref ref) {
    if (ref.is(Kind::kDict)) return AddEntries(ref, out_.entries);
    AddItems(graph_.Items(ref), out_.items);
  }

  // A state is a dict of attributes, a pair of those and slots, or anything.
  void AddState(Ref state) {
    const auto is_part = [&](Ref part) {
      return part.is(Kind::kNone) || IsDict(checkpoint_, part);
    };
    if (is_part(state)) return AddEntries(state, out_.attributes);
    const std::span<const Ref> pair = graph_.Items(state);
    if (state.is(Kind::kTuple) && pair.size() == 2 &&
        std::ranges::all_of(pair, is_part)) {
      for (const Ref part : pair) AddEntries(part, out_.attributes);
    } else {
      out_.state = checkpoint_.Resolve(state);
    }
  }

  void AddOpaque(Ref ref) {
    const pickle::Call& call = graph_.calls[ref.index()];
    const std::span<const Ref> args = meanings_.Arguments(ref);
    if (meanings_.MadeBy(ref) == Role::kReconstructor && args.size() == 3) {
      AddContainer(args[2]);
    } else if (HoldsItsParts(meanings_, ref)) {
      return AddState(ItemAt(args, 3));
    } else {
      AddItems(args, out_.arguments);
    }
    AddItems(graph_.Items(call.list_items), out_.items);
    AddEntries(call.dict_items, out_.entries);
    if (call.kwargs.is(Kind::kDict)) AddEntries(call.kwargs, out_.attributes);
    // A Bunch, the one such class that takes a state, drops it.
    if (!meanings_.KindOf(ref).takes_entries) AddState(call.state);
  }

  // A deque with a length drops its oldest items.
  void KeepLast(Ref length) {
    const size_t kept = std::min<uint64_t>(
        graph_.Size(length).value_or(UINT64_MAX), out_.items.size());
    out_.items.erase(out_.items.begin(), out_.items.end() - kept);
  }

  // The older _rebuild_from_type gives a plain Tensor no attributes.
  bool IgnoresState(Ref ref) const {
    return graph_.globals[graph_.calls[ref.index()].callee.index()].name ==
               "_rebuild_from_type" &&
           meanings_.SymbolOf(ItemAt(meanings_.Arguments(ref), 1)).role ==
               Role::kTensorClass;
  }

  void AddCall(Ref ref) {
    const pickle::Call& call = graph_.calls[ref.index()];
    const std::span<const Ref> args = meanings_.Arguments(ref);
    const Role role = meanings_.RoleOf(ref);
    if (IsOpaque(checkpoint_, ref)) return AddOpaque(ref);
    if (pickle::MakesDict(role)) {
      AddEntries(ref, out_.entries);
    } else if (pickle::MakesContainer(role)) {
      if (!args.empty()) AddContainer(args[0]);
      AddContainer(call.list_items);
      if (role == Role::kDeque && args.size() == 2) KeepLast(args[1]);
    } else if ((role == Role::kParameter || role == Role::kFromType) &&
               args.size() == 4 && !IgnoresState(ref)) {
      AddState(args[3]);
    } else if (const std::span<const Ref> state =
                   graph_.Items(meanings_.ArrayState(ref));
               state.size() == 5) {
      AddContainer(state[4]);
    }
    if (role == Role::kOrderedDict || role == Role::kNamespace)
      AddState(call.state);
  }

  // No pickler repeats a key, so a cheap test on hashes spares honest files the
  // merge.
  bool MayRepeat(std::span<const KeyValue> entries) {
    absl::flat_hash_set<size_t> hashes(entries.size());
    for (const KeyValue& entry : entries) {
      const KeyIdentity identity = Identify(graph_, entry.key);
      out_.steps +=
          std::get<std::string_view>(identity).size() / sizeof(uint64_t);
      // A small file can repeat one long key many times. We may give up here,
      // because these steps exceed whatever the caller may spend.
      if (out_.steps > checkpoint_.max_steps()) return false;
      hashes.insert(absl::HashOf(identity));
    }
    return hashes.size() != entries.size();
  }

  void MergeRepeats(std::vector<KeyValue>& entries) {
    if (entries.size() < 2 || !MayRepeat(entries)) return;
    absl::flat_hash_map<KeyIdentity, size_t> places(entries.size());
    size_t kept = 0;
    for (const KeyValue& entry : entries) {
      const auto [place, is_new] =
          places.try_emplace(Identify(graph_, entry.key), kept);
      if (is_new) {
        entries[kept++] = entry;
      } else {
        entries[place->second].value = entry.value;
      }
    }
    entries.resize(kept);
  }

  const Checkpoint& checkpoint_;
  const pickle::Graph& graph_;
  const pickle::Meanings& meanings_;
  Contents out_;
};

bool IsNumericArray(const pickle::Meanings& meanings, Ref dtype) {
  const pickle::ArrayDType* type = meanings.DTypeOf(dtype);
  // An extension type that no profile has is numeric and unknown.
  return type == nullptr ||
         std::string_view("biufc").find(type->kind) != std::string_view::npos;
}

}  // namespace

Contents ContentsOf(const Checkpoint& checkpoint, Ref ref) {
  return Gatherer(checkpoint).Gather(ref);
}

bool IsTensor(const Checkpoint& checkpoint, Ref ref) {
  if (ref.is(Kind::kPersistent))
    return checkpoint.referents[ref.index()].view.has_value();
  const pickle::Meanings& meanings = checkpoint.meanings();
  const Role role = meanings.MadeBy(ref);
  if (!pickle::MakesTensor(role)) return false;
  const std::span<const Ref> args = meanings.Arguments(ref);
  switch (role) {
    case Role::kFromType:
      return !args.empty() && !HoldsItsParts(meanings, ref) &&
             pickle::MakesTensor(meanings.SymbolOf(args[0]).role);
    case Role::kParameter:
    case Role::kParameterClass:
      return args.empty() ||
             !(meanings.IsForeign(args[0]) || HoldsItsParts(meanings, args[0]));
    case Role::kArrayFromBuffer:
      return args.size() < 2 || IsNumericArray(meanings, args[1]);
    case Role::kArray:
    case Role::kWrappedArray: {
      const std::span<const Ref> state =
          checkpoint.graph().Items(meanings.ArrayState(ref));
      return state.size() == 5 && !state[4].is(Kind::kList) &&
             IsNumericArray(meanings, state[2]);
    }
    default:
      return true;
  }
}

bool IsDict(const Checkpoint& checkpoint, Ref ref) {
  return ref.is(Kind::kDict) ||
         pickle::MakesDict(checkpoint.meanings().RoleOf(ref));
}

bool IsOpaque(const Checkpoint& checkpoint, Ref ref) {
  const pickle::Meanings& meanings = checkpoint.meanings();
  if (!ref.is(Kind::kCall)) return false;
  const Role role = meanings.RoleOf(ref);
  if (pickle::MakesDict(role) || IsTensor(checkpoint, ref)) return false;
  return role == Role::kUnlisted || role == Role::kNestedLoad ||
         pickle::MakesPlainObject(role) || meanings.misused.contains(ref) ||
         (role >= Role::kTensorV1 && role <= Role::kDeviceTensor);
}

std::string ClassName(const Checkpoint& checkpoint, Ref ref) {
  const pickle::Meanings& meanings = checkpoint.meanings();
  if (ref.is(Kind::kCall)) {
    ref = meanings.ClassOf(HoldsItsParts(meanings, ref)
                               ? meanings.Arguments(ref)[1]
                               : meanings.MakerOf(ref));
  }
  if (!ref.is(Kind::kGlobal) ||
      checkpoint.graph().globals[ref.index()].computed)
    return {};
  return pickle::ModernName(checkpoint.graph().globals[ref.index()]);
}

std::optional<Ref> FindAttribute(const Checkpoint& checkpoint,
                                 const Contents& contents,
                                 std::string_view name) {
  for (const auto& [key, value] : contents.attributes) {
    if (checkpoint.graph().Text(key) == name) return value;
  }
  return std::nullopt;
}

std::vector<KeyValue> DistinctAttributes(const Checkpoint& checkpoint,
                                         const Contents& contents) {
  if (contents.attributes.empty() || contents.entries.empty() ||
      contents.steps > checkpoint.max_steps())
    return contents.attributes;
  absl::flat_hash_map<KeyIdentity, Ref> entries;
  for (const auto& [key, value] : contents.entries)
    entries.emplace(Identify(checkpoint.graph(), key), value);
  std::vector<KeyValue> distinct = contents.attributes;
  std::erase_if(distinct, [&](const KeyValue& attribute) {
    const auto entry =
        entries.find(Identify(checkpoint.graph(), attribute.key));
    // Equal numbers and texts need not be one object.
    return entry != entries.end() &&
           Identify(checkpoint.graph(), entry->second) ==
               Identify(checkpoint.graph(), attribute.value);
  });
  return distinct;
}

bool IsModule(const Checkpoint& checkpoint, const Contents& contents) {
  return std::ranges::all_of(kModuleParts, [&](std::string_view name) {
    const std::optional<Ref> part = FindAttribute(checkpoint, contents, name);
    return part && IsDict(checkpoint, *part);
  });
}

}  // namespace tensorgate::objects
