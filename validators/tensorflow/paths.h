// The operators that ordinary models need, and that open the path in an input.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_PATHS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_PATHS_H_

#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/scan_context.h"
#include "validators/tensorflow/graph.h"
#include "validators/tensorflow/runs.h"

namespace tensorgate::tensorflow {

// Whether ValidatePaths() judges this operator.
bool TakesPath(std::string_view op);

// Reports each such node whose path is not certainly its caller's. `meta_graph`
// is empty for a bare graph, and `assets` are those that its loaders feed.
// Fails only over a limit.
absl::Status ValidatePaths(const Graph& graph, const Field& meta_graph,
                           const std::vector<Asset>& assets,
                           const ScanContext& scan);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_PATHS_H_
