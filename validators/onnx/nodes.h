// The nodes that reach beyond the graph: to Python, to files, or to custom
// code.
#ifndef TENSORGATE_VALIDATORS_ONNX_NODES_H_
#define TENSORGATE_VALIDATORS_ONNX_NODES_H_

#include <string_view>
#include <vector>

#include "parsers/onnx/model.h"
#include "validators/onnx/context.h"

namespace tensorgate::onnx {

// A file that a node names, and that exists.
struct NodeFile {
  std::string_view location;
  const DataFile* file;
};

bool IsStandardDomain(std::string_view domain);

// The locations in the result point into `arena`.
std::vector<NodeFile> ValidateNodes(const ModelClaims& claims, Arena& arena,
                                    Context& context);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_VALIDATORS_ONNX_NODES_H_
