#ifndef TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_
#define TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_

#include <string_view>

namespace tensorgate::pickle {

// Whether reading this value of an OmegaConf configuration calls no resolver,
// or only ones that look something up.
bool HasOnlyHarmlessResolvers(std::string_view text);

}  // namespace tensorgate::pickle

#endif  // TENSORGATE_VALIDATORS_PICKLE_INTERPOLATION_H_
