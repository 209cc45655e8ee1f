// Traces a value in a graph back to where it can come from.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_ORIGINS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_ORIGINS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "validators/tensorflow/callers.h"
#include "validators/tensorflow/graph.h"
#include "validators/tensorflow/runs.h"

namespace tensorgate::tensorflow {

// A set of the values below, which is never empty.
using Origins = uint16_t;

namespace origin {
// Anything that we do not follow.
inline constexpr Origins kUnknown = 1 << 0;
// What a Python caller gives, other than an asset.
inline constexpr Origins kPython = 1 << 1;
// The filename that the saver is fed, perhaps with a shard's suffix.
inline constexpr Origins kSaver = 1 << 2;
// The same in a run that only restores, or may do so.
inline constexpr Origins kRestorer = 1 << 3;
// The same for a saver that no run uses, whose filename is still "model".
inline constexpr Origins kSpareSaver = 1 << 4;
// One of the suffixes that savers append.
inline constexpr Origins kSuffix = 1 << 5;
inline constexpr Origins kEmptyText = 1 << 6;
// The path of an asset, or else an error.
inline constexpr Origins kAsset = 1 << 7;
// The same if it is fed, and otherwise a text of the model's choosing.
inline constexpr Origins kAssetIfFed = 1 << 8;
// The same as long as nothing else is assigned to the variable that holds it.
inline constexpr Origins kAssetInVariable = 1 << 9;
// The handle of a variable that holds no asset's path.
inline constexpr Origins kPlainVariable = 1 << 10;
// Goes with kSaver if the filename has a value of its own in other runs.
inline constexpr Origins kHasDefault = 1 << 11;
// Goes with a saver's filename if something may have been appended to it.
inline constexpr Origins kExtended = 1 << 12;
// Any other constant.
inline constexpr Origins kConstant = 1 << 13;
}  // namespace origin

class Tracer {
 public:
  // The arguments must outlive the tracer.
  Tracer(const Graph& graph, const Runs& runs,
         const std::vector<Callers>& callers);

  // Of a node's own value.
  Origins OfNode(size_t body, size_t node);
  // Of one of its inputs, in the runs that need the node.
  Origins OfInput(size_t body, size_t node, size_t position);

  // Of what a body's input or result names, in any run.
  Origins Resolve(size_t body, std::string_view input);
  // Of a function's argument, which need not exist.
  Origins OfArgument(size_t body, size_t position);
  // Of all the results of a call. Zero if the node is no call.
  Origins OfCall(const Field& node);

  // Of the value of a node in the graph's own body, which may be a call, in the
  // runs that need it.
  Origins OfResult(size_t node);

  // Whether this node of the graph's own body stores an asset's path.
  bool StoresAsset(const Field& node) const;

 private:
  Origins InRunsOf(size_t body, size_t node, Origins origins) const;
  template <typename Compute>
  Origins Remembered(Origins& slot, Compute compute);
  Origins ComputeNode(size_t body, size_t position);
  Origins ComputeFed(const Field& node, Feed feed) const;
  Origins ComputeArgument(size_t body, size_t position);
  // Null unless `input` is this operator in the graph's own body, with `feed`.
  const Field* OwnNode(std::string_view input, std::string_view op,
                       Feed feed) const;

  const Graph& graph_;
  const Runs& runs_;
  const std::vector<Callers>& callers_;
  // The shared names of the variables that are assigned an asset's path.
  absl::flat_hash_set<std::string_view> asset_variables_;
  // By body: whether the position of an input may not be that of its tensor.
  std::vector<bool> has_lists_;
  // By body and position. Zero where nothing is known yet.
  std::vector<std::vector<Origins>> of_nodes_;
  std::vector<std::vector<Origins>> of_arguments_;
  std::vector<Origins> of_results_;
  int depth_ = 0;
};

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_ORIGINS_H_
