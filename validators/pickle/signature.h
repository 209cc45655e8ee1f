// Matches arguments against the allow-list's signatures. A signature lists
// alternatives between "|", with one letter for each argument; "+" repeats the
// letter before it any number of times.
//
//   i integer      b bool         ! true         f number       n None
//   t text         y bytes        L "latin1"     1 "latin-1"    * any data
//   l list, tuple  p pairs        D dict         I integers     z a shape
//   S storage      T tensor       d torch dtype  Y layout       v device
//   h hooks        m view flags   a attributes   q quantizer    s sparse parts
//   Q scheme       e timedelta    Z time zone    0 the tuple (0,)   2 a pair
//   c type code    N NumPy dtype without objects   M any NumPy dtype
//   x ml_dtypes class   r NumPy array   j an array's state   o tensor or None
//   E enum member  u MEMBER_NAME  V class or None   g an object of the profile
//   W OmegaConf's metadata        $ OmegaConf's content      - nothing
//   w lists of the names of weights   ~ one such list   % a format for names
//   # a dict of the names of parameters   k a dict under the symbol's `fields`
//
// These are the slots, the only places where a class or function may stand:
//
//   R a _rebuild function         X the arguments for R     C tensor class
//   F container class or None     A ndarray      K Namespace or a plain class
//   U unlisted class              O object       B object or a container class
//   G one of the callee's family   H NumPy's _reconstruct   J an enum
//
// A symbol's `fields` are terms for a dict of attributes, separated by spaces.
// "name:i" gives the letter for that attribute's value. "name=a,b" admits
// those texts, a list of them, or None. Other attributes may hold any data,
// unless the terms end in ".". No attribute is a dunder.
#ifndef TENSORGATE_VALIDATORS_PICKLE_SIGNATURE_H_
#define TENSORGATE_VALIDATORS_PICKLE_SIGNATURE_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "parsers/pickle/graph.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

using Slots = uint16_t;
inline constexpr size_t kMostSlots = 16;

class SignatureMatcher {
 public:
  // `slots` has a number for each container, and a match sets the bit of each
  // place where it accepted a slot.
  SignatureMatcher(const Meanings& meanings, std::vector<Slots>& slots)
      : meanings_(meanings), graph_(meanings.graph), slots_(slots) {}

  // `at` is the graph's clock when `args` were passed. A list
  // or dict that changed later does not match, since it was another one then.
  // `owner` is the symbol whose signature it is.
  bool Matches(const char* signature, Ref args, uint32_t at,
               const Symbol& owner = kUnlistedSymbol);
  // The same for the argument of BUILD, against all that `owner` accepts.
  bool MatchesState(const Symbol& owner, Ref state, uint32_t at);
  bool MatchesArrayState(Ref state, uint32_t at);

  // Whether `state` is a dict whose keys are all harmless attribute names.
  bool IsAttributeDict(Role owner, Ref state);

  // The attribute that the last match failed on, if any, until it is taken.
  std::string_view TakeReservedAttribute() {
    return std::exchange(reserved_attribute_, {});
  }

  // The same for an attribute whose value broke the terms of a profile.
  std::string_view TakeRefusedField() {
    return std::exchange(refused_field_, {});
  }

  // Counts the items that were looked at, until they are taken.
  void AddSteps(uint64_t steps) { steps_ += steps; }
  uint64_t TakeSteps() { return std::exchange(steps_, 0); }

 private:
  bool MatchesTuple(std::string_view signature, Ref tuple);
  bool MatchesAlternative(std::string_view letters, std::span<const Ref> items);
  bool MatchesValue(char letter, Ref value);
  bool MatchesSlot(char letter, Ref value) const;
  bool MatchesRebuildArguments(Ref function, Ref args);
  bool MatchesFields(const Symbol& owner, Ref dict);
  bool MatchesTerm(std::string_view term, Ref value);
  bool MatchesProfileValue(char letter, Ref value);
  bool IsArrayState(Ref state);
  bool AreTexts(Ref container, bool (*accepts)(std::string_view));
  bool IsSubclassTensor(Ref value) const;
  bool IsRebuiltAsItself(std::span<const Ref> args) const;
  bool HasObjectForEachElement(Ref state) const;
  bool IsConfigurationContent(Ref value);
  bool IsConfigurationLeaf(Ref value) const;
  bool IsConfigurationNode(Ref value) const;
  bool HasChanged(Ref value) const {
    return value.is_container() &&
           graph_.containers[value.index()].changed_at > at_;
  }
  bool All(char letter, Ref container);
  bool IsBytes(Ref value) const;
  bool IsTensorState(Ref state);
  static bool IsSlot(char letter);

  const Meanings& meanings_;
  const Graph& graph_;
  std::vector<Slots>& slots_;
  const Symbol* owner_ = &kUnlistedSymbol;
  uint32_t at_ = 0;
  uint64_t steps_ = 0;
  std::string_view reserved_attribute_;
  std::string_view refused_field_;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_SIGNATURE_H_
