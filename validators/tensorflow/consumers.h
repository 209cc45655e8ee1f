// Which nodes may be given a path that we trust.
#ifndef TENSORGATE_VALIDATORS_TENSORFLOW_CONSUMERS_H_
#define TENSORGATE_VALIDATORS_TENSORFLOW_CONSUMERS_H_

#include <vector>

#include "validators/tensorflow/callers.h"
#include "validators/tensorflow/graph.h"
#include "validators/tensorflow/origins.h"

namespace tensorgate::tensorflow {

// The origins of the fed paths that reach a node, or leave a function, in a way
// that TensorFlow's writers do not use. Zero if there are none.
Origins FindEscapedPaths(const Graph& graph,
                         const std::vector<Callers>& callers, Tracer& tracer);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_VALIDATORS_TENSORFLOW_CONSUMERS_H_
