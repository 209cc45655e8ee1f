// A GraphDef with its nodes and functions by name.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_GRAPH_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_GRAPH_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/scan_context.h"
#include "parsers/tensorflow/schema.h"

namespace tensorgate::tensorflow {

// The nodes of the graph itself, or those of one function.
struct Body {
  // Null for the graph itself.
  const Field* function = nullptr;
  std::string_view name;
  std::vector<const Field*> nodes;
  // Positions in `nodes`, and among the function's arguments.
  absl::flat_hash_map<std::string_view, size_t> node_named;
  absl::flat_hash_map<std::string_view, size_t> argument_named;

  // `the node "a" of the function "f"`.
  std::string Describe(const Field& node) const;
};

struct Graph {
  const Field* proto = nullptr;
  // The graph's own comes first.
  std::vector<Body> bodies;
  // Positions in `bodies`.
  absl::flat_hash_map<std::string_view, size_t> function_named;
};

// The node in "node", "node:1", "node:output:1" or "^node".
std::string_view NodeOf(std::string_view input);

// Reports the names and maps that would let TensorFlow see another graph than
// the result, which points into `proto`. Fails only over a limit.
absl::StatusOr<Graph> IndexGraph(const Field& proto, const ScanContext& scan);

// Visits each name of a function, or of an operator, that is used other than as
// a node's operator. `holder` is the node whose attribute it is directly, and
// otherwise null.
using VisitReference = absl::FunctionRef<void(
    std::string_view name, const Field& place, const Field* holder)>;
void ForEachReference(const Graph& graph, VisitReference visit);

// Judges every operator but those that paths.h judges.
void ValidateOperators(const Graph& graph, const ScanContext& scan);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_GRAPH_H_
