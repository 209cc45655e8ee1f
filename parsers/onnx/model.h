// What an ONNX file claims: its tree, and every tensor and node in it.
#ifndef TENSORGATE_PARSERS_ONNX_MODEL_H_
#define TENSORGATE_PARSERS_ONNX_MODEL_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/arena.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/protobuf/parser.h"

namespace tensorgate::onnx {

using protobuf::Field;

enum class Role : uint8_t { kInitializer, kAttribute };

struct TensorClaim {
  // A TensorProto, or a SparseTensorProto if `sparse`.
  const Field* proto;
  // What users call it. Not yet unique.
  std::string_view name;
  // The GraphProto that holds an initializer.
  const Field* graph;
  Role role;
  bool sparse;
  // In the model's graph or a subgraph of it, not in a function or training
  // graph.
  bool in_main_graph;
};

struct ModelClaims {
  protobuf::ParsedMessage message;
  // A graph's initializers, then for each node its own tensors and its
  // subgraphs'. Functions follow the main graph, and training graphs come last.
  std::vector<TensorClaim> tensors;
  std::vector<const Field*> nodes;
  Arena names;
};

// `source` may hold any bytes. After a failure, `out` holds what came before
// it.
absl::Status ParseModel(const Source& source, Budget& budget, ModelClaims& out);

// The name in the file of a claim for an initializer, which may be empty.
std::string_view StoredName(const TensorClaim& claim);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_PARSERS_ONNX_MODEL_H_
