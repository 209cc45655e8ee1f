#ifndef TENSORGATE_LOADERS_TENSORFLOW_CONSTANTS_H_
#define TENSORGATE_LOADERS_TENSORFLOW_CONSTANTS_H_

#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "loaders/load_context.h"
#include "loaders/tensorflow/details.h"
#include "parsers/protobuf/parser.h"
#include "validators/tensorflow/graph.h"

namespace tensorgate::tensorflow {

// Adds the tensors in a graph's attributes, with `prefix` before their names.
// `graph` points into `message`, which was parsed from `input`.
absl::Status AddConstants(
    LoadContext& context, const Input& input,
    const std::shared_ptr<const protobuf::ParsedMessage>& message,
    const Graph& graph, std::string_view prefix, Details& details);

}  // namespace tensorgate::tensorflow

#endif  // TENSORGATE_LOADERS_TENSORFLOW_CONSTANTS_H_
