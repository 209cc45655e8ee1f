// Decides whether unpickling would run code, from the Graph that parsers/pickle
// recorded. docs/pickle.md states the policy. There are three passes:
//
//   1. Imports::Check()   Every import must be on the allow-list or a profile.
//   2. CheckUses()        Every call and BUILD must have the arguments that the
//                         object's own pickler writes.
//   3. CheckPlacement()   A class or function may only be called, or stand in a
//                         slot: an argument that is meant to be one.
//
// The first pass is not enough, because harmless names can be combined into an
// attack. The passes go over the graph's tables and not down from its root,
// since Python also runs what a pickle later pops or never finishes.
#include "validators/pickle/policy.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/pickle/array_dtype.h"
#include "validators/pickle/array_functions.h"
#include "validators/pickle/configuration_keys.h"
#include "validators/pickle/estimator_contents.h"
#include "validators/pickle/interpolation.h"
#include "validators/pickle/item_attributes.h"
#include "validators/pickle/names.h"
#include "validators/pickle/states/states.h"

namespace tensorgate::pickle {
namespace {

constexpr std::string_view kWhat = "memory for checking a pickle";

bool HasFurtherTerms(const Symbol* symbol) {
  return symbol->family != Family::kNone || symbol->takes_entries;
}

}  // namespace

absl::Status Policy::Check(const Origin& origin) {
  origin_ = &origin;
  imports_.Check(origin);
  const Progress from = std::exchange(
      done_, {graph_.calls.size(), graph_.changes.size(),
              graph_.containers.size(), graph_.persistent_ids.size(),
              graph_.roots.size(), graph_.globals.size(), graph_.texts.size()});
  slots_.resize(graph_.containers.size());
  constexpr uint64_t kBytesPerChange = 64;
  RETURN_IF_ERROR(
      budget_.Charge((done_.globals - from.globals) * sizeof(void*) +
                         (done_.containers - from.containers) * sizeof(Slots) +
                         (done_.changes - from.changes) * kBytesPerChange,
                     kWhat));
  RETURN_IF_ERROR(CheckUses(from));
  CheckPlacement(from);
  CheckConfigurationKeys(graph_, from.texts, from.containers, origin,
                         findings_);
  return CheckProfileObjects(from);
}

// Most pickles import no class that these passes look at, and skip them.
absl::Status Policy::CheckProfileObjects(const Progress& from) {
  if (std::ranges::none_of(DropPrefix(meanings_.symbols, from.globals),
                           HasFurtherTerms))
    return absl::OkStatus();
  const auto refuse = [&](Ref object, std::string_view cause, Ref place) {
    Refuse(meanings_.MakerOf(object), absl::StrCat(Describe(object), cause),
           graph_.calls[place.index()].offset);
  };
  // In a pickle that broke off, objects only look incomplete.
  if (done_.roots > from.roots)
    RETURN_IF_ERROR(
        CheckStates(meanings_, from.calls, budget_, *origin_, findings_));
  RETURN_IF_ERROR(
      CheckItemAttributes(meanings_, from.calls, budget_, [&](Ref object) {
        refuse(object, " has a key that could stand for a special attribute",
               object);
      }));
  ASSIGN_OR_RETURN(const Ref node,
                   FindJoinedInterpolation(meanings_, from.calls));
  if (node.is(Kind::kCall))
    refuse(node,
           " is in a configuration whose \"$\" and \"{\" could be joined into "
           "a call of any resolver",
           node);
  if (const Ref function =
          FindMisplacedArrayFunction(meanings_, from.containers);
      function.is(Kind::kGlobal))
    Refuse(function,
           Describe(function) + " could be given an array to write to",
           graph_.globals[function.index()].offset);
  return CheckEstimatorContents(
      meanings_, from.calls, budget_, [&](Ref estimator, Ref held) {
        refuse(estimator,
               absl::StrCat(" holds ", Describe(held),
                            ", whose methods it could call"),
               held);
      });
}

// A name of a profile that is used against its terms is like any class off the
// list: often harmless, and the user may admit it.
void Policy::Refuse(Ref global, std::string message, uint64_t offset) {
  // Unpickling has failed at the import, and the damage explains what follows.
  if (imports_.IsSettled(global) || imports_.has_broken_line()) return;
  Finding finding{.rule = &rules::kPickleMisuse,
                  .message = std::move(message),
                  .offset = offset};
  if (const Profile* profile = meanings_.SymbolOf(global).profile) {
    const Global& name = graph_.globals[global.index()];
    finding.rule = &rules::kPickleGlobal;
    absl::StrAppend(&finding.message, "; the profile ", profile->name,
                    " does not cover that", Remedy(name));
    finding.globals = AsField(name);
  }
  origin_->Report(std::move(finding), findings_);
}

std::string Policy::Blame() {
  if (const std::string_view name = matcher_.TakeReservedAttribute();
      !name.empty())
    return absl::StrCat(": the attribute ", Quote(name),
                        " would replace a method or a property");
  const std::string_view field = matcher_.TakeRefusedField();
  return field.empty() ? ""
                       : absl::StrCat(": see the attribute ", Quote(field));
}

// Checks calls and changes in the order of their opcodes, because an array is
// accepted only if its dtype was built before.
absl::Status Policy::CheckUses(const Progress& from) {
  size_t call = from.calls;
  size_t change = from.changes;
  while (call < graph_.calls.size() || change < graph_.changes.size()) {
    const auto clock = static_cast<uint32_t>(call + change);
    if (change < graph_.changes.size() && graph_.changes[change].at == clock) {
      CheckChange(graph_.changes[change++]);
    } else {
      CheckCall(Ref(Kind::kCall, call++), clock);
    }
    matcher_.TakeReservedAttribute();
    matcher_.TakeRefusedField();
    // An unpickler copies what it is passed. Charging for that also bounds the
    // work on a long list that is passed many times.
    RETURN_IF_ERROR(
        budget_.Charge(matcher_.TakeSteps() * sizeof(void*), kWhat));
  }
  return absl::OkStatus();
}

void Policy::CheckCall(Ref object, uint32_t clock) {
  const Call& call = graph_.calls[object.index()];
  const Ref callee = meanings_.ClassOf(call.callee);
  const Symbol& symbol = meanings_.SymbolOf(callee);
  // What the result of a call does when it is called cannot be known.
  if (!callee.is(Kind::kGlobal)) {
    return Report(rules::kPickleComputedGlobal,
                  absl::StrCat("unpickling would call ", Describe(callee)),
                  call.offset);
  }
  // The first pass has already dealt with an unlisted callee.
  if (symbol.role == Role::kUnlisted) return;
  const char* signature = nullptr;
  if (call.opcode == Opcode::kReduce) signature = symbol.reduce;
  if (call.opcode == Opcode::kNewObj) signature = symbol.new_object;
  const bool matches = callee == call.callee &&
                       matcher_.Matches(signature, call.args, clock, symbol);
  if (!matches) {
    meanings_.misused.insert(object);
    Refuse(callee,
           absl::StrCat(
               Describe(callee), " is called by ", Info(call.opcode).name,
               signature == nullptr
                   ? ", which the allow-list does not accept for it"
                   : " with arguments that the allow-list does not accept",
               Blame()),
           call.offset);
  }
  if (!imports_.IsSettled(callee)) CheckAddedItems(object, call);
}

// APPEND and SETITEM call methods of their target, such as extend() and
// __setitem__(). Those are known to be harmless only on containers.
void Policy::CheckAddedItems(Ref object, const Call& call) {
  const Role role = meanings_.RoleOf(object);
  const bool takes_list =
      call.list_items.is(Kind::kNone) ||
      (call.list_items.is(Kind::kList) && role == Role::kDeque);
  const bool takes_dict = call.dict_items.is(Kind::kNone) || MakesDict(role) ||
                          meanings_.KindOf(object).takes_entries;
  if (role == Role::kUnlisted || (takes_list && takes_dict)) return;
  Refuse(meanings_.MakerOf(object),
         absl::StrCat(takes_list ? "SETITEM" : "APPEND", " is applied to ",
                      Describe(object)),
         call.offset);
}

// BUILD calls __setstate__() or sets any attribute that the state names
// (load_build() in CPython's Lib/pickle.py). On a class or a function, that
// would change it for the whole process.
void Policy::CheckChange(const Change& change) {
  const bool is_build = change.opcode == Opcode::kBuild;
  const bool builds_object = is_build && change.target.is(Kind::kCall);
  if (builds_object &&
      (meanings_.IsForeign(change.target) || AcceptsState(change)))
    return;
  Refuse(builds_object ? meanings_.MakerOf(change.target) : Ref(),
         absl::StrCat(Info(change.opcode).name, " is applied to ",
                      Describe(change.target),
                      builds_object
                          ? ", with a state that the allow-list does not accept"
                          : "",
                      Blame()),
         change.offset);
}

bool Policy::AcceptsState(const Change& change) {
  // No pickler builds an object twice, and a second BUILD could change a dtype
  // after an array was checked against it.
  if (!meanings_.built.insert(change.target).second) return false;
  const Role role = meanings_.RoleOf(change.target);
  switch (role) {
    case Role::kOrderedDict:
    case Role::kNamespace:
      return matcher_.IsAttributeDict(role, change.state);
    case Role::kLegacyTensorClass:
      return matcher_.Matches("Sizz", change.state, change.at);
    case Role::kParameterClass:
      return matcher_.Matches("bbh|T*hbb", change.state, change.at);
    case Role::kArray:
      return matcher_.MatchesArrayState(change.state, change.at);
    case Role::kArrayDType:
      return AcceptsDTypeState(change);
    default:
      return matcher_.MatchesState(meanings_.KindOf(change.target),
                                   change.state, change.at);
  }
}

bool Policy::AcceptsDTypeState(const Change& change) {
  const std::span<const Ref> args = meanings_.Arguments(change.target);
  if (args.empty() ||
      !matcher_.Matches("it**miii|it**miii*", change.state, change.at))
    return false;
  matcher_.AddSteps(graph_.Items(graph_.Items(change.state)[4]).size());
  const Symbol& named = meanings_.SymbolOf(args[0]);
  const std::optional<ArrayDType> type =
      named.role == Role::kInert && named.element != nullptr
          ? ExtensionDType(graph_, *named.element, change.state)
          : CanonicalDType(meanings_, graph_.Text(args[0]), change.state);
  if (!type) return false;
  meanings_.dtypes.emplace(change.target, *type).first->second.state =
      change.state;
  return true;
}

void Policy::AllowClassAt(Ref tuple, size_t place) {
  const std::span<const Ref> items = graph_.Items(tuple);
  if (!tuple.is(Kind::kTuple) || place >= items.size()) return;
  const Role role = meanings_.SymbolOf(items[place]).role;
  if (role == Role::kStorageClass || role == Role::kLegacyTensorClass)
    slots_[tuple.index()] |= 1U << place;
}

// Reports classes and functions that are stored as values. Whatever holds one
// could hand it to something that calls it, with arguments that we never saw.
void Policy::CheckPlacement(const Progress& from) {
  for (const Ref row : std::exchange(table_rows_, {})) AllowClassAt(row, 2);
  for (const PersistentId& id :
       DropPrefix(graph_.persistent_ids, from.persistent_ids)) {
    const std::span<const Ref> items = graph_.Items(id.id);
    if (!items.empty() && graph_.Text(items[0]) == "storage")
      AllowClassAt(id.id, 1);
  }
  // A truncated pickle may end between a tuple of arguments and the call that
  // would have marked its slots. Nothing holds that tuple, so it is skipped.
  size_t end = graph_.containers.size();
  const bool broke_off = graph_.roots.size() == from.roots;
  if (broke_off && end > from.containers &&
      (graph_.calls.empty() ||
       graph_.calls.back().args != Ref(Kind::kTuple, end - 1)))
    --end;
  for (size_t index = from.containers; index < end; ++index) {
    unsigned slots = slots_[index];
    for (const Ref item : graph_.Items(Ref(Kind::kTuple, index))) {
      if ((slots & 1) == 0 &&
          (item.is(Kind::kGlobal) ||
           (item.is_container() && slots_[item.index()] != 0)))
        CheckIsData(item);
      slots >>= 1;
    }
  }
  for (const Change& change : DropPrefix(graph_.changes, from.changes)) {
    // Only joblib's wrapper has a slot in its state.
    if (meanings_.KindOf(change.target).family != Family::kJoblibArray)
      CheckIsData(change.state);
  }
  for (const Ref root : DropPrefix(graph_.roots, from.roots)) {
    if (root.is(Kind::kGlobal)) CheckIsData(root);
  }
}

void Policy::CheckIsData(Ref value) {
  // A slot excuses a class only while its container serves as arguments. Here
  // it is used as a value.
  if (value.is_container() && slots_[value.index()] != 0) {
    for (const Ref item : Prefix(graph_.Items(value), kMostSlots))
      CheckNotCallable(item);
  }
  CheckNotCallable(value);
}

void Policy::CheckNotCallable(Ref value) {
  const Role role = meanings_.SymbolOf(value).role;
  if (role == Role::kUnlisted || IsConstant(role) ||
      imports_.IsSettled(value) || imports_.has_broken_line())
    return;
  const Global& global = graph_.globals[value.index()];
  origin_->Report({.rule = meanings_.SymbolOf(value).profile == nullptr
                               ? &rules::kPickleMisuse
                               : &rules::kPickleGlobal,
                   .message = absl::StrCat(
                       Shown(global), " is callable, and is used as a value",
                       Remedy(global)),
                   .offset = global.offset,
                   .globals = AsField(global)},
                  findings_);
}

std::string Policy::Describe(Ref value) const {
  if (value.is(Kind::kGlobal)) {
    const Global& global = graph_.globals[value.index()];
    return global.computed ? "a computed name" : Shown(global);
  }
  if (value.is(Kind::kCall)) {
    const Ref callee = meanings_.ClassOf(graph_.calls[value.index()].callee);
    return absl::StrCat("the result of ",
                        callee.is(Kind::kGlobal) ? Describe(callee) : "a call");
  }
  return value.is(Kind::kPersistent) ? "a persistent object"
                                     : "a plain value of another type";
}

}  // namespace tensorgate::pickle
