#ifndef TENSORGATE_WRITERS_ONNX_REPLACED_FILES_H_
#define TENSORGATE_WRITERS_ONNX_REPLACED_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "tensorgate/onnx.h"
#include "writers/onnx/destination.h"
#include "writers/onnx/save_plan.h"

namespace tensorgate::onnx {

// Holds the files that a save would replace to the options `keep_source` and
// `replace_unrelated_data`. `source` is an ONNX model.
absl::Status CheckReplacedFiles(const Model& source, const std::string& path,
                                const Destination& destination,
                                const SavePlan& plan,
                                const SaveSafetensorsOptions& options);

}  // namespace tensorgate::onnx

#endif  // TENSORGATE_WRITERS_ONNX_REPLACED_FILES_H_
