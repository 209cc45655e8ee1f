#include "parsers/pickle/joblib.h"

#include <optional>
#include <span>

#include "absl/strings/match.h"
#include "base/checked.h"
#include "base/fault.h"
#include "base/rules/common.h"
#include "base/slice.h"
#include "parsers/npy/descr.h"

namespace tensorgate::pickle {
namespace {

std::optional<uint64_t> ItemBytes(const Graph& graph, const Call& dtype) {
  constexpr size_t kItemBytes = 5;
  if (const auto bytes = graph.Size(graph.Items(dtype.state)[kItemBytes]))
    return bytes;
  const std::optional<NpyDescr> descr =
      ParseNpyDescr(graph.Text(graph.Items(dtype.args)[0]));
  return descr ? std::optional(descr->item_bytes) : std::nullopt;
}

}  // namespace

bool IsJoblibArray(const Global& global) {
  // Longer names cannot be admitted, and so are unsafe anyway.
  constexpr size_t kLongestName = 512;
  const auto mentions_joblib = [](std::string_view name) {
    return absl::StrContains(Prefix(name, kLongestName), "joblib");
  };
  return (global.name.ends_with("NumpyArrayWrapper") ||
          global.name.ends_with("NDArrayWrapper")) &&
         (mentions_joblib(global.module) || mentions_joblib(global.name));
}

bool IsInlineArray(const Global& global) {
  return global.name == "NumpyArrayWrapper" &&
         (global.module == "joblib.numpy_pickle" ||
          global.module == "sklearn.externals.joblib.numpy_pickle");
}

absl::Status JoblibArrayFault(uint64_t offset) {
  return Fault(rules::kUnsupportedFormat,
               "an array of joblib stands in a place or a form in which "
               "tensorgate does not "
               "read it, so nothing after it was checked",
               {offset});
}

absl::StatusOr<InlineArray> DescribeInlineArray(const Graph& graph, Ref state,
                                                uint64_t offset) {
  constexpr size_t kMostItems = 12;
  constexpr size_t kMostAxes = 64;
  constexpr size_t kFlags = 7;
  const std::span<const Ref> items = graph.Items(state);
  if (!state.is(Kind::kDict) || items.size() > kMostItems)
    return JoblibArrayFault(offset);
  InlineArray array;
  bool may_be_mapped = true;
  for (size_t i = 0; i < items.size(); i += 2) {
    const std::string_view key = graph.Text(items[i]);
    const Ref value = items[i + 1];
    if (key == "dtype") array.dtype = value;
    if (key == "shape") array.shape = value;
    if (key == "order") array.order = value;
    if (key == "allow_mmap") may_be_mapped = graph.Int(value) != 0;
    if (key == "numpy_array_alignment_bytes")
      array.is_padded = !value.is(Kind::kNone);
  }
  const std::string_view order = graph.Text(array.order);
  if (!array.dtype.is(Kind::kCall) || !array.shape.is(Kind::kTuple) ||
      graph.Items(array.shape).size() > kMostAxes ||
      (order != "C" && order != "F"))
    return JoblibArrayFault(offset);
  const Call& dtype = graph.calls[array.dtype.index()];
  if (graph.Items(dtype.args).empty() ||
      graph.Items(dtype.state).size() <= kFlags)
    return JoblibArrayFault(offset);
  array.has_objects =
      (graph.Int(graph.Items(dtype.state)[kFlags]).value_or(0) & 1) != 0;
  // With mmap_mode, joblib would take the file's bytes for pointers.
  if (array.has_objects && may_be_mapped) return JoblibArrayFault(offset);
  if (array.has_objects) return array;
  const std::optional<uint64_t> item_bytes = ItemBytes(graph, dtype);
  if (!item_bytes) return JoblibArrayFault(offset);
  CheckedU64 bytes = *item_bytes;
  for (const Ref extent : graph.Items(array.shape)) {
    if (!graph.Size(extent)) return JoblibArrayFault(offset);
    bytes *= *graph.Size(extent);
  }
  array.bytes = bytes.Saturated();
  return array;
}

}  // namespace tensorgate::pickle
