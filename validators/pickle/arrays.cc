#include "validators/pickle/arrays.h"

#include <span>

namespace tensorgate::pickle {
namespace {

// The places in a dtype's state, which array_dtype.cc has checked.
constexpr size_t kSubarray = 2;
constexpr size_t kNames = 3;
constexpr size_t kFields = 4;

std::span<const Ref> StateOf(const Meanings& meanings, Ref dtype) {
  return meanings.graph.Items(meanings.DTypeOf(dtype)->state);
}

}  // namespace

std::optional<PickledBytes> FindBytes(const Meanings& meanings, Ref ref) {
  // At most bytearray(encode(text)).
  for (int wrappers = 0; wrappers < 2 && ref.is(Kind::kCall); ++wrappers) {
    const Role role = meanings.MadeBy(ref);
    if ((role != Role::kEncode && role != Role::kBytes &&
         role != Role::kByteArray) ||
        meanings.misused.contains(ref))
      return std::nullopt;
    if (meanings.Arguments(ref).empty()) return PickledBytes{};
    ref = meanings.Arguments(ref)[0];
  }
  if (ref.is_blob()) return PickledBytes{meanings.graph.blobs[ref.index()]};
  if (!ref.is_text()) return std::nullopt;
  const std::string_view text = meanings.graph.Text(ref);
  return PickledBytes{{.length = text.size(), .held = text},
                      ref.is(Kind::kText)};
}

std::optional<ArrayParts> FindArrayParts(const Meanings& meanings, Ref ref) {
  const Graph& graph = meanings.graph;
  if (meanings.MadeBy(ref) != Role::kArrayFromBuffer) {
    const std::span<const Ref> state = graph.Items(meanings.ArrayState(ref));
    if (state.size() != 5 || !graph.Int(state[3])) return std::nullopt;
    return ArrayParts{state[2], state[1], graph.Int(state[3]) != 0, state[4]};
  }
  const std::span<const Ref> args = meanings.Arguments(ref);
  if (args.size() < 4) return std::nullopt;
  const std::string_view order = graph.Text(args[3]);
  if (order != "C" && order != "F" && (order != "K" || args.size() < 5))
    return std::nullopt;
  return ArrayParts{args[1], args[2], order == "F", args[0],
                    order == "K" ? args[4] : Ref()};
}

std::optional<Shape> FindShape(const Graph& graph, Ref ref) {
  constexpr size_t kMostAxes = 64;
  if (!ref.is_sequence() || graph.Items(ref).size() > kMostAxes)
    return std::nullopt;
  Shape shape;
  for (const Ref extent : graph.Items(ref)) {
    if (!graph.Size(extent)) return std::nullopt;
    shape.push_back(*graph.Size(extent));
  }
  return shape;
}

std::vector<RecordField> FindFields(const Meanings& meanings, Ref dtype) {
  constexpr size_t kMostItems = 512;
  const Graph& graph = meanings.graph;
  if (meanings.DTypeOf(dtype) == nullptr) return {};
  const std::span<const Ref> state = StateOf(meanings, dtype);
  const std::span<const Ref> entries = graph.Items(state[kFields]);
  if (entries.size() > kMostItems) return {};
  absl::flat_hash_map<std::string_view, Ref> by_name;
  for (size_t i = 0; i < entries.size(); i += 2)
    by_name[graph.Text(entries[i])] = entries[i + 1];
  std::vector<RecordField> fields;
  for (const Ref name : graph.Items(state[kNames])) {
    const std::span<const Ref> entry = graph.Items(by_name[graph.Text(name)]);
    RecordField field{graph.Text(name),
                      meanings.DTypeOf(entry[0]),
                      {},
                      *graph.Size(entry[1])};
    if (const std::span<const Ref> inner =
            graph.Items(StateOf(meanings, entry[0])[kSubarray]);
        !inner.empty()) {
      const std::optional<Shape> shape = FindShape(graph, inner[1]);
      if (!shape) return {};
      field.type = meanings.DTypeOf(inner[0]);
      field.shape = *shape;
    }
    fields.push_back(std::move(field));
  }
  return fields;
}

}  // namespace tensorgate::pickle
