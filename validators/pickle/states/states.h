// Holds the state of a profile's objects against what their library's native
// code takes on trust. Loading such an object runs no foreign code, but using
// one whose indices are wrong reads or writes other memory.
#ifndef TENSORGATE_VALIDATORS_PICKLE_STATES_STATES_H_
#define TENSORGATE_VALIDATORS_PICKLE_STATES_STATES_H_

#include <cstddef>

#include "absl/status/status.h"
#include "base/budget.h"
#include "base/findings.h"
#include "base/region.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// Checks the calls from `first_call` on. Fails only over a limit, or if the
// file cannot be read.
absl::Status CheckStates(const Meanings& meanings, size_t first_call,
                         Budget& budget, const Origin& origin,
                         Findings& findings);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_STATES_STATES_H_
