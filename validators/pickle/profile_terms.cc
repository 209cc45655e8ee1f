// The part of SignatureMatcher that only the profiles need: the terms for a
// dict of attributes, and the letters for their objects.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/slice.h"
#include "validators/pickle/arrays.h"
#include "validators/pickle/interpolation.h"
#include "validators/pickle/members.h"
#include "validators/pickle/signature.h"

namespace tensorgate::pickle {
namespace {

// What follows `name` in its term, with the ":" or "=". Empty without a term.
std::string_view FindTerm(std::string_view terms, std::string_view name) {
  for (const std::string_view term : absl::StrSplit(terms, ' ')) {
    const size_t sign = term.find_first_of(":=");
    if (Prefix(term, sign) == name) return DropPrefix(term, sign);
  }
  return {};
}

// No method or property of an enum has such a name.
bool IsMemberName(std::string_view name) {
  constexpr size_t kLongestName = 128;
  return !name.empty() && name.size() <= kLongestName &&
         absl::ascii_isupper(name.front()) &&
         std::ranges::all_of(name, [](char c) {
           return absl::ascii_isupper(c) || absl::ascii_isdigit(c) || c == '_';
         });
}

bool IsWeightName(std::string_view name) {
  return name.starts_with("weight_") || name.starts_with("bias_");
}

bool IsParameterName(std::string_view name) {
  return !name.starts_with('_') && !IsMemberOfParameterDict(name);
}

// str.format() follows "." and "[" in a field, to any object in the process.
bool HasOnlyPlainFields(std::string_view format) {
  bool in_name = false;
  for (const char c : format) {
    if (in_name && (c == '.' || c == '[')) return false;
    in_name = c == '{' || (in_name && c != '}');
  }
  return true;
}

}  // namespace

// Of a dict, only the keys count.
bool SignatureMatcher::AreTexts(Ref container,
                                bool (*accepts)(std::string_view)) {
  const std::span<const Ref> items = graph_.Items(container);
  steps_ += items.size();
  for (size_t i = 0; i < items.size(); i += container.is(Kind::kDict) ? 2 : 1) {
    if (!items[i].is_text() || !accepts(graph_.Text(items[i]))) return false;
  }
  return true;
}

// Such a tensor has no memory of its own. Whatever takes it for a plain one
// gets a pointer from the file, and whatever wraps it can replace its parts.
bool SignatureMatcher::IsSubclassTensor(Ref value) const {
  const Role role = meanings_.MadeBy(value);
  const std::span<const Ref> args = meanings_.Arguments(value);
  const size_t place = role == Role::kFromType ? 1 : 0;
  return (role == Role::kFromType || role == Role::kWrapperSubclass) &&
         place < args.size() &&
         meanings_.SymbolOf(args[place]).role == Role::kTensorSubclass;
}

// For _rebuild_from_type(function, class, arguments, state): a profile's
// subclass comes from its own function alone, and is not made anything else.
bool SignatureMatcher::IsRebuiltAsItself(std::span<const Ref> args) const {
  const Symbol& function = meanings_.SymbolOf(args[0]);
  const Symbol& wanted = meanings_.SymbolOf(args[1]);
  if (function.family == Family::kJagged || wanted.family == Family::kJagged)
    return function.family == wanted.family;
  const Symbol& made = function.role == Role::kWrapperSubclass
                           ? meanings_.SymbolOf(graph_.Items(args[2])[0])
                           : kUnlistedSymbol;
  return &made == &wanted || (made.role != Role::kTensorSubclass &&
                              wanted.role != Role::kTensorSubclass);
}

bool SignatureMatcher::MatchesState(const Symbol& owner, Ref state,
                                    uint32_t at) {
  if (!Matches(owner.state, state, at, owner))
    return MatchesFields(owner, state);
  // MaskedArray passes the start of its state on to ndarray.
  return owner.family != Family::kMaskedArray ||
         !graph_.Items(state)[4].is(Kind::kList) ||
         HasObjectForEachElement(state);
}

bool SignatureMatcher::MatchesFields(const Symbol& owner, Ref dict) {
  if (owner.fields == nullptr || !dict.is(Kind::kDict) || HasChanged(dict))
    return false;
  owner_ = &owner;
  const std::string_view terms = owner.fields;
  const std::span<const Ref> items = graph_.Items(dict);
  steps_ += items.size();
  for (size_t i = 0; i < items.size(); i += 2) {
    if (!items[i].is_text()) return false;
    const std::string_view name = graph_.Text(items[i]);
    const std::string_view term = FindTerm(terms, name);
    if (term.empty() ? IsDunder(name) || terms.ends_with('.')
                     : !MatchesTerm(term, items[i + 1])) {
      refused_field_ = name;
      return false;
    }
    if (term.starts_with(':') && IsSlot(term.back()) && i + 1 < kMostSlots)
      slots_[dict.index()] |= 1U << (i + 1);
  }
  return true;
}

bool SignatureMatcher::MatchesTerm(std::string_view term, Ref value) {
  if (term.starts_with(':')) return MatchesValue(term.back(), value);
  const auto is_choice = [&](Ref item) {
    const auto choices = absl::StrSplit(DropPrefix(term, 1), ',');
    return std::find(choices.begin(), choices.end(), graph_.Text(item)) !=
           choices.end();
  };
  steps_ += graph_.Items(value).size();
  return value.is(Kind::kNone) ||
         (value.is_sequence()
              ? std::ranges::all_of(graph_.Items(value), is_choice)
              : is_choice(value));
}

// A key or a value that holds no text but what FindJoinedInterpolation() reads.
bool SignatureMatcher::IsConfigurationLeaf(Ref value) const {
  const std::optional<PickledBytes> bytes = FindBytes(meanings_, value);
  if (bytes) return bytes->blob.is_held();
  if (!value.is(Kind::kCall)) return !value.is_container();
  const Role role = meanings_.RoleOf(value);
  return role == Role::kUnlisted || role == Role::kPath ||
         role == Role::kEnum || role == Role::kDevice;
}

// OmegaConf resolves whatever text it finds in a node, or in a node's place.
bool SignatureMatcher::IsConfigurationContent(Ref value) {
  if (value.is_text()) {
    steps_ += graph_.Text(value).size() / sizeof(void*);
    return HasOnlyHarmlessResolvers(graph_.Text(value));
  }
  if (!value.is_container())
    return IsConfigurationLeaf(value) || IsConfigurationNode(value);
  const std::span<const Ref> items = graph_.Items(value);
  steps_ += items.size();
  for (size_t i = 0; i < items.size(); ++i) {
    const bool is_key = value.is(Kind::kDict) && i % 2 == 0;
    if (!(is_key ? IsConfigurationLeaf(items[i])
                 : IsConfigurationNode(items[i])))
      return false;
  }
  return true;
}

bool SignatureMatcher::IsConfigurationNode(Ref value) const {
  return meanings_.IsForeign(value) ||
         meanings_.KindOf(value).family == Family::kConfiguration;
}

bool SignatureMatcher::MatchesProfileValue(char letter, Ref value) {
  const Symbol& maker = meanings_.KindOf(value);
  switch (letter) {
    case 'x':
      return meanings_.SymbolOf(value).role == Role::kInert &&
             meanings_.SymbolOf(value).element != nullptr;
    case 'r':
      // A later BUILD would free the memory that native code has kept.
      return meanings_.MadeBy(value) == Role::kArray
                 ? meanings_.built.contains(value)
                 : MakesArray(meanings_.MadeBy(value));
    case 'j':
      return IsArrayState(value);
    case 'o':
      return value.is(Kind::kNone) || MatchesValue('T', value);
    case 'E':
      return maker.role == Role::kEnum;
    case 'u':
      return IsMemberName(graph_.Text(value));
    case 'V':
      return value.is(Kind::kNone) || value.is(Kind::kGlobal);
    case 'g':
      return meanings_.IsForeign(value) ||
             (MakesPlainObject(maker.role) && maker.profile == owner_->profile);
    case 'W':
      return meanings_.IsForeign(value) ||
             maker.family == Family::kConfigurationMetadata;
    case '$':
      return IsConfigurationContent(value);
    case 'w':
      return value.is_sequence() && !graph_.Items(value).empty() &&
             All('~', value);
    case '~':
      return value.is_sequence() && AreTexts(value, IsWeightName);
    case '#':
      return value.is(Kind::kDict) && AreTexts(value, IsParameterName);
    case '%':
      steps_ += graph_.Text(value).size() / sizeof(void*);
      return value.is(Kind::kBool) ||
             (value.is_text() && HasOnlyPlainFields(graph_.Text(value)));
    case 'k':
      return MatchesFields(*owner_, value);
    default:
      return false;
  }
}

}  // namespace tensorgate::pickle
