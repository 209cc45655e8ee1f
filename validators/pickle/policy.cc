// Decides whether unpickling would run code, from the Graph that parsers/pickle
// recorded. docs/pickle.md states the policy. There are three passes:
//
//   1. CheckGlobal()      Every import must be on the allow-list.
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

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/checked.h"
#include "base/rules/pickle.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "tensorgate/text.h"
#include "validators/pickle/array_dtype.h"
#include "validators/pickle/danger.h"

namespace tensorgate::pickle {
namespace {

constexpr size_t kLongestName = 512;
constexpr std::string_view kWhat = "memory for checking a pickle";

// A pickle can import one memoized name many times, so the work for each import
// must not grow with the name's length.
Global Shortened(Global global) {
  global.module = Prefix(global.module, kLongestName);
  global.name = Prefix(global.name, kLongestName);
  return global;
}

bool IsPlainName(std::string_view name) {
  return name.size() < kLongestName && std::ranges::all_of(
                                           name,
                                           [](char c) {
                                             return absl::ascii_isalnum(c) ||
                                                    c == '_' || c == '.';
                                           });
}

// Only a name that is safe to paste into a shell goes without quotes.
std::string Shown(const Global& global) {
  const std::string name = SpelledName(Shortened(global));
  return IsPlainName(name) ? name : Quote(name, kLongestName);
}

std::string Remedy(const Global& global) {
  const std::string name = SpelledName(Shortened(global));
  return IsPlainName(name)
             ? absl::StrCat("; if you trust it, pass --allow-global ", name)
             : "";
}

std::string Blame(std::string_view reserved_attribute) {
  return reserved_attribute.empty()
             ? ""
             : absl::StrCat(": the attribute ", Quote(reserved_attribute),
                            " would replace a method or a property");
}

// Matches only joblib's own spellings. The parser stops at others too, but
// those are also reported as names off the allow-list.
bool IsJoblibsOwnArray(const Global& global) {
  return (global.module == "joblib.numpy_pickle" ||
          global.module == "sklearn.externals.joblib.numpy_pickle") &&
         (global.name == "NumpyArrayWrapper" ||
          global.name == "NDArrayWrapper");
}

bool BelongsToTorchScript(const Global& global) {
  return global.module == "__torch__" ||
         global.module.starts_with("__torch__.") ||
         global.module == "torch.jit._pickle";
}

}  // namespace

absl::Status Policy::Check(const Origin& origin) {
  origin_ = &origin;
  const size_t new_globals = graph_.globals.size() - admitted_.size();
  while (admitted_.size() < graph_.globals.size())
    CheckGlobal(graph_.globals[admitted_.size()]);
  const Progress from =
      std::exchange(done_, {graph_.calls.size(), graph_.changes.size(),
                            graph_.containers.size(),
                            graph_.persistent_ids.size(), graph_.roots.size()});
  slots_.resize(graph_.containers.size());
  constexpr uint64_t kBytesPerChange = 64;
  RETURN_IF_ERROR(budget_.Charge(
      new_globals * sizeof(void*) + (done_.containers - from.containers) +
          (done_.changes - from.changes) * kBytesPerChange,
      kWhat));
  RETURN_IF_ERROR(CheckUses(from));
  // joblib's wrapper holds the array's class as a value, which would be
  // reported as misuse. Skipping the pass is safe, as such a file is never
  // `ok`.
  if (!has_joblib_array_) CheckPlacement(from);
  return absl::OkStatus();
}

void Policy::CheckGlobal(const Global& global) {
  const Symbol& symbol = FindSymbol(global.module, global.name);
  meanings_.symbols.push_back(&symbol);
  const Global short_global = Shortened(global);
  const bool admitted =
      !global.computed &&
      std::ranges::any_of(admitted_names_, [&](const std::string& name) {
        return name.size() < kLongestName &&
               (name == SpelledName(short_global) ||
                name == ModernName(short_global));
      });
  admitted_.push_back(admitted);
  if (IsJoblibsOwnArray(global)) {
    // The parser has already reported that it cannot read past such an array.
    has_joblib_array_ = true;
    return;
  }
  if (admitted)
    return Report(rules::kPickleAdmitted,
                  absl::StrCat(Shown(global), " was admitted unchecked"),
                  global.offset);
  if (symbol.role != Role::kUnlisted ||
      (torchscript_ && BelongsToTorchScript(global)))
    return;
  if (global.computed) {
    return Report(
        rules::kPickleComputedGlobal,
        absl::StrCat(
            "unpickling would import a name that is not in the file, through ",
            Info(global.opcode).name),
        global.offset);
  }
  const std::string danger = KnownDanger(short_global);
  Report(
      danger.empty() ? rules::kPickleGlobal : rules::kPickleDangerousGlobal,
      absl::StrCat("unpickling would import ", Shown(global), ", ",
                   danger.empty() ? "which is not on the allow-list" : danger,
                   Remedy(global)),
      global.offset);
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
  // CheckGlobal() has already dealt with an unlisted callee.
  if (symbol.role == Role::kUnlisted) return;
  const char* signature = nullptr;
  if (call.opcode == Opcode::kReduce) signature = symbol.reduce;
  if (call.opcode == Opcode::kNewObj) signature = symbol.new_object;
  const bool matches =
      callee == call.callee && matcher_.Matches(signature, call.args, clock);
  if (!matches) meanings_.misused.insert(object);
  if (IsAdmitted(callee)) return;
  if (!matches) {
    Report(rules::kPickleMisuse,
           absl::StrCat(
               Describe(callee), " is called by ", Info(call.opcode).name,
               signature == nullptr
                   ? ", which the allow-list does not accept for it"
                   : " with arguments that the allow-list does not accept",
               Blame(matcher_.TakeReservedAttribute())),
           call.offset);
  }
  CheckAddedItems(object, call);
}

// APPEND and SETITEM call methods of their target, such as extend() and
// __setitem__(). Those are known to be harmless only on containers.
void Policy::CheckAddedItems(Ref object, const Call& call) {
  const Role role = meanings_.RoleOf(object);
  const bool takes_list =
      call.list_items.is(Kind::kNone) ||
      (call.list_items.is(Kind::kList) && role == Role::kDeque);
  const bool takes_dict = call.dict_items.is(Kind::kNone) || MakesDict(role);
  if (role == Role::kUnlisted || (takes_list && takes_dict)) return;
  Report(rules::kPickleMisuse,
         absl::StrCat(takes_list ? "SETITEM" : "APPEND", " is applied to ",
                      Describe(object)),
         call.offset);
}

// BUILD calls __setstate__() or sets any attribute that the state names
// (load_build() in CPython's Lib/pickle.py). On a class or a function, that
// would change it for the whole process.
void Policy::CheckChange(const Change& change) {
  const bool is_build = change.opcode == Opcode::kBuild;
  if (is_build && change.target.is(Kind::kCall)) {
    if (meanings_.IsForeign(change.target)) return;
    if (AcceptsState(change) ||
        IsAdmitted(graph_.calls[change.target.index()].callee))
      return;
  }
  Report(rules::kPickleMisuse,
         absl::StrCat(Info(change.opcode).name, " is applied to ",
                      Describe(change.target),
                      is_build && change.target.is(Kind::kCall)
                          ? ", with a state that the allow-list does not accept"
                          : "",
                      Blame(matcher_.TakeReservedAttribute())),
         change.offset);
}

bool Policy::AcceptsState(const Change& change) {
  // No pickler builds an object twice, and a second BUILD could change a dtype
  // after an array was checked against it.
  if (!built_.insert(change.target).second) return false;
  const Role role = meanings_.RoleOf(change.target);
  const std::span<const Ref> args = meanings_.Arguments(change.target);
  switch (role) {
    case Role::kOrderedDict:
    case Role::kNamespace:
      return matcher_.IsAttributeDict(role, change.state);
    case Role::kLegacyTensorClass:
      return matcher_.Matches("Sizz", change.state, change.at);
    case Role::kParameterClass:
      return matcher_.Matches("bbh|T*hbb", change.state, change.at);
    case Role::kArray:
      return AcceptsArrayState(change);
    case Role::kArrayDType: {
      if (args.empty() ||
          !matcher_.Matches("it**miii|it**miii*", change.state, change.at))
        return false;
      matcher_.AddSteps(graph_.Items(graph_.Items(change.state)[4]).size());
      const std::optional<ArrayDType> type =
          CanonicalDType(meanings_, graph_.Text(args[0]), change.state);
      if (type) meanings_.dtypes.emplace(change.target, *type);
      return type.has_value();
    }
    default:
      return false;
  }
}

// An array's state is (version, shape, dtype, is_fortran, data). If the dtype
// holds objects, the data must be a list with one for each element: NumPy must
// never take raw bytes for pointers.
bool Policy::AcceptsArrayState(const Change& change) {
  if (matcher_.Matches("iINby|iINbt", change.state, change.at)) return true;
  if (!matcher_.Matches("iIMbl", change.state, change.at)) return false;
  const std::span<const Ref> state = graph_.Items(change.state);
  CheckedU64 elements = 1;
  for (const Ref extent : graph_.Items(state[1]))
    elements *= graph_.Size(extent).value_or(UINT64_MAX);
  return meanings_.DTypeOf(state[2])->descr.has_objects &&
         state[4].is(Kind::kList) &&
         elements.ToOptional() == graph_.Items(state[4]).size();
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
           (item.is(Kind::kTuple) && slots_[item.index()] != 0)))
        CheckIsData(item);
      slots >>= 1;
    }
  }
  for (const Change& change : DropPrefix(graph_.changes, from.changes))
    CheckIsData(change.state);
  for (const Ref root : DropPrefix(graph_.roots, from.roots)) {
    if (root.is(Kind::kGlobal)) CheckIsData(root);
  }
}

void Policy::CheckIsData(Ref value) {
  // A slot excuses a class only while its tuple serves as arguments. Here the
  // tuple is used as a value. Only its first eight items can be slots.
  if (value.is(Kind::kTuple) && slots_[value.index()] != 0) {
    for (const Ref item : Prefix(graph_.Items(value), 8))
      CheckNotCallable(item);
  }
  CheckNotCallable(value);
}

void Policy::CheckNotCallable(Ref value) {
  const Role role = meanings_.SymbolOf(value).role;
  if (role == Role::kUnlisted || IsConstant(role) || IsAdmitted(value)) return;
  const Global& global = graph_.globals[value.index()];
  Report(rules::kPickleMisuse,
         absl::StrCat(Shown(global), " is callable, and is used as a value",
                      Remedy(global)),
         global.offset);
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
