// Finds the tensors of a TFLite model that have data, and checks that data's
// size and layout.
#ifndef TENSORGATE_VALIDATORS_TFLITE_CONSTANTS_H_
#define TENSORGATE_VALIDATORS_TFLITE_CONSTANTS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/layout.h"
#include "base/scan_context.h"
#include "parsers/tflite/model.h"
#include "parsers/tflite/sparse.h"

namespace tensorgate::tflite {

// Points into the claims that it was made from.
struct Constant {
  const Subgraph* subgraph = nullptr;
  const TensorInfo* tensor = nullptr;
  // No other constant has it.
  std::string name;
  Layout layout;
  // Null if the data is in the model's own file.
  const ExternalBuffer* external = nullptr;
  uint64_t offset = 0;
  uint64_t length = 0;
  std::shared_ptr<const SparsePlan> sparse;
  // Why it is listed and cannot be read. It has not been reported.
  absl::Status unreadable;
};

// `claims` have passed ValidateGraph(). A faulty tensor is a finding, and is
// left out. Whether an external buffer fits its file is left to the caller.
absl::StatusOr<std::vector<Constant>> ValidateConstants(
    const ModelClaims& claims, const Source& source, const ScanContext& scan);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_VALIDATORS_TFLITE_CONSTANTS_H_
