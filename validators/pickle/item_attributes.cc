#include "validators/pickle/item_attributes.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/slice.h"
#include "base/status_macros.h"
#include "validators/pickle/members.h"

namespace tensorgate::pickle {
namespace {

// The attributes in which __getattr__() looks.
constexpr std::string_view kSearched[] = {"_parameters", "_buffers", "_modules",
                                          "_content"};

// Other attributes that a profile has terms for, which an item would escape.
constexpr std::string_view kUnderTerms[] = {"_all_weights",
                                            "_flat_weights_names", "_keys"};

class KeyChecker {
 public:
  explicit KeyChecker(const Meanings& meanings)
      : meanings_(meanings), graph_(meanings.graph) {}

  size_t containers() const { return seen_.size(); }

  bool IsHarmless(Ref object) {
    const Symbol& kind = meanings_.KindOf(object);
    if (kind.takes_entries) return HasHarmlessKeys(object);
    if (kind.family != Family::kModule && kind.family != Family::kConfiguration)
      return true;
    const std::span<const Ref> state =
        Unseen(graph_.calls[object.index()].state, Use::kState);
    for (size_t i = 0; i + 1 < state.size(); i += 2) {
      if (std::ranges::count(kSearched, graph_.Text(state[i])) != 0 &&
          !HasHarmlessKeys(state[i + 1]))
        return false;
    }
    return true;
  }

 private:
  enum class Use : uint8_t { kState, kPairs, kItems };

  // Empty if the container was already checked for this use.
  std::span<const Ref> Unseen(Ref container, Use use) {
    const std::span<const Ref> items = graph_.Items(container);
    return items.empty() || seen_.emplace(container, use).second
               ? items
               : std::span<const Ref>();
  }

  // Many objects can be equal to a text, but no listed enum is to such a name.
  bool IsHarmlessKey(Ref key) const {
    if (!key.is(Kind::kCall)) {
      const std::string_view name = graph_.Text(key);
      return !IsDunder(name) && std::ranges::count(kSearched, name) == 0 &&
             std::ranges::count(kUnderTerms, name) == 0;
    }
    const Role role = meanings_.RoleOf(key);
    return role == Role::kUnlisted || role == Role::kEnum ||
           role == Role::kPath || role == Role::kEncode;
  }

  bool HasHarmlessKeys(Ref mapping) {
    if (mapping.is_sequence()) return true;
    for (const Ref pairs : Prefix(meanings_.Arguments(mapping), 1)) {
      for (const Ref pair : Unseen(pairs, Use::kPairs)) {
        const std::span<const Ref> parts = graph_.Items(pair);
        if (!parts.empty() && !IsHarmlessKey(parts[0])) return false;
      }
    }
    const std::span<const Ref> items = Unseen(
        mapping.is(Kind::kCall) ? graph_.calls[mapping.index()].dict_items
                                : mapping,
        Use::kItems);
    for (size_t i = 0; i < items.size(); i += 2) {
      if (!IsHarmlessKey(items[i])) return false;
    }
    return true;
  }

  const Meanings& meanings_;
  const Graph& graph_;
  absl::flat_hash_set<std::pair<Ref, Use>> seen_;
};

}  // namespace

absl::Status CheckItemAttributes(const Meanings& meanings, size_t first_call,
                                 Budget& budget,
                                 absl::FunctionRef<void(Ref object)> refuse) {
  constexpr uint64_t kBytesPerContainer = 24;
  const Budget::Loan loan(budget);
  KeyChecker checker(meanings);
  for (size_t index = first_call; index < meanings.graph.calls.size();
       ++index) {
    const Ref object(Kind::kCall, index);
    const size_t before = checker.containers();
    if (!checker.IsHarmless(object)) refuse(object);
    RETURN_IF_ERROR(
        budget.Charge((checker.containers() - before) * kBytesPerContainer,
                      "memory for checking a pickle"));
  }
  return absl::OkStatus();
}

}  // namespace tensorgate::pickle
