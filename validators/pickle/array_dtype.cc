// Checks the state that BUILD gives a numpy.dtype. NumPy pickles a dtype as a
// call dtype(code, False, True) and then a tuple:
//
//   (version, byte order, subarray, names, fields, item size, alignment, flags
//    [, metadata])
//
// dtype.__setstate__() trusts that tuple. Forged flags, sizes or offsets make
// it take raw bytes for object pointers, or read outside an element. So we
// accept only a state that agrees with the type code and with its own fields.
#include "validators/pickle/array_dtype.h"

#include <algorithm>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "base/checked.h"
#include "base/slice.h"

namespace tensorgate::pickle {
namespace {

// The places in the state tuple.
enum : size_t {
  kVersion,
  kOrder,
  kSubarray,
  kNames,
  kFields,
  kItemBytes,
  kAlignment,
  kFlags,
  kMetadata
};

constexpr int64_t kObjectFlags = 63;
constexpr int64_t kNeedsInit = 8;
// Of a record's flags, those that decide whether its bytes are pointers.
constexpr int64_t kPointerBits = 0x67;
constexpr int64_t kHoldsObjects = 3;

// A subarray is (dtype, shape), and must fill the item exactly.
bool AcceptSubarray(const Meanings& meanings, Ref subarray, NpyDescr& record) {
  const std::span<const Ref> pair = meanings.graph.Items(subarray);
  const ArrayDType* base =
      pair.size() == 2 ? meanings.DTypeOf(pair[0]) : nullptr;
  if (base == nullptr || !subarray.is(Kind::kTuple) ||
      !pair[1].is(Kind::kTuple))
    return false;
  constexpr size_t kMaxRank = 64;
  const std::span<const Ref> shape = meanings.graph.Items(pair[1]);
  if (shape.size() > kMaxRank) return false;
  CheckedU64 bytes = base->descr.item_bytes;
  for (const Ref extent : shape)
    bytes *= meanings.graph.Size(extent).value_or(UINT64_MAX);
  record.has_objects = base->descr.has_objects;
  return bytes.ToOptional() == record.item_bytes;
}

// `fields` maps each name to (dtype, offset[, title]). Every field must lie
// inside the item. Fields may not overlap if any holds objects, or writing one
// could forge a pointer in another.
bool AcceptFields(const Meanings& meanings, Ref names, Ref fields,
                  NpyDescr& record) {
  const Graph& graph = meanings.graph;
  if (!names.is(Kind::kTuple) || !fields.is(Kind::kDict)) return false;
  constexpr size_t kLongestName = 1024;
  const auto is_name = [&](Ref name) {
    return name.is_text() && graph.Text(name).size() <= kLongestName;
  };
  const std::span<const Ref> entries = graph.Items(fields);
  absl::flat_hash_set<std::string_view> keys;
  uint64_t end = 0;
  bool overlapping = false;
  for (size_t i = 0; i < entries.size(); i += 2) {
    const std::span<const Ref> field = graph.Items(entries[i + 1]);
    if (!is_name(entries[i]) || !entries[i + 1].is(Kind::kTuple) ||
        field.size() < 2 || field.size() > 3)
      return false;
    const ArrayDType* type = meanings.DTypeOf(field[0]);
    const std::optional<uint64_t> offset = graph.Size(field[1]);
    if (type == nullptr || !offset ||
        !(CheckedU64(*offset) + type->descr.item_bytes)
             .AtMost(record.item_bytes))
      return false;
    overlapping |= *offset < end;
    end = *offset + type->descr.item_bytes;
    record.has_objects |= type->descr.has_objects;
    keys.insert(graph.Text(entries[i]));
  }
  return !(overlapping && record.has_objects) &&
         std::ranges::all_of(graph.Items(names), [&](Ref name) {
           return is_name(name) && keys.erase(graph.Text(name)) == 1;
         });
}

bool AcceptRecord(const Meanings& meanings, std::span<const Ref> state,
                  NpyDescr& record) {
  const bool has_fields =
      !state[kNames].is(Kind::kNone) || !state[kFields].is(Kind::kNone);
  if (!state[kSubarray].is(Kind::kNone) &&
      (has_fields || !AcceptSubarray(meanings, state[kSubarray], record)))
    return false;
  if (has_fields &&
      !AcceptFields(meanings, state[kNames], state[kFields], record))
    return false;
  return (*meanings.graph.Int(state[kFlags]) & kPointerBits) ==
         (record.has_objects ? kHoldsObjects : 0);
}

bool AcceptPlain(const Graph& graph, std::span<const Ref> state, char kind) {
  const int64_t flags = *graph.Int(state[kFlags]);
  return state[kSubarray].is(Kind::kNone) && state[kNames].is(Kind::kNone) &&
         state[kFields].is(Kind::kNone) &&
         (kind == 'O' ? flags == kObjectFlags
                      : flags == 0 || (kind == 'U' && flags == kNeedsInit));
}

// Dates carry (metadata, (unit, count, 1, 1)); other types may carry a dict.
bool AcceptMetadata(const Graph& graph, std::span<const Ref> state, char kind) {
  const bool is_date = kind == 'M' || kind == 'm';
  if (state.size() == kMetadata)
    return graph.Int(state[kVersion]) == 3 && !is_date;
  if (graph.Int(state[kVersion]) != 4) return false;
  if (!is_date) return state[kMetadata].is(Kind::kDict);
  const std::span<const Ref> pair = graph.Items(state[kMetadata]);
  return state[kMetadata].is(Kind::kTuple) && pair.size() == 2 &&
         pair[1].is(Kind::kTuple);
}

}  // namespace

std::optional<ArrayDType> ParseTypeCode(std::string_view code) {
  constexpr std::string_view kKinds = "biufcOSUVMm";
  const auto kind = static_cast<char>(ByteAt(code, 0));
  if (code.size() < 2 || code.size() > 12 ||
      kKinds.find(kind) == std::string_view::npos ||
      !std::ranges::all_of(DropPrefix(code, 1), absl::ascii_isdigit))
    return std::nullopt;
  if (code == "O4" || code == "O8")
    return ArrayDType{
        'O', {.has_objects = true, .item_bytes = code == "O4" ? 4U : 8U}};
  const std::optional<NpyDescr> descr = ParseNpyDescr(code);
  if (!descr) return std::nullopt;
  return ArrayDType{kind, *descr};
}

std::optional<ArrayDType> CanonicalDType(const Meanings& meanings,
                                         std::string_view code,
                                         Ref state_tuple) {
  const Graph& graph = meanings.graph;
  const std::span<const Ref> state = graph.Items(state_tuple);
  std::optional<ArrayDType> type = ParseTypeCode(code);
  if (!type || !state_tuple.is(Kind::kTuple) || state.size() < kMetadata ||
      state.size() > kMetadata + 1 || !graph.Int(state[kFlags]) ||
      !AcceptMetadata(graph, state, type->kind))
    return std::nullopt;

  const std::string_view order = graph.Text(state[kOrder]);
  if (order != "<" && order != ">" && order != "|" && order != "=")
    return std::nullopt;
  type->descr.big_endian = order == ">";

  const bool flexible =
      type->kind == 'S' || type->kind == 'U' || type->kind == 'V';
  const bool sized =
      flexible ? graph.Size(state[kItemBytes]) == type->descr.item_bytes &&
                     graph.Size(state[kAlignment])
               : graph.Int(state[kItemBytes]) == -1 &&
                     graph.Int(state[kAlignment]) == -1;
  if (!sized) return std::nullopt;
  const bool accepted = type->kind == 'V'
                            ? AcceptRecord(meanings, state, type->descr)
                            : AcceptPlain(graph, state, type->kind);
  if (!accepted) return std::nullopt;
  return type;
}

std::optional<ArrayDType> ExtensionDType(const Graph& graph,
                                         const ElementType& element,
                                         Ref state_tuple) {
  // These only make NumPy go through the type's own getter and setter.
  constexpr int64_t kAccessorFlags = 0x70;
  const std::span<const Ref> state = graph.Items(state_tuple);
  const auto is_none = [](Ref part) { return part.is(Kind::kNone); };
  const bool is_plain =
      state.size() == kMetadata && graph.Int(state[kVersion]) == 3 &&
      (graph.Text(state[kOrder]) == "<" || graph.Text(state[kOrder]) == "|") &&
      std::ranges::all_of(*Slice(state, kSubarray, 3), is_none) &&
      graph.Size(state[kItemBytes]) == element.bytes &&
      graph.Size(state[kAlignment]) == element.bytes &&
      (graph.Int(state[kFlags]).value_or(-1) & ~kAccessorFlags) == 0;
  if (!is_plain) return std::nullopt;
  return ArrayDType{'f', {.dtype = element.dtype, .item_bytes = element.bytes}};
}

}  // namespace tensorgate::pickle
