#ifndef TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_
#define TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "validators/pickle/meanings.h"

namespace tensorgate::pickle {

// Whether reading this value of an OmegaConf configuration calls no resolver,
// or only ones that look something up.
bool HasOnlyHarmlessResolvers(std::string_view text);

// OmegaConf.resolve() stores the text that an interpolation gave, and the next
// read evaluates it. So "$" and "{name:}" can be joined into a call.
//
// Returns the node at which the configurations among the calls from
// `first_call` on have all the pieces for that, or None.
absl::StatusOr<Ref> FindJoinedInterpolation(const Meanings& meanings,
                                            size_t first_call);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_
