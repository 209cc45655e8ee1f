#ifndef TENSORGATE_LOADERS_TENSORFLOW_GRAPH_FILE_H_
#define TENSORGATE_LOADERS_TENSORFLOW_GRAPH_FILE_H_

#include "absl/status/status.h"
#include "loaders/load_context.h"

namespace tensorgate::tensorflow {

// Loads a SavedModel with the files beside it, a MetaGraphDef or a GraphDef.
absl::Status LoadGraphFile(LoadContext& context, const Input& input);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_LOADERS_TENSORFLOW_GRAPH_FILE_H_
