#ifndef TENSORGATE_POLICY_H_
#define TENSORGATE_POLICY_H_

#include "tensorgate/language.h"
#ifdef TENSORGATE_HAS_CXX20

#include "tensorgate/options.h"
#include "tensorgate/report.h"
#include "tensorgate/value.h"

namespace tensorgate {

// What a folder must meet to pass.
struct Policy {
  // Its `roots` and `threads` belong to one machine, so no lock records them.
  OpenOptions open;
  // Report NaN, infinity and all-zero tails.
  bool values = false;
  // Fail on a warning too.
  bool strict = false;

  bool IsFailure(const Finding& finding) const {
    return finding.waiver.empty() &&
           finding.severity >= (strict ? Severity::kWarning : Severity::kError);
  }
};

// As locks and JSON reports give it.
Value::Map PolicyJson(const Policy& policy);

}  // namespace tensorgate

#endif  // TENSORGATE_HAS_CXX20
#endif  // TENSORGATE_POLICY_H_
