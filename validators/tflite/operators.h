// Judges what a TFLite model makes a runtime do.
#ifndef TENSORGATE_VALIDATORS_TFLITE_OPERATORS_H_
#define TENSORGATE_VALIDATORS_TFLITE_OPERATORS_H_

#include "absl/status/status.h"
#include "base/scan_context.h"
#include "base/source.h"
#include "parsers/tflite/model.h"

namespace tensorgate::tflite {

// Checks the operators and the paths in a model, which may be partly parsed, so
// that damage cannot hide them. Fails only if it cannot go on.
absl::Status CheckReach(const ModelClaims& claims, const Source& source,
                        const ScanContext& scan);

}  // namespace tensorgate::tflite

#endif  // TENSORGATE_VALIDATORS_TFLITE_OPERATORS_H_
