// Who can call each function of a graph, and with what.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_CALLERS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_CALLERS_H_

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "validators/tensorflow/graph.h"

namespace tensorgate::tensorflow {

using Inputs = absl::InlinedVector<std::string_view, 4>;

// A node that passes its inputs to a function, one for each argument.
struct Call {
  size_t body;
  size_t node;
  Inputs inputs;
};

struct Callers {
  std::vector<Call> calls;
  // Whether it can also be called in a way that we do not follow.
  bool is_open = false;
  // Set if tf.saved_model.load() makes it a Python function. The user gives its
  // first arguments. This says of each later one whether it is certainly an
  // asset's path.
  std::optional<std::vector<bool>> binds_asset;
  // Whether it is bound to an asset whose argument we cannot tell.
  bool hides_asset = false;
};

// The inputs of a node up to the first that is only a control dependency.
Inputs DataInputs(const Field& node);

// The name of the function that a node may pass its inputs to unchanged.
std::string_view CalledBy(const Field& node);

// One item for each of the graph's bodies.
std::vector<Callers> FindCallers(const Graph& graph, const Field& meta_graph);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_CALLERS_H_
