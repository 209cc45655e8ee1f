#ifndef TENSORGATE_PARSERS_COREML_ARRAYS_H_
#define TENSORGATE_PARSERS_COREML_ARRAYS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "parsers/coreml/model.h"

namespace tensorgate::coreml {

// A place in a model that holds numbers, or may.
struct ArrayClaim {
  enum class Kind : uint8_t {
    kValue,          // A Value of an ML program, other than a container.
    kWeights,        // A WeightParams of a neural network.
    kNumbers,        // The first stretch of a field of floats or doubles.
    kUnread,         // Bytes or records whose meaning we do not know.
    kUnknownFields,  // A message with a field that the schema lacks.
  };

  Kind kind;
  const Field* field;
  // Empty for a Value that is text or a label, and so no tensor.
  std::string name;
  // For kWeights: the parameters of its layer, which imply its shape.
  Message layer;
};

// Finds and names every array below `model`, in the order of the schema. It
// recurses as deep as the messages nest.
absl::StatusOr<std::vector<ArrayClaim>> ListArrays(Message model,
                                                   Budget& budget);

}  // namespace tensorgate::coreml

#endif  // TENSORGATE_PARSERS_COREML_ARRAYS_H_
