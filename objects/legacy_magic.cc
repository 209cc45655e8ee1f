#include "objects/legacy_magic.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "base/slice.h"
#include "objects/numpy_values.h"
#include "parsers/torch/records.h"

namespace tensorgate::objects {

bool IsLegacyMagic(const pickle::Graph& graph, Ref value) {
  if (!value.is(Kind::kBigInt)) return false;
  const std::string_view bytes = graph.blobs[value.index()].held;
  return Prefix(bytes, bytes.find_last_not_of('\0') + 1) == torch::kLegacyMagic;
}

bool MayEqualLegacyMagic(const Checkpoint& checkpoint, Ref value) {
  const pickle::Graph& graph = checkpoint.graph();
  if (value.is(Kind::kBigInt)) return !graph.blobs[value.index()].is_held();
  const Role role = checkpoint.meanings().MadeBy(value);
  if (role != Role::kArray && role != Role::kArrayFromBuffer)
    return role == Role::kScalar;
  const std::optional<ArrayParts> array = FindArrayParts(checkpoint, value);
  if (!array) return true;
  // Python takes the comparison of more elements for neither true nor false.
  const std::span<const Ref> shape = graph.Items(array->shape);
  const auto size = [&](Ref extent) { return graph.Size(extent).value_or(0); };
  return shape.empty() ||
         std::ranges::min(shape | std::views::transform(size)) == 0 ||
         std::ranges::max(shape | std::views::transform(size)) == 1;
}

}  // namespace tensorgate::objects
