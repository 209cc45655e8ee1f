#ifndef TENSORGATE_VALIDATORS_PICKLE_MEANINGS_H_
#define TENSORGATE_VALIDATORS_PICKLE_MEANINGS_H_

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "parsers/npy/descr.h"
#include "parsers/pickle/graph.h"
#include "validators/pickle/allow_list.h"

namespace tensorgate::pickle {

struct ArrayDType {
  // NumPy's letter for the kind: 'f', 'U', 'O' and so on.
  char kind = 0;
  NpyDescr descr;
  // The tuple that its first BUILD passed.
  Ref state;
};

// What the globals and calls of a graph stand for. The policy fills it in as
// it checks them. A role says what was called, not that the arguments suit it.
struct Meanings {
  explicit Meanings(const Graph& pickles) : graph(pickles) {}

  // The class behind a value that names one. Legacy checkpoints wrap a module's
  // class in a persistent id, along with its source text.
  Ref ClassOf(Ref ref) const {
    if (!ref.is(Kind::kPersistent)) [[likely]]
      return ref;
    const std::span<const Ref> id =
        graph.Items(graph.persistent_ids[ref.index()].id);
    if (id.size() == 4 && graph.Text(id[0]) == "module") return id[1];
    return id.size() == 3 ? id[0] : ref;
  }

  // kUnlistedSymbol for what is not a global.
  const Symbol& SymbolOf(Ref ref) const {
    return ref.is(Kind::kGlobal) ? *symbols[ref.index()] : kUnlistedSymbol;
  }

  // The role of a call's callee; kUnlisted for what is not a call.
  Role MadeBy(Ref ref) const {
    return ref.is(Kind::kCall) ? SymbolOf(graph.calls[ref.index()].callee).role
                               : Role::kUnlisted;
  }

  // Empty for what is not a call.
  std::span<const Ref> Arguments(Ref ref) const {
    return ref.is(Kind::kCall) ? graph.Items(graph.calls[ref.index()].args)
                               : std::span<const Ref>();
  }

  // The class of what a call gives: its callee, or that of _reconstructor's
  // argument.
  Ref MakerOf(Ref ref) const {
    if (!ref.is(Kind::kCall)) return {};
    const std::span<const Ref> args = Arguments(ref);
    return MadeBy(ref) == Role::kReconstructor && !args.empty()
               ? args[0]
               : graph.calls[ref.index()].callee;
  }
  const Symbol& KindOf(Ref ref) const { return SymbolOf(MakerOf(ref)); }

  // The role of what a call gives: _reconstructor's is that of its class.
  Role RoleOf(Ref ref) const {
    const Role role = MadeBy(ref);
    if (role != Role::kReconstructor) [[likely]]
      return role;
    const Role made = KindOf(ref).role;
    return made == Role::kNamespace || made == Role::kInstance
               ? made
               : Role::kUnlisted;
  }

  // The state of an array that is pickled by NumPy's own reduction: (version,
  // shape, dtype, is Fortran order, data). None for anything else.
  Ref ArrayState(Ref ref) const {
    const Role role = MadeBy(ref);
    if (role == Role::kArray) return graph.calls[ref.index()].state;
    return role == Role::kWrappedArray && Arguments(ref).size() == 4
               ? Arguments(ref)[2]
               : Ref();
  }

  // An instance of a class that is not on the allow-list.
  bool IsForeign(Ref ref) const {
    return ref.is(Kind::kCall) && RoleOf(ref) == Role::kUnlisted;
  }

  // The tuple in a torch.Size; anything else as it is.
  Ref WithoutSize(Ref ref) const {
    return MadeBy(ref) == Role::kSize && Arguments(ref).size() == 1
               ? Arguments(ref)[0]
               : ref;
  }

  // Null unless `ref` is a numpy.dtype whose state was canonical.
  const ArrayDType* DTypeOf(Ref ref) const {
    const auto found = dtypes.find(ref);
    return found == dtypes.end() ? nullptr : &found->second;
  }

  const Graph& graph;
  std::vector<const Symbol*> symbols;  // One for each global.
  // Those that only the format being read accepts.
  std::deque<Symbol> declared;
  absl::flat_hash_map<Ref, ArrayDType> dtypes;
  // The calls of listed globals that BUILD has been applied to.
  absl::flat_hash_set<Ref> built;
  // The calls of listed globals whose arguments did not match.
  absl::flat_hash_set<Ref> misused;
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_MEANINGS_H_
