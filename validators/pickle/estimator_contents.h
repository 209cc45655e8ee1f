#ifndef TENSORGATE_VALIDATORS_PICKLE_ESTIMATOR_CONTENTS_H_
#define TENSORGATE_VALIDATORS_PICKLE_ESTIMATOR_CONTENTS_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/budget.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// scikit-learn calls whatever stands where it expects an estimator, and calls
// its methods by names that the file chooses. So an estimator may not hold, at
// any depth, an object whose methods reach files, evaluate text or trust their
// input.
//
// Calls `refuse(estimator, held)` for those among the calls from `first_call`
// on that do. Each such object is reported for one estimator only.
absl::Status CheckEstimatorContents(
    const Meanings& meanings, size_t first_call, Budget& budget,
    absl::FunctionRef<void(Ref estimator, Ref held)> refuse);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_ESTIMATOR_CONTENTS_H_
