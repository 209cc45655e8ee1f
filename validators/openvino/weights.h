#ifndef TENSORGATE_VALIDATORS_OPENVINO_WEIGHTS_H_
#define TENSORGATE_VALIDATORS_OPENVINO_WEIGHTS_H_

#include <span>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/source.h"
#include "validators/openvino/constants.h"

namespace tensorgate::openvino {

// Holds the constants against the .bin file, of which it reads only the start
// and the tables of strings. On success it has the range of every constant.
absl::Status ValidateWeights(std::span<const Constant> constants,
                             const Source& weights, Budget& budget,
                             Findings& findings);

}  // namespace tensorgate::openvino

#endif  // TENSORGATE_VALIDATORS_OPENVINO_WEIGHTS_H_
