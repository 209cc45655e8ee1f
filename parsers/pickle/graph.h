// What pickles describe, as plain data. Nothing is imported or called: a global
// is a pair of names, and a call is a record of its callee and arguments.
#ifndef TENSORGATE_PARSERS_PICKLE_GRAPH_H_
#define TENSORGATE_PARSERS_PICKLE_GRAPH_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/huge_pages.h"
#include "base/source.h"
#include "parsers/pickle/opcode.h"

namespace tensorgate::pickle {

enum class Kind : uint8_t {
  kNone,
  kBool,
  kSmallInt,  // Held in the Ref itself.
  kInt,
  kBigInt,  // Beyond 64 signed bits: a Blob in little-endian two's complement.
  kFloat,
  kText,    // UTF-8.
  kString,  // Python 2's str: any bytes. A very long one becomes kBytes.
  kBytes,
  kByteArray,
  kTuple,
  kList,
  kDict,  // Keys and values in turn, with every assignment to a repeated key.
  kSet,
  kFrozenSet,
  kGlobal,
  kCall,
  kPersistent,
  kUnknown,  // Skimmed, malformed, or not in the pickle at all.
};

// A value: a kind and an index into the graph's table for that kind. Equal Refs
// are one Python object.
class Ref {
 public:
  static constexpr int kIndexBits = 27;
  static constexpr uint32_t kMaxIndex = (1U << kIndexBits) - 1;

  constexpr Ref() = default;
  constexpr Ref(Kind kind, uint64_t index)
      : bits_(static_cast<uint32_t>(kind) << kIndexBits |
              static_cast<uint32_t>(index)) {}

  constexpr Kind kind() const { return static_cast<Kind>(bits_ >> kIndexBits); }
  constexpr uint32_t index() const { return bits_ & kMaxIndex; }

  constexpr bool is(Kind other) const { return kind() == other; }
  constexpr bool is_int() const {
    return Within(Kind::kSmallInt, Kind::kBigInt);
  }
  constexpr bool is_text() const { return Within(Kind::kText, Kind::kString); }
  constexpr bool is_blob() const {
    return Within(Kind::kBytes, Kind::kByteArray);
  }
  constexpr bool is_sequence() const {
    return Within(Kind::kTuple, Kind::kList);
  }
  constexpr bool is_container() const {
    return Within(Kind::kTuple, Kind::kFrozenSet);
  }

  friend constexpr bool operator==(Ref, Ref) = default;
  template <typename H>
  friend H AbslHashValue(H state, Ref ref) {
    return H::combine(std::move(state), ref.bits_);
  }

 private:
  constexpr bool Within(Kind first, Kind last) const {
    return kind() >= first && kind() <= last;
  }

  uint32_t bits_ = 0;
};

// Bytes that may have been left in their source.
struct Blob {
  const Source* source = nullptr;  // Null if they exist only in memory.
  uint64_t offset = 0;
  uint64_t length = 0;
  std::string_view held;  // All of them, or empty.

  bool is_held() const { return held.size() == length; }
};

struct Container {
  uint32_t first = 0;
  uint32_t size = 0;
  uint32_t capacity = 0;
  // The graph's clock when it last changed.
  uint32_t changed_at = 0;
};

struct Global {
  std::string_view module;
  std::string_view name;
  uint64_t offset = 0;
  Opcode opcode = Opcode::kGlobal;
  // The name comes from the extension registry, or from values that are not
  // strings in the pickle. `module` and `name` are then empty.
  bool computed = false;
  // It is computed from something that is certainly no string.
  bool fails = false;
  // What stands for its module, if STACK_GLOBAL computes it.
  Ref module_value;
};

// A call, and what later opcodes did to its result.
struct Call {
  Ref callee;
  Ref args;
  Ref kwargs;
  Ref state;       // From BUILD. Several dicts are merged.
  Ref list_items;  // A list from APPEND, or a set from ADDITEMS.
  Ref dict_items;  // From SETITEM.
  uint64_t offset : 56;
  Opcode opcode : 8;
};

struct PersistentId {
  Ref id;
  uint64_t offset = 0;
};

// A BUILD, or an opcode that adds items to something that holds none like them.
struct Change {
  Opcode opcode;
  Ref target;
  Ref state;  // Or the item, if there is just one.
  // The graph's clock just before it.
  uint32_t at = 0;
  uint64_t offset = 0;
};

// The values of any number of pickles. The tables only grow, in the order of
// the opcodes, so they also hold what was popped or came before an error.
struct Graph {
  LargeVector<uint64_t> numbers;
  LargeVector<std::string_view> texts;
  LargeVector<Blob> blobs;
  LargeVector<Container> containers;
  LargeVector<Ref> pool;
  LargeVector<Global> globals;
  LargeVector<Call> calls;
  LargeVector<PersistentId> persistent_ids;
  LargeVector<Change> changes;
  LargeVector<Ref> roots;

  // Counts the calls and changes so far.
  uint32_t clock() const {
    return static_cast<uint32_t>(calls.size() + changes.size());
  }

  // Empty for what is not a container. Valid until the next pickle is read.
  [[gnu::always_inline]] std::span<const Ref> Items(Ref ref) const {
    if (!ref.is_container()) return {};
    const Container& container = containers[ref.index()];
    // Raw slice: this is hot, and only the machine sets a container's range.
    return std::span(pool).subspan(container.first, container.size);
  }

  // Empty for what is not text.
  std::string_view Text(Ref ref) const {
    return ref.is_text() ? texts[ref.index()] : std::string_view();
  }

  // A bool counts, as in Python.
  std::optional<int64_t> Int(Ref ref) const {
    if (ref.is(Kind::kSmallInt) || ref.is(Kind::kBool)) return ref.index();
    if (ref.is(Kind::kInt)) return static_cast<int64_t>(numbers[ref.index()]);
    return std::nullopt;
  }

  // An integer that is not negative.
  std::optional<uint64_t> Size(Ref ref) const {
    const std::optional<int64_t> value = Int(ref);
    if (!value || *value < 0) return std::nullopt;
    return *value;
  }

  double Float(Ref ref) const {
    return std::bit_cast<double>(numbers[ref.index()]);
  }
};

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_PARSERS_PICKLE_GRAPH_H_
