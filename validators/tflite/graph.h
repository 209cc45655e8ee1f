// Checks the numbers by which the parts of a TFLite model refer to each other.
#ifndef TENSORGATE_VALIDATORS_TFLITE_GRAPH_H_
#define TENSORGATE_VALIDATORS_TFLITE_GRAPH_H_

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/source.h"
#include "parsers/tflite/model.h"

namespace tensorgate::tflite {

// Fails at the first index that leads nowhere. After success, every index in
// `claims` may be followed; a tensor's buffer 0 stands for none.
absl::Status ValidateGraph(const ModelClaims& claims, const Source& source,
                           Budget& budget);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_VALIDATORS_TFLITE_GRAPH_H_
