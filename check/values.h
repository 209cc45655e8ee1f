#ifndef TENSORGATE_CHECK_VALUES_H_
#define TENSORGATE_CHECK_VALUES_H_

#include "base/findings.h"
#include "base/work.h"
#include "tensorgate/model.h"

namespace tensorgate {

// Reads every readable tensor, in bounded memory, and reports NaN, infinity,
// all-zero tails and reads that fail. Returns the work that it took.
WorkTotals CheckValues(const Model& model, unsigned threads,
                       Findings& findings);

}  // namespace tensorgate

#endif  // TENSORGATE_CHECK_VALUES_H_
