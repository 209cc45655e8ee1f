// Checks a normalizer's compiled rules (sentencepiece's normalizer.cc):
//
//   [u32 size of the trie] [trie] [replacements, each ending in a zero byte]
//
// The trie is a double array of darts-clone, in units of 32 bits. A search
// stands at a `base`. For the next byte of its text it reads the unit at
// `base ^ byte`, and if that unit's label is the byte, moves to the unit's own
// base. If the unit ends a rule, the unit at the new base holds the offset of
// the replacement. Older releases check none of these indexes.
#include "validators/sentencepiece/character_map.h"

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/cursor.h"
#include "base/fault.h"
#include "base/rules/tokenizer.h"
#include "base/status_macros.h"

namespace tensorgate::sentencepiece {
namespace {

// Any byte may be tried at a base, so the trie consists of whole blocks.
constexpr uint32_t kBlockBytes = 256 * sizeof(uint32_t);
// Normalizer::kMaxTrieResultsSize, the length of an array on the stack.
constexpr int kMostMatches = 32;

struct Unit {
  uint32_t bits;

  bool is_value() const { return bits >> 31 != 0; }
  uint32_t value() const { return bits & 0x7FFFFFFF; }
  uint32_t label() const { return bits & 0xFF; }
  bool ends_rule() const { return (bits & 0x100) != 0; }
  uint32_t BaseFrom(uint32_t index) const {
    return index ^ (bits >> 10 << ((bits & 0x200) != 0 ? 8 : 0));
  }
};

absl::Status Broken(std::string_view message, Place place = {}) {
  return Fault(rules::kSentencePieceTrie, message, place);
}

// The library checks units that no search reaches too.
absl::Status CheckUnit(const std::vector<Unit>& units, uint32_t index,
                       uint64_t replacement_bytes) {
  const auto broken = [index](const auto&... problem) {
    return Broken(absl::StrCat("unit ", index, " of the trie ", problem...));
  };
  const Unit unit = units[index];
  if (unit.is_value()) {
    if (unit.value() < replacement_bytes) return absl::OkStatus();
    return broken("points to byte ", unit.value(), " of ", replacement_bytes,
                  " in the replacements");
  }
  const uint32_t base = unit.BaseFrom(index);
  if (base >= units.size())
    return broken("leads to unit ", base, " of ", units.size());
  if (unit.ends_rule() && !units[base].is_value())
    return broken("ends a rule that has no replacement");
  return absl::OkStatus();
}

// A search counts every rule that is a prefix of its text, and older releases
// then read that many results from their array. Paths share units and may loop,
// so this raises each base's count until none changes, which takes at most
// kMostMatches + 1 visits to each. Every base is known to be within `units`.
absl::Status CheckMatchCount(const std::vector<Unit>& units) {
  // The units that a search can take from a base, as linked lists. Zero ends a
  // list, so they hold an index plus one.
  std::vector<uint32_t> first(units.size());
  std::vector<uint32_t> next(units.size());
  for (uint32_t index = 0; index < units.size(); ++index) {
    if (units[index].is_value()) continue;
    uint32_t& head = first[index ^ units[index].label()];
    next[index] = head;
    head = index + 1;
  }
  std::vector<int8_t> matches(units.size(), -1);
  std::vector<bool> is_pending(units.size());
  std::vector<uint32_t> pending = {units[0].BaseFrom(0)};
  matches[pending.back()] = 0;
  while (!pending.empty()) {
    const uint32_t from = pending.back();
    pending.pop_back();
    is_pending[from] = false;
    for (uint32_t link = first[from]; link != 0; link = next[link - 1]) {
      const Unit unit = units[link - 1];
      const uint32_t to = unit.BaseFrom(link - 1);
      const int count = matches[from] + (unit.ends_rule() ? 1 : 0);
      if (count > kMostMatches) {
        return Broken(absl::StrCat("one text can match more than ",
                                   kMostMatches, " rules of the trie"));
      }
      if (count <= matches[to]) continue;
      matches[to] = static_cast<int8_t>(count);
      if (!is_pending[to]) pending.push_back(to);
      is_pending[to] = true;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckCharacterMap(const CharacterMap& map, Budget& budget) {
  if (map.bytes.empty()) return absl::OkStatus();
  const Place start{map.offset};
  Cursor in(map.bytes, map.offset);
  const uint32_t trie_bytes = in.Read<uint32_t>("the size").value_or(0);
  if (trie_bytes == 0 || trie_bytes % kBlockBytes != 0 ||
      trie_bytes >= in.remaining()) {
    return Broken(absl::StrCat("the trie claims ", trie_bytes, " of ",
                               in.remaining(), " bytes, but must be blocks of ",
                               kBlockBytes, " with replacements after them"),
                  start);
  }
  if (map.bytes.back() != 0)
    return Broken("the last replacement has no zero byte to end it", start);

  // The units, and the five vectors of CheckMatchCount().
  const Budget::Loan loan(budget);
  RETURN_IF_ERROR(budget.Charge(CheckedU64(trie_bytes) * 6, "the trie"));
  std::vector<Unit> units(trie_bytes / sizeof(uint32_t));
  for (Unit& unit : units) {
    ASSIGN_OR_RETURN(unit.bits, in.Read<uint32_t>("a unit"));
  }
  // A search takes its first base from the root, whatever kind of unit that is.
  const Unit root = units[0];
  if (root.is_value() || root.label() != 0 || root.ends_rule() ||
      root.BaseFrom(0) == 0)
    return Broken("the first unit of the trie is no root", start);
  for (uint32_t index = 0; index < units.size(); ++index)
    RETURN_IF_ERROR(At(CheckUnit(units, index, in.remaining()), start));
  return At(CheckMatchCount(units), start);
}

}  // namespace tensorgate::sentencepiece
