#include "validators/pickle/signature.h"

#include <algorithm>

#include "base/checked.h"
#include "base/slice.h"
#include "validators/pickle/array_dtype.h"
#include "validators/pickle/members.h"

namespace tensorgate::pickle {

bool SignatureMatcher::IsSlot(char letter) {
  switch (letter) {
    case 'R':
    case 'X':
    case 'C':
    case 'F':
    case 'A':
    case 'K':
    case 'U':
    case 'O':
    case 'B':
    case 'G':
    case 'H':
    case 'J':
      return true;
    default:
      return false;
  }
}

bool SignatureMatcher::Matches(const char* signature, Ref args, uint32_t at,
                               const Symbol& owner) {
  at_ = at;
  owner_ = &owner;
  return signature != nullptr && MatchesTuple(signature, args);
}

bool SignatureMatcher::MatchesArrayState(Ref state, uint32_t at) {
  at_ = at;
  return IsArrayState(state);
}

// An array's state is (version, shape, dtype, is_fortran, data). If the dtype
// holds objects, the data must be a list with one for each element: NumPy must
// never take raw bytes for pointers.
bool SignatureMatcher::IsArrayState(Ref state) {
  if (MatchesTuple("iINby|iINbt", state)) return true;
  return MatchesTuple("iIMbl", state) && HasObjectForEachElement(state);
}

bool SignatureMatcher::HasObjectForEachElement(Ref state) const {
  const std::span<const Ref> parts = graph_.Items(state);
  CheckedU64 elements = 1;
  for (const Ref extent : graph_.Items(parts[1]))
    elements *= graph_.Size(extent).value_or(UINT64_MAX);
  return meanings_.DTypeOf(parts[2])->descr.has_objects &&
         parts[4].is(Kind::kList) &&
         elements.ToOptional() == graph_.Items(parts[4]).size();
}

bool SignatureMatcher::MatchesTuple(std::string_view signature, Ref tuple) {
  if (!tuple.is(Kind::kTuple)) return false;
  const std::span<const Ref> items = graph_.Items(tuple);
  while (true) {
    const std::string_view letters = Before(signature, '|');
    if (MatchesAlternative(letters, items)) {
      for (size_t i = 0; i < letters.size(); ++i) {
        if (IsSlot(letters[i])) slots_[tuple.index()] |= 1U << i;
      }
      return true;
    }
    if (letters.size() == signature.size()) return false;
    signature = DropPrefix(signature, letters.size() + 1);
  }
}

bool SignatureMatcher::MatchesAlternative(std::string_view letters,
                                          std::span<const Ref> items) {
  if (letters.ends_with('+')) {
    steps_ += items.size();
    return std::ranges::all_of(
        items, [&](Ref item) { return MatchesValue(letters.front(), item); });
  }
  if (letters.size() != items.size()) return false;
  for (size_t i = 0; i < items.size(); ++i) {
    bool matches = false;
    if (letters[i] == 'X') {
      matches = MatchesRebuildArguments(items[0], items[i]) &&
                (letters[0] != 'R' || IsRebuiltAsItself(items));
    } else if (letters[i] == 'a' && i > 1 &&
               meanings_.SymbolOf(items[1]).fields != nullptr) {
      // The subclass has terms of its own for its attributes.
      matches = MatchesFields(meanings_.SymbolOf(items[1]), items[i]);
    } else {
      matches = MatchesValue(letters[i], items[i]);
    }
    if (!matches) return false;
  }
  return true;
}

// _rebuild_from_type() calls `function` with `args`, so they must match that
// function's own signature.
bool SignatureMatcher::MatchesRebuildArguments(Ref function, Ref args) {
  const Symbol& symbol = meanings_.SymbolOf(function);
  if (symbol.role == Role::kUnlisted) return args.is(Kind::kTuple);
  const Symbol* outer = std::exchange(owner_, &symbol);
  const bool matches = MatchesTuple(symbol.reduce, args);
  owner_ = outer;
  return matches;
}

bool SignatureMatcher::All(char letter, Ref container) {
  const std::span<const Ref> items = graph_.Items(container);
  steps_ += items.size();
  return std::ranges::all_of(
      items, [&](Ref item) { return MatchesValue(letter, item); });
}

bool SignatureMatcher::IsBytes(Ref value) const {
  const Role role = meanings_.MadeBy(value);
  return value.is_blob() || value.is(Kind::kString) || role == Role::kEncode ||
         role == Role::kBytes || role == Role::kByteArray;
}

bool SignatureMatcher::IsAttributeDict(Role owner, Ref state) {
  if (!state.is(Kind::kDict)) return false;
  const std::span<const Ref> items = graph_.Items(state);
  steps_ += items.size();
  for (size_t i = 0; i < items.size(); i += 2) {
    if (!items[i].is_text()) return false;
    if (IsReservedAttribute(owner, graph_.Text(items[i]))) {
      reserved_attribute_ = graph_.Text(items[i]);
      return false;
    }
  }
  return true;
}

// Attributes, or a pair of attributes and slots. Either may be None.
bool SignatureMatcher::IsTensorState(Ref state) {
  const auto harmless = [&](Ref part) {
    return part.is(Kind::kNone) || IsAttributeDict(Role::kParameter, part);
  };
  if (!state.is(Kind::kTuple)) return harmless(state);
  return graph_.Items(state).size() == 2 &&
         std::ranges::all_of(graph_.Items(state), harmless);
}

// An unlisted global may stand wherever a class or function can. It has a
// finding of its own, unless the user admitted it.
bool SignatureMatcher::MatchesSlot(char letter, Ref value) const {
  const Ref named = meanings_.ClassOf(value);
  if (!named.is(Kind::kGlobal)) return letter == 'F' && value.is(Kind::kNone);
  const Symbol& symbol = meanings_.SymbolOf(named);
  const Role role = symbol.role;
  if (role == Role::kUnlisted) return letter != 'K' && letter != 'O';
  if (named != value) return false;
  switch (letter) {
    case 'R':
      return (role >= Role::kTensorV1 && role <= Role::kDeviceTensor &&
              role != Role::kFromType) ||
             (role == Role::kFunction && symbol.family == Family::kJagged);
    case 'C':
      return role == Role::kTensorClass || role == Role::kParameterClass ||
             role == Role::kTensorSubclass;
    case 'F':
      return MakesContainer(role) || role == Role::kInert;
    case 'A':
      return role == Role::kArrayClass;
    case 'K':
      return role == Role::kNamespace ||
             (role == Role::kInstance && symbol.new_object != nullptr &&
              *symbol.new_object == '\0');
    case 'O':
      return role == Role::kObjectClass;
    case 'B':
      return role == Role::kObjectClass || role == Role::kInert ||
             (MakesContainer(role) && role != Role::kDefaultDict);
    case 'G':
      return (role == Role::kNativeClass || role == Role::kFunction) &&
             symbol.family == owner_->family;
    case 'H':
      return role == Role::kArray;
    case 'J':
      return role == Role::kEnum && &symbol != owner_;
    default:
      return false;
  }
}

bool SignatureMatcher::MatchesValue(char letter, Ref value) {
  // The graph holds only a container's final items. If it changed after the
  // call, those are not what the call received, so they cannot be checked.
  if (HasChanged(value)) return letter == '*';
  const Role role = meanings_.MadeBy(value);
  switch (letter) {
    case '*':
      return true;
    case 'i':
      return value.is_int();
    case 'b':
      return graph_.Size(value).value_or(2) <= 1;
    case '!':
      return graph_.Size(value) == 1;
    case 'f':
      return value.is(Kind::kFloat) || value.is_int();
    case 'n':
      return value.is(Kind::kNone);
    case 't':
      return value.is_text();
    case 'y':
      return IsBytes(value);
    case 'L':
      return graph_.Text(value) == "latin1";
    case '1':
      return graph_.Text(value) == "latin-1" || graph_.Text(value) == "latin1";
    case 'l':
      return value.is_sequence();
    case '2':
      return value.is_sequence() && graph_.Items(value).size() == 2;
    case 'p':
      return value.is_sequence() && All('2', value);
    case 'D':
      return value.is(Kind::kDict);
    case 'I':
      return value.is_sequence() && All('i', value);
    case 'z':
      return role == Role::kSize || MatchesValue('I', value);
    case '0':
      return value.is(Kind::kTuple) && graph_.Items(value).size() == 1 &&
             graph_.Int(graph_.Items(value)[0]) == 0;
    case 'S':
      return value.is(Kind::kPersistent) || role == Role::kNestedLoad;
    case 'T':
      return (MakesTensor(role) && !IsSubclassTensor(value)) ||
             MatchesValue('S', value) || meanings_.IsForeign(value);
    case 'd':
      return meanings_.SymbolOf(value).role == Role::kDType;
    case 'Q':
      return meanings_.SymbolOf(value).role == Role::kQuantizationScheme;
    case 'Y':
      return role == Role::kLayout;
    case 'v':
      return value.is_text() || role == Role::kDevice;
    case 'h':
      return role == Role::kOrderedDict || value.is(Kind::kNone) ||
             value.is(Kind::kDict);
    case 'm':
      return value.is(Kind::kNone) || value.is(Kind::kDict);
    case 'a':
      return IsTensorState(value);
    case 'q':
      return MatchesTuple("Qfi|QTTi|Qlli", value);
    case 's':
      return MatchesTuple("TTz|TTzb|TTzn|TTTz", value);
    case 'e':
      return role == Role::kTimeDelta;
    case 'Z':
      return role == Role::kTimeZone || value.is(Kind::kNone) ||
             meanings_.IsForeign(value);
    case 'c':
      return ParseTypeCode(graph_.Text(value)).has_value();
    case 'M':
      return meanings_.DTypeOf(value) != nullptr;
    case 'N':
      return MatchesValue('M', value) &&
             !meanings_.DTypeOf(value)->descr.has_objects;
    default:
      return IsSlot(letter) ? MatchesSlot(letter, value)
                            : MatchesProfileValue(letter, value);
  }
}

}  // namespace tensorgate::pickle
