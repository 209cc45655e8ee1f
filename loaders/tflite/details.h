// The metadata of a TFLite model.
#ifndef TENSORGATE_LOADERS_TFLITE_DETAILS_H_
#define TENSORGATE_LOADERS_TFLITE_DETAILS_H_

#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "base/budget.h"
#include "base/source.h"
#include "model/model_state.h"
#include "parsers/tflite/model.h"
#include "validators/tflite/constants.h"

namespace tensorgate::tflite {

// Takes a validated model. The result refers to none of the arguments.
absl::StatusOr<std::unique_ptr<FormatDetails>> Describe(
    const ModelClaims& claims, std::span<const Constant> constants,
    std::span<const std::string> associated_files, const Source& source,
    Budget& budget);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_LOADERS_TFLITE_DETAILS_H_
